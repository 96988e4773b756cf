#include <api/budget.h>

#include <stdint.h>

size_t api_budget_largest_bytes(const api_budget *budget)
{
    return budget->limit_bytes - budget->limit_bytes / 16;
}

static api_shortage take(api_account *account, size_t bytes)
{
    api_budget *budget = account->budget;
    const size_t largest_bytes = api_budget_largest_bytes(budget);
    if (bytes > largest_bytes || account->held_bytes + bytes > largest_bytes)
        return API_SHORTAGE_NEVER;
    const size_t held_bytes = account->held_bytes + bytes;
    if (held_bytes > account->cap_bytes)
        return API_SHORTAGE_CAPPED;

    const bool small = account->cap_bytes != SIZE_MAX || held_bytes <= API_SMALL_BODY_BYTES;
    const size_t limit_bytes = small ? budget->limit_bytes : largest_bytes;
    size_t used_bytes = atomic_load(&budget->used_bytes);
    do {
        if (used_bytes + bytes > limit_bytes)
            return API_SHORTAGE_BUSY;
    } while (!atomic_compare_exchange_weak(&budget->used_bytes, &used_bytes, used_bytes + bytes));
    account->held_bytes = held_bytes;
    return API_SHORTAGE_NONE;
}

static bool charge(fp_meter *meter, size_t bytes)
{
    api_account *account = (api_account *)meter;
    const api_shortage shortage = take(account, bytes);
    if (shortage != API_SHORTAGE_NONE)
        account->shortage = shortage;
    return shortage == API_SHORTAGE_NONE;
}

static void refund(fp_meter *meter, size_t bytes)
{
    api_account *account = (api_account *)meter;
    account->held_bytes -= bytes;
    atomic_fetch_sub(&account->budget->used_bytes, bytes);
}

api_account api_account_open(api_budget *budget)
{
    return (api_account){.meter = {charge, refund}, .budget = budget, .cap_bytes = SIZE_MAX};
}

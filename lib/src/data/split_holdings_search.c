/*
 * Looks for a choice of classes under which each client can have the minimum. Whether there is one
 * is NP-hard, so this is a random search with a budget. It keeps each change that leaves no more
 * rows missing, and after long with no gain it also keeps a worse one, to leave a dead end.
 */
#include "split_holdings.h"

enum {
    /* The bits of a draw that choose the search's next change. */
    COIN_EXCHANGE = 1,
    COIN_SHORT_CLIENT = 2,
    TRIES_PER_SLOT = 4, /* with no gain, before a worse change is kept */
};

static bool can_take(const fp_holdings *holdings, size_t slot, uint32_t class_id)
{
    const uint32_t *own = holdings->classes + slot - slot % holdings->each;
    for (size_t i = 0; i < holdings->each; i++) {
        if (own[i] == class_id)
            return false;
    }
    return true;
}

/* Gives one slot another class, in exchange or outright. False if that would break a rule. */
static bool change_slot(fp_holdings *holdings, size_t slot, size_t partner, bool exchange,
                        const int64_t *holders)
{
    const uint32_t old_class = holdings->classes[slot], new_class = holdings->classes[partner];
    const bool allowed = exchange
                             ? can_take(holdings, partner, old_class)
                             : holders[old_class] > 1 &&
                                   holders[new_class] < holdings->split->data.class_rows[new_class];
    if (!allowed || !can_take(holdings, slot, new_class))
        return false;
    holdings->classes[slot] = new_class;
    holdings->classes[partner] = exchange ? old_class : new_class;
    return true;
}

/* The first slot from `slot` on, in a circle, whose client is under the minimum. */
static size_t next_short_slot(const fp_holdings *holdings, size_t slot)
{
    const size_t clients = holdings->split->clients, first = slot / holdings->each;
    for (size_t i = 0; i < clients; i++) {
        const size_t client = (first + i) % clients;
        if (holdings->sizes[client] < holdings->split->spec->min_rows)
            return i == 0 ? slot : client * holdings->each;
    }
    return slot;
}

fp_status fp_search_holdings(fp_holdings *holdings, int64_t *holders, int64_t step_limit,
                             fp_random *random)
{
    int64_t missing = holdings->missing;
    for (size_t stalled = 0; missing > 0 && holdings->steps++ < step_limit;) {
        FP_TRY(fp_check_stop(holdings->split->context));
        size_t slot = fp_random_below(random, holdings->slot_count);
        const size_t partner = fp_random_below(random, holdings->slot_count);
        const uint64_t coins = fp_random_next(random);
        const bool exchange = coins & COIN_EXCHANGE;
        if (coins & COIN_SHORT_CLIENT)
            slot = next_short_slot(holdings, slot);
        const uint32_t old_class = holdings->classes[slot], new_class = holdings->classes[partner];
        holdings->steps += (int64_t)(holdings->slot_count / 4 + holdings->each);
        if (!change_slot(holdings, slot, partner, exchange, holders))
            continue;
        FP_TRY(fp_share_holdings(holdings, NULL));
        FP_TRY(fp_fill_holdings(holdings, step_limit));
        stalled = holdings->missing < missing ? 0 : stalled + 1;
        if (holdings->missing > missing && stalled < TRIES_PER_SLOT * holdings->slot_count) {
            holdings->classes[slot] = old_class;
            holdings->classes[partner] = new_class;
            continue;
        }
        stalled = holdings->missing > missing ? 0 : stalled;
        missing = holdings->missing;
        if (!exchange) {
            holders[old_class]--;
            holders[new_class]++;
        }
    }
    holdings->missing = missing;
    return FP_OK;
}

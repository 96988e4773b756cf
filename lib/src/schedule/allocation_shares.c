#include "allocation_shares.h"

#include <fedplan/decimal.h>

/* Shares that a program worked out may add up to a hair above 1. */
#define TOTAL_TOLERANCE 1e-9

enum {
    WIDE_DIGITS = 38,
    MOST_CORES_NAMED = 8,
};

int64_t fp_divide_half_to_even(fp_wide dividend, fp_wide divisor)
{
    const int64_t quotient = (int64_t)(dividend / divisor);
    const fp_wide twice_remainder = dividend % divisor * 2;
    return quotient + (twice_remainder > divisor || (twice_remainder == divisor && quotient % 2));
}

int64_t fp_share_iterations(const fp_allocation_group *group, size_t core)
{
    const int64_t total = fp_iteration_count(group->iterations);
    const fp_decimal decimal = fp_decimal_of(group->shares[core]);
    if (-decimal.exponent >= WIDE_DIGITS)
        return 0;
    return fp_divide_half_to_even((fp_wide)decimal.digits * total,
                                  fp_power_of_ten(-decimal.exponent));
}

int64_t fp_core_of_largest_share(const fp_allocation_group *group)
{
    size_t best = 0;
    for (size_t core = 1; core < group->share_count; core++) {
        if (group->shares[core] > group->shares[best])
            best = core;
    }
    return (int64_t)best;
}

bool fp_has_a_share(const fp_allocation_group *group)
{
    return group->share_count > 0 && group->shares[fp_core_of_largest_share(group)] > 0;
}

fp_status fp_order_by_share(fp_keyed **order, const fp_allocation_group *group, fp_context *context)
{
    FP_TRY(FP_ALLOC(context, *order, group->share_count));
    for (size_t core = 0; core < group->share_count; core++)
        (*order)[core] = (fp_keyed){~fp_key_of(group->shares[core]), core};
    return fp_sort(*order, group->share_count, context);
}

/* Such as "core 2 gets 240 of its 360 iterations, core 3 gets 0 of its 240". */
static fp_status name_short_cores(const char **text, const fp_allocation_group *group,
                                  fp_context *context)
{
    fp_keyed *order;
    FP_TRY(fp_order_by_share(&order, group, context));
    *text = "the cores with the smallest shares go short once there are more iterations";
    int64_t left = fp_iteration_count(group->iterations);
    size_t short_cores = 0;
    for (size_t i = 0; i < group->share_count; i++) {
        const size_t core = order[i].index;
        const int64_t wanted = fp_share_iterations(group, core), given = FP_MIN(wanted, left);
        left -= given;
        if (given == wanted || ++short_cores > MOST_CORES_NAMED)
            continue;
        const bool first = short_cores == 1;
        FP_TRY(fp_format(text, context, "%s%score %zu gets %" PRId64 " of its %" PRId64 "%s",
                         first ? "" : *text, first ? "" : ", ", core, given, wanted,
                         first ? " iterations" : ""));
    }
    if (short_cores <= MOST_CORES_NAMED)
        return FP_OK;
    return fp_format(text, context, "%s, and %zu more get none", *text,
                     short_cores - MOST_CORES_NAMED);
}

static fp_status warn_of_clipping(const fp_allocation_group *group, size_t number, double total,
                                  fp_context *context)
{
    const char *short_cores;
    FP_TRY(name_short_cores(&short_cores, group, context));
    return fp_warn_at(context, fp_at("groups/%zu/shares", number), FP_CODE(shares_clipped),
                      "These shares add up to %s, so %s. Make them add up to 1, or use the "
                      "strategy \"proportional\", which scales them.",
                      fp_show_real(fp_round_to(total, 1e10)).text, short_cores);
}

static double total_share(const fp_allocation_group *group)
{
    double total = 0;
    for (size_t core = 0; core < group->share_count; core++)
        total += group->shares[core];
    return total;
}

fp_status fp_warn_of_shares(const fp_allocation_spec *spec, fp_context *context)
{
    bool noted = false;
    for (size_t i = 0; i < spec->group_count; i++) {
        const fp_allocation_group *group = &spec->groups[i];
        if (!group->shares)
            continue;
        if (spec->strategy == FP_ALLOCATE_EVEN)
            return fp_warn_at(
                context, fp_at("groups/%zu/shares", i), FP_CODE(shares_ignored),
                "The strategy \"even\" does not use a group's shares. \"proportional\" does.");
        if (group->stateful)
            continue;
        const double total = total_share(group);
        if (spec->strategy == FP_ALLOCATE_PROPORTIONAL && total == 0)
            return fp_warn_at(context, fp_at("groups/%zu/shares", i), FP_CODE(shares_all_zero),
                              "A group has no share above 0, so it is split evenly.");
        if (spec->strategy == FP_ALLOCATE_DESCENDING_SHARE && total > 1 + TOTAL_TOLERANCE)
            return warn_of_clipping(group, i, total, context);
        if (spec->strategy == FP_ALLOCATE_DESCENDING_SHARE && total < 1 - TOTAL_TOLERANCE &&
            !noted) {
            noted = true;
            FP_TRY(fp_note(context, fp_at("groups/%zu/shares", i), FP_CODE(shares_incomplete),
                           "These shares add up to %s, so the other iterations are dealt out "
                           "regardless of them. Make them add up to 1, or use the strategy "
                           "\"proportional\", which scales them.",
                           fp_show_real(fp_round_to(total, 1e10)).text));
        }
    }
    return FP_OK;
}

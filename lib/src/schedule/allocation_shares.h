/* What allocating iterations needs to know about a group's shares. */
#ifndef FEDPLAN_ALLOCATION_SHARES_H
#define FEDPLAN_ALLOCATION_SHARES_H

#include "algorithms/sort.h"
#include "base/numbers.h"

#include <fedplan/allocation.h>

static inline int64_t fp_iteration_count(fp_iterations iterations)
{
    return iterations.end - iterations.begin;
}

int64_t fp_divide_half_to_even(fp_wide dividend, fp_wide divisor);

/* The iterations that one core's share asks for. A share counts as the decimal that was typed. */
int64_t fp_share_iterations(const fp_allocation_group *group, size_t core);

/* The group's cores by falling share, the lower core first on a tie. */
fp_status fp_order_by_share(fp_keyed **order, const fp_allocation_group *group,
                            fp_context *context);

int64_t fp_core_of_largest_share(const fp_allocation_group *group);
bool fp_has_a_share(const fp_allocation_group *group);

/* Warns of shares that the plan does not follow: of the first such group only, out of millions. */
fp_status fp_warn_of_shares(const fp_allocation_spec *spec, fp_context *context);

#endif

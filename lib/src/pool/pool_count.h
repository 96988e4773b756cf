/* The count of each node's clients. */
#ifndef FEDPLAN_POOL_COUNT_H
#define FEDPLAN_POOL_COUNT_H

#include "capacity.h"

/* fp_plan_pool with no warnings, for a spec that has been checked. */
fp_status fp_count_pool(fp_pool_plan *plan, const fp_pool_spec *spec, const fp_demand *demand,
                        fp_context *context);

#endif

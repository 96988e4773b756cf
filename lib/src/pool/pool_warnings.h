/* Where a run will not match the count, and what to set instead. */
#ifndef FEDPLAN_POOL_WARNINGS_H
#define FEDPLAN_POOL_WARNINGS_H

#include "capacity.h"

fp_status fp_warn_of_pool(const fp_pool_plan *plan, const fp_pool_spec *spec,
                          const fp_demand *demand, fp_context *context);

/* Whether some of FP_NEED_MEMORY or FP_NEED_GPU_MEMORY is kept back, but the client asks for none.
 */
bool fp_reserves_uncounted(const fp_demand *demand, size_t need);

#endif

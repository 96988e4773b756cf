/* The same run on smaller and larger pools. */
#ifndef FEDPLAN_FORECAST_SCALING_H
#define FEDPLAN_FORECAST_SCALING_H

#include "replay/replay.h"

/* Fills in the plan's `scaling`, once it has its wall clock. No pool is faster than `most_workers`.
 */
fp_status fp_trace_scaling(fp_run_plan *plan, const fp_run *run, fp_worker_pool own,
                           int64_t most_workers);

#endif

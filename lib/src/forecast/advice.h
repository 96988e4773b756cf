/* A forecast's warnings: what would shorten the run, and what its pilot never measured. */
#ifndef FEDPLAN_FORECAST_ADVICE_H
#define FEDPLAN_FORECAST_ADVICE_H

#include "replay/replay.h"

/* The plan has its default `scaling`. */
fp_status fp_warn_of_full_pool(const fp_run_plan *plan, const fp_run *run, fp_worker_pool own);

fp_status fp_warn_of_straggler(const fp_pass *pass, const fp_run *run);

/* `clients_per_gpu` is 0 if the pool has no GPU, and FP_GPUS_NOT_KNOWN for a bare count of workers.
 */
#define FP_GPUS_NOT_KNOWN (-1)
fp_status fp_warn_of_unmeasured(const fp_run *run, fp_worker_pool pool, int64_t clients_per_gpu);

#endif

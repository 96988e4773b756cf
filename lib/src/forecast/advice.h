/* A forecast's warnings: what would shorten the run, and what its pilot never measured. */
#ifndef FEDPLAN_FORECAST_ADVICE_H
#define FEDPLAN_FORECAST_ADVICE_H

#include "replay/replay.h"

/* The plan has its default `scaling`. */
fp_status fp_warn_of_full_pool(const fp_run_plan *plan, const fp_run *run, fp_worker_pool own);

fp_status fp_warn_of_straggler(const fp_pass *pass, const fp_run *run);

/* `knows_gpus` is false for a bare count of workers, which says nothing of their GPUs. */
fp_status fp_warn_of_unmeasured(const fp_run *run, fp_worker_pool pool, bool knows_gpus);

#endif

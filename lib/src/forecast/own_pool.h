/* The pool that a forecast is for: Flower's, a counted one, a typed one, or the pilot's. */
#ifndef FEDPLAN_FORECAST_OWN_POOL_H
#define FEDPLAN_FORECAST_OWN_POOL_H

#include "replay/replay.h"

typedef struct fp_own_pool {
    fp_worker_pool pool;
    int64_t most_workers;           /* that can run at once, however many there are */
    bool knows_gpus;                /* false for a bare count of workers */
    const fp_flower_plan *settings; /* or NULL */
} fp_own_pool;

fp_status fp_find_own_pool(fp_own_pool *own, const fp_run *run);

#endif

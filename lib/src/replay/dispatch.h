/* One phase on a pool: each job in turn goes to the first free worker. Times count from its start.
 */
#ifndef FEDPLAN_REPLAY_DISPATCH_H
#define FEDPLAN_REPLAY_DISPATCH_H

#include "algorithms/tournament.h"
#include "pass.h"

typedef struct fp_dispatcher {
    fp_tournament free_workers;
    fp_keyed *running;
    const fp_context *context;
} fp_dispatcher;

fp_status fp_dispatcher_open(fp_dispatcher *dispatcher, size_t most_jobs, fp_context *context);

/*
 * When the last worker finishes. It notes each job's worker, start and end in `events`, if given.
 * If the plan is stopped, it returns early with a wrong time.
 */
double fp_dispatch(fp_dispatcher *dispatcher, fp_event *events, const double *holds_ms,
                   size_t job_count, size_t workers, double load);

#endif

/*
 * The wall clock of workers that want more CPUs or GPUs than there are. All running jobs slow down
 * alike, so who runs when is the same as with enough, and only the clock stretches. Callers place
 * their jobs as if there were enough, in order of start, and this turns those times into real ones.
 */
#ifndef FEDPLAN_SHARED_CORES_H
#define FEDPLAN_SHARED_CORES_H

#include "algorithms/heap.h"
#include "base/numbers.h"

#include <fedplan/run.h>

typedef struct fp_shared_cores {
    double load;      /* see fp_worker_load */
    fp_heap running;  /* by unstretched end; it has room for each worker */
    fp_event *events; /* optional: those under event_count get their real times */
    size_t event_count;
    double unstretched_ms, real_ms;
} fp_shared_cores;

static inline void fp_stretch_to(fp_shared_cores *clock, double unstretched_ms)
{
    const double slowdown = FP_MAX((double)clock->running.count * clock->load, 1);
    clock->real_ms += (unstretched_ms - clock->unstretched_ms) * slowdown;
    clock->unstretched_ms = unstretched_ms;
}

static inline void fp_end_jobs_by(fp_shared_cores *clock, double unstretched_ms)
{
    while (clock->running.count > 0 && fp_real_of(clock->running.items[0].key) <= unstretched_ms) {
        fp_stretch_to(clock, fp_real_of(clock->running.items[0].key));
        const size_t event = fp_heap_pop(&clock->running).index;
        if (event < clock->event_count)
            clock->events[event].end_ms = clock->real_ms;
    }
}

static inline void fp_share_cores(fp_shared_cores *clock, size_t event, double start_ms,
                                  double end_ms)
{
    fp_end_jobs_by(clock, start_ms);
    fp_stretch_to(clock, start_ms);
    fp_heap_push(&clock->running, (fp_keyed){fp_key_of(end_ms), event});
    if (event < clock->event_count)
        clock->events[event].start_ms = clock->real_ms;
}

/* When the last job really ends. */
static inline double fp_finish_sharing(fp_shared_cores *clock)
{
    fp_end_jobs_by(clock, INFINITY);
    return clock->real_ms;
}

#endif

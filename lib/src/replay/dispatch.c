#include "dispatch.h"

#include "base/stop.h"
#include "shared_cores.h"

enum {
    FEW_WORKERS = 32
};

fp_status fp_dispatcher_open(fp_dispatcher *dispatcher, size_t most_jobs, fp_context *context)
{
    const size_t most_workers = FP_MIN(most_jobs, FP_MAX_WORKERS);
    dispatcher->context = context;
    FP_TRY(FP_ALLOC(context, dispatcher->running, most_workers));
    return fp_tournament_open(&dispatcher->free_workers, most_workers, context);
}

static double place_jobs(fp_dispatcher *dispatcher, fp_event *events, const double *holds_ms,
                         size_t job_count, size_t workers, double load)
{
    fp_tournament free_workers = dispatcher->free_workers;
    fp_tournament_start(&free_workers, FP_MIN(workers, job_count));
    fp_shared_cores clock = {.load = load,
                             .running.items = dispatcher->running,
                             .events = events,
                             .event_count = events ? job_count : 0};
    fp_keyed first_free = {0};
    double last_ms = 0;
    for (size_t i = 0; i < job_count; i++) {
        if (fp_check_stop_at(dispatcher->context, i) != FP_OK)
            break;
        const size_t worker = first_free.index;
        const double start_ms = fp_real_of(first_free.key), end_ms = start_ms + holds_ms[i];
        if (events)
            events[i] =
                (fp_event){.worker = (int64_t)worker, .start_ms = start_ms, .end_ms = end_ms};
        if (load > 0)
            fp_share_cores(&clock, i, start_ms, end_ms);
        last_ms = FP_MAX(last_ms, end_ms);
        first_free =
            fp_tournament_replay(free_workers, worker, (fp_keyed){fp_key_of(end_ms), worker});
    }
    return load > 0 ? fp_finish_sharing(&clock) : last_ms;
}

typedef double pair __attribute__((vector_size(2 * sizeof(double))));

static inline pair clamp(double value, pair least, pair most)
{
    pair out = least;
    /* Unrolled first, it would not become one instruction for each step. */
#pragma GCC unroll 1
    for (int i = 0; i < 2; i++) {
        const double raised = FP_MAX(least[i], value);
        out[i] = FP_MIN(most[i], raised);
    }
    return out;
}

/*
 * Keeps the times at which the workers come free in rising order, down the first column and then
 * the second. A job's end replaces the first and sinks to its place. That takes no branch, and one
 * instruction does both columns, so for a few workers it outruns any tree.
 */
static inline double time_few_workers(const double *holds_ms, size_t job_count, size_t workers,
                                      size_t rows)
{
    pair free_ms[FEW_WORKERS / 2 + 1];
    for (size_t row = 0; row < rows; row++)
        free_ms[row] = (pair){row < workers ? 0 : INFINITY, rows + row < workers ? 0 : INFINITY};
    double last_ms = 0;
    for (size_t i = 0; i < job_count; i++) {
        const double end_ms = free_ms[0][0] + holds_ms[i];
        last_ms = FP_MAX(last_ms, end_ms);
        free_ms[rows] = (pair){free_ms[0][1], INFINITY};
        for (size_t row = 0; row < rows; row++)
            free_ms[row] = clamp(end_ms, free_ms[row], free_ms[row + 1]);
    }
    return last_ms;
}

double fp_dispatch(fp_dispatcher *dispatcher, fp_event *events, const double *holds_ms,
                   size_t job_count, size_t workers, double load)
{
    if (events || load > 0)
        return place_jobs(dispatcher, events, holds_ms, job_count, workers, load);
    if (workers >= job_count) {
        double longest_ms = 0;
        for (size_t i = 0; i < job_count; i++)
            longest_ms = FP_MAX(longest_ms, holds_ms[i]);
        return longest_ms;
    }
    /* With the rows a constant, the times stay in registers. */
    if (workers <= 4)
        return time_few_workers(holds_ms, job_count, workers, 2);
    if (workers <= 8)
        return time_few_workers(holds_ms, job_count, workers, 4);
    if (workers <= 16)
        return time_few_workers(holds_ms, job_count, workers, 8);
    if (workers <= FEW_WORKERS)
        return time_few_workers(holds_ms, job_count, workers, FEW_WORKERS / 2);
    return place_jobs(dispatcher, NULL, holds_ms, job_count, workers, 0);
}

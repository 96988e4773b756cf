#include "dispatch.h"

enum {
    FEW_WORKERS = 32
};

double fp_place_jobs(fp_event *events, const fp_job *jobs, size_t job_count, size_t workers,
                     fp_tournament scratch)
{
    fp_tournament_start(&scratch, FP_MIN(workers, job_count));
    fp_keyed first_free = {0};
    double last_ms = 0;
    for (size_t i = 0; i < job_count; i++) {
        const size_t worker = first_free.index;
        const double start_ms = fp_real_of(first_free.key), end_ms = start_ms + jobs[i].hold_ms;
        if (events)
            events[i] =
                (fp_event){.worker = (int64_t)worker, .start_ms = start_ms, .end_ms = end_ms};
        last_ms = FP_MAX(last_ms, end_ms);
        first_free = fp_tournament_replay(scratch, worker, (fp_keyed){fp_key_of(end_ms), worker});
    }
    return last_ms;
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
static inline double time_few_workers(const fp_job *jobs, size_t job_count, size_t workers,
                                      size_t rows)
{
    pair free_ms[FEW_WORKERS / 2 + 1];
    for (size_t row = 0; row < rows; row++)
        free_ms[row] = (pair){row < workers ? 0 : INFINITY, rows + row < workers ? 0 : INFINITY};
    double last_ms = 0;
    for (size_t i = 0; i < job_count; i++) {
        const double end_ms = free_ms[0][0] + jobs[i].hold_ms;
        last_ms = FP_MAX(last_ms, end_ms);
        free_ms[rows] = (pair){free_ms[0][1], INFINITY};
        for (size_t row = 0; row < rows; row++)
            free_ms[row] = clamp(end_ms, free_ms[row], free_ms[row + 1]);
    }
    return last_ms;
}

double fp_time_jobs(const fp_job *jobs, size_t job_count, size_t workers, fp_tournament scratch)
{
    if (workers >= job_count) {
        double longest_ms = 0;
        for (size_t i = 0; i < job_count; i++)
            longest_ms = FP_MAX(longest_ms, jobs[i].hold_ms);
        return longest_ms;
    }
    /* With the rows a constant, the times stay in registers. */
    if (workers <= 4)
        return time_few_workers(jobs, job_count, workers, 2);
    if (workers <= 8)
        return time_few_workers(jobs, job_count, workers, 4);
    if (workers <= 16)
        return time_few_workers(jobs, job_count, workers, 8);
    if (workers <= FEW_WORKERS)
        return time_few_workers(jobs, job_count, workers, FEW_WORKERS / 2);
    return fp_place_jobs(NULL, jobs, job_count, workers, scratch);
}

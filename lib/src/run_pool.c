#include "run_pool.h"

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

/*
 * Keeps the times at which the workers come free in rising order, down the first column and then
 * the second. A job's end replaces the first and sinks to its place. That takes no branch, and one
 * instruction does both columns, so for a few workers it outruns any tree.
 */
static double time_few_workers(const fp_job *jobs, size_t job_count, size_t workers)
{
    const size_t rows = (workers + 1) / 2;
    double free_ms[FEW_WORKERS / 2 + 1][2] = {0};
    free_ms[rows - 1][1] = workers % 2 ? INFINITY : 0;
    free_ms[rows][1] = INFINITY;
    for (size_t i = 0; i < job_count; i++) {
        const double end_ms = free_ms[0][0] + jobs[i].hold_ms;
        free_ms[rows][0] = free_ms[0][1];
        for (size_t row = 0; row < rows; row++) {
            for (size_t column = 0; column < 2; column++) {
                const double later_ms = FP_MAX(free_ms[row][column], end_ms);
                free_ms[row][column] = FP_MIN(free_ms[row + 1][column], later_ms);
            }
        }
    }
    return free_ms[(workers - 1) % rows][(workers - 1) / rows];
}

double fp_time_jobs(const fp_job *jobs, size_t job_count, size_t workers, fp_tournament scratch)
{
    if (workers >= job_count) {
        double longest_ms = 0;
        for (size_t i = 0; i < job_count; i++)
            longest_ms = FP_MAX(longest_ms, jobs[i].hold_ms);
        return longest_ms;
    }
    return workers <= FEW_WORKERS ? time_few_workers(jobs, job_count, workers)
                                  : fp_place_jobs(NULL, jobs, job_count, workers, scratch);
}

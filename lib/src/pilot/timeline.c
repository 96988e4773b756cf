#include "timeline.h"

#include "algorithms/heap.h"
#include "base/numbers.h"
#include "robust.h"
#include "rounds.h"

#include <stdlib.h>

/* Workers are taken to be held back if the most that ran at once were this busy. */
#define SATURATED 0.6
/* Two clocks that time the same work may differ by this much. */
#define CLOCK_TOLERANCE 1.05

enum {
    STEPS_PER_JOB = 200
};

static int compare_names(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

static int by_start(const void *left, const void *right)
{
    const fp_trace_job *a = ((const fp_timed_job *)left)->recorded,
                       *b = ((const fp_timed_job *)right)->recorded;
    if (a->start_ms != b->start_ms)
        return a->start_ms < b->start_ms ? -1 : 1;
    return (a > b) - (a < b);
}

static int by_host(const void *a, const void *b)
{
    const int order = compare_names(((const fp_timed_job *)a)->recorded->host,
                                    ((const fp_timed_job *)b)->recorded->host);
    return order ? order : by_start(a, b);
}

static int by_named_worker(const void *a, const void *b)
{
    const int order = compare_names(((const fp_timed_job *)a)->recorded->worker,
                                    ((const fp_timed_job *)b)->recorded->worker);
    return order ? order : by_start(a, b);
}

static int by_worker(const void *a, const void *b)
{
    const size_t left = ((const fp_timed_job *)a)->worker,
                 right = ((const fp_timed_job *)b)->worker;
    return left != right ? (left > right) - (left < right) : by_start(a, b);
}

/* Gives each job, in order of start, the worker that has been free longest, or else a new one. */
static size_t infer_workers(fp_host_timeline *host, fp_keyed *scratch)
{
    fp_heap by_end = {.items = scratch};
    for (fp_timed_job *job = host->jobs; job < host->jobs + host->job_count; job++) {
        const bool one_is_free =
            by_end.count > 0 && fp_real_of(by_end.items[0].key) <= job->start_ms;
        job->worker = one_is_free ? fp_heap_pop(&by_end).index : by_end.count;
        fp_heap_push(&by_end, (fp_keyed){fp_key_of(job->end_ms), job->worker});
    }
    return by_end.count;
}

/*
 * The recorded names are used unless they mislead: threads that share one, or actors that take
 * turns because fewer may run at once. The jobs are in order of name.
 */
static bool names_are_workers(const fp_host_timeline *host, size_t most_at_once)
{
    size_t names = 0, overlaps = 0;
    double busy_ms = 0, last_ms = 0;
    for (const fp_timed_job *job = host->jobs; job < host->jobs + host->job_count; job++) {
        if (!job->recorded->worker)
            return false;
        const bool follows =
            job > host->jobs && compare_names(job->recorded->worker, job[-1].recorded->worker) == 0;
        names += !follows;
        overlaps += follows && job->start_ms < job[-1].end_ms;
        busy_ms += fp_wall_ms(job);
        last_ms = fmax(last_ms, job->end_ms);
    }
    const bool take_turns =
        names > most_at_once && busy_ms >= SATURATED * (double)most_at_once * last_ms;
    return overlaps <= 1 + host->job_count / 20 && !take_turns;
}

static void find_workers(fp_host_timeline *host, fp_keyed *scratch)
{
    fp_timed_job *jobs = host->jobs;
    host->workers = infer_workers(host, scratch);
    qsort(jobs, host->job_count, sizeof *jobs, by_named_worker);
    if (!names_are_workers(host, host->workers)) {
        qsort(jobs, host->job_count, sizeof *jobs, by_worker);
        return;
    }
    jobs[0].worker = 0;
    for (size_t i = 1; i < host->job_count; i++)
        jobs[i].worker = jobs[i - 1].worker + (compare_names(jobs[i].recorded->worker,
                                                             jobs[i - 1].recorded->worker) != 0);
    host->workers = jobs[host->job_count - 1].worker + 1;
}

/* Returns the host's span. Its jobs are in order of start. */
static double arrange_host(fp_host_timeline *host, fp_keyed *scratch, double *first_starts_ms)
{
    fp_timed_job *const end = host->jobs + host->job_count;
    const double origin_ms = host->jobs[0].recorded->start_ms;
    for (fp_timed_job *job = host->jobs; job < end; job++) {
        job->start_ms = job->recorded->start_ms - origin_ms;
        job->end_ms = job->recorded->end_ms - origin_ms;
        host->cores = fmax(host->cores, job->recorded->cores);
    }
    find_workers(host, scratch);
    double last_ms = 0;
    for (fp_timed_job *job = host->jobs; job < end; job++) {
        if (job + 1 < end && job[1].worker == job->worker)
            job->end_ms = fmin(job->end_ms, job[1].start_ms);
        const bool is_first = job == host->jobs || job[-1].worker != job->worker;
        job->asked_ms = is_first ? NAN : job[-1].end_ms;
        if (is_first)
            first_starts_ms[job->worker] = job->start_ms;
        last_ms = fmax(last_ms, job->end_ms);
    }
    return last_ms - fp_median(first_starts_ms, host->workers);
}

static fp_status take_possible_jobs(fp_timeline *timeline, fp_context *context)
{
    const fp_trace_phase *phase = timeline->phase;
    FP_TRY(FP_ALLOC(context, timeline->jobs, phase->job_count));
    for (const fp_trace_job *job = phase->jobs;
         timeline->job_count + timeline->impossible_jobs < phase->job_count; job++) {
        const double wall_ms = job->end_ms - job->start_ms;
        if (wall_ms >= 0 && wall_ms <= CLOCK_TOLERANCE * fp_length_ms(phase) + 1)
            timeline->jobs[timeline->job_count++] =
                (fp_timed_job){.recorded = job, .rows = job->rows};
        else
            timeline->impossible_jobs++;
    }
    if ((size_t)phase->sent > phase->job_count)
        timeline->missing_jobs = (size_t)phase->sent - phase->job_count;
    return FP_OK;
}

static bool starts_host(const fp_timeline *timeline, size_t job)
{
    return job == 0 || compare_names(timeline->jobs[job].recorded->host,
                                     timeline->jobs[job - 1].recorded->host) != 0;
}

fp_status fp_make_timeline(fp_timeline *timeline, const fp_trace_phase *phase, fp_context *context)
{
    *timeline = (fp_timeline){.phase = phase};
    FP_TRY(fp_spend(context, (int64_t)phase->job_count * STEPS_PER_JOB));
    FP_TRY(take_possible_jobs(timeline, context));
    qsort(timeline->jobs, timeline->job_count, sizeof *timeline->jobs, by_host);
    size_t host_count = 0;
    for (size_t i = 0; i < timeline->job_count; i++)
        host_count += starts_host(timeline, i);
    FP_TRY(FP_ALLOC(context, timeline->hosts, host_count));
    for (size_t i = 0; i < timeline->job_count; i++) {
        if (starts_host(timeline, i))
            timeline->hosts[timeline->host_count++].jobs = &timeline->jobs[i];
        timeline->hosts[timeline->host_count - 1].job_count++;
    }

    const fp_arena before = context->arena;
    fp_keyed *scratch;
    double *first_starts_ms;
    FP_TRY(FP_ALLOC(context, scratch, timeline->job_count));
    FP_TRY(FP_ALLOC(context, first_starts_ms, timeline->job_count));
    for (size_t i = 0; i < host_count; i++) {
        FP_TRY(fp_check_stop(context));
        const double span_ms = arrange_host(&timeline->hosts[i], scratch, first_starts_ms);
        timeline->span_ms = fmax(timeline->span_ms, span_ms);
    }
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

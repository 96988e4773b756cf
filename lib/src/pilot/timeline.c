#include "timeline.h"

#include "algorithms/heap.h"
#include "base/numbers.h"
#include "robust.h"
#include "trace/rounds.h"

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

static const fp_timed_job *job_at(const void *jobs, size_t index)
{
    return (const fp_timed_job *)jobs + index;
}

static int by_host_and_start(const void *jobs, size_t left, size_t right)
{
    const fp_trace_job *a = job_at(jobs, left)->recorded, *b = job_at(jobs, right)->recorded;
    const int order = compare_names(a->host, b->host);
    return order ? order : (a->start_ms > b->start_ms) - (a->start_ms < b->start_ms);
}

static int by_named_worker(const void *jobs, size_t a, size_t b)
{
    return compare_names(job_at(jobs, a)->recorded->worker, job_at(jobs, b)->recorded->worker);
}

static int by_worker_and_start(const void *jobs, size_t left, size_t right)
{
    const size_t a = job_at(jobs, left)->worker, b = job_at(jobs, right)->worker;
    return a != b ? (a > b) - (a < b) : by_host_and_start(jobs, left, right);
}

/* Jobs that compare equal keep their order. */
static fp_status sort_jobs(fp_timed_job *jobs, size_t count, fp_comparison *compare,
                           fp_context *context)
{
    if (count < 2)
        return FP_OK;
    const fp_arena before = context->arena;
    uint32_t *order;
    fp_timed_job *unsorted;
    FP_TRY(FP_ALLOC(context, order, count));
    FP_TRY(FP_ALLOC(context, unsorted, count));
    memcpy(unsorted, jobs, count * sizeof *jobs);
    fp_count_up(order, count);
    FP_TRY(fp_sort_by(order, count, compare, unsorted, context));
    for (size_t i = 0; i < count; i++)
        jobs[i] = unsorted[order[i]];
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

/* Gives each job, in order of start, the worker that has been free longest, or else a new one. */
static size_t infer_workers(fp_host_timeline *host, fp_keyed *scratch)
{
    fp_heap by_end = {.items = scratch};
    for (fp_timed_job *job = host->jobs; job < host->jobs + host->job_count; job++) {
        const bool one_is_free =
            by_end.count > 0 && fp_real_of(by_end.items[0].key) <= job->start_ms;
        job->worker = (uint32_t)(one_is_free ? fp_heap_pop(&by_end).index : by_end.count);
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

static fp_status find_workers(fp_host_timeline *host, fp_keyed *scratch, fp_context *context)
{
    fp_timed_job *jobs = host->jobs;
    host->workers = infer_workers(host, scratch);
    FP_TRY(sort_jobs(jobs, host->job_count, by_named_worker, context));
    if (!names_are_workers(host, host->workers))
        return sort_jobs(jobs, host->job_count, by_worker_and_start, context);
    jobs[0].worker = 0;
    for (size_t i = 1; i < host->job_count; i++)
        jobs[i].worker = jobs[i - 1].worker + (compare_names(jobs[i].recorded->worker,
                                                             jobs[i - 1].recorded->worker) != 0);
    host->workers = jobs[host->job_count - 1].worker + 1;
    return FP_OK;
}

/* The host's jobs are in order of start. It raises *span_ms to the host's span. */
static fp_status arrange_host(double *span_ms, fp_host_timeline *host, fp_keyed *scratch,
                              double *first_starts_ms, fp_context *context)
{
    fp_timed_job *const end = host->jobs + host->job_count;
    const double origin_ms = host->jobs[0].recorded->start_ms;
    for (fp_timed_job *job = host->jobs; job < end; job++) {
        /* In whole nanoseconds, so that no job is short enough to overflow a ratio. */
        job->start_ms = fp_round_to(job->recorded->start_ms - origin_ms, 1e6);
        job->end_ms = fp_round_to(job->recorded->end_ms - origin_ms, 1e6);
        host->cores = fmax(host->cores, job->recorded->cores);
    }
    FP_TRY(find_workers(host, scratch, context));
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
    *span_ms = fmax(*span_ms, last_ms - fp_median(first_starts_ms, host->workers));
    return fp_check_stop(context);
}

static fp_status take_possible_jobs(fp_timeline *timeline, fp_context *context)
{
    const fp_trace_phase *phase = timeline->phase;
    FP_TRY(FP_ALLOC(context, timeline->jobs, phase->job_count));
    for (size_t i = 0; i < phase->job_count; i++) {
        const fp_trace_job *job = &phase->jobs[i];
        const double wall_ms = job->end_ms - job->start_ms;
        if (wall_ms >= 0 && wall_ms <= CLOCK_TOLERANCE * fp_length_ms(phase) + 1)
            timeline->jobs[timeline->job_count++] =
                (fp_timed_job){.recorded = job, .rows = job->rows};
        else
            timeline->impossible_jobs++;
    }
    timeline->missing_jobs = (size_t)fp_jobs_sent(phase) - phase->job_count;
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
    FP_TRY(sort_jobs(timeline->jobs, timeline->job_count, by_host_and_start, context));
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
    for (size_t i = 0; i < host_count; i++)
        FP_TRY(arrange_host(&timeline->span_ms, &timeline->hosts[i], scratch, first_starts_ms,
                            context));
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

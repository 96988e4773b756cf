/*
 * Takes the sharing of cores out of a pilot's times. It is the inverse of replay/shared_cores.h.
 *
 * While its cores are not all busy, a job's CPU time over its wall time is the share that it wants.
 * Once they are, that ratio only tells what it got. But workers go idle one by one at the end of a
 * phase, and the last jobs speed up. So this tries rising shares, and keeps the one under which
 * the jobs' unshared times agree best with their CPU times.
 */
#include "algorithms/select.h"
#include "algorithms/sort.h"
#include "base/numbers.h"
#include "stages.h"

#include <fedplan/limits.h>

/* Of a host's cores. Ray, the driver and other programs may have had the rest. */
#define SATURATED 0.6
#define SHARE_STEP 1.02

/*
 * What is likely before the jobs are looked at, as standard deviations of logarithms. A job mostly
 * wants one CPU, that of its single thread, and loses a little of what it is due to other programs.
 */
#define LIKELY_SHARE_SPREAD 0.35
#define LIKELY_LOSS 0.15
#define LEAST_VARIANCE 0.002
/* No job counts as farther off than this, as a logarithm, so that a wild one has no say. */
#define MOST_MISS 0.7

enum {
    MOST_JOBS_TRIED = 5000,
    MOST_INDEPENDENT_JOBS = 50, /* the jobs of one run err together */
    LUCKY_PERCENTILE = 90,
    STEPS_PER_JOB = 20,
};

/* A host's unshared clock. Between two moments, the same number of workers are busy. */
typedef struct unshared_clock {
    fp_keyed *moments; /* index is 1 where a worker starts, and 0 where it goes idle */
    double *unshared_ms, *slowdowns; /* at each moment, and after it */
    size_t count;
} unshared_clock;

typedef struct totals {
    double cpu_ms, wall_ms, message_ms;
    double most_workers_per_core, most_cores;
    size_t most_workers;
} totals;

static totals add_up(fp_timelines warm)
{
    totals sums = {0};
    for (const fp_timeline *timeline = warm.items; timeline < warm.items + warm.count; timeline++) {
        for (size_t i = 0; i < timeline->job_count; i++) {
            const fp_timed_job *job = &timeline->jobs[i];
            /* A job cannot have used more than its host has. */
            const double cores = job->recorded->cores > 0 ? job->recorded->cores : INFINITY;
            sums.cpu_ms += fmin(job->recorded->cpu_ms, fp_wall_ms(job) * cores);
            sums.wall_ms += fp_wall_ms(job);
            sums.message_ms +=
                isnan(job->asked_ms) || timeline->missing_jobs ? 0 : job->start_ms - job->asked_ms;
        }
        for (size_t i = 0; i < timeline->host_count; i++) {
            const fp_host_timeline *host = &timeline->hosts[i];
            if (host->cores > 0)
                sums.most_workers_per_core =
                    fmax(sums.most_workers_per_core, (double)host->workers / host->cores);
            sums.most_cores = fmax(sums.most_cores, host->cores);
            sums.most_workers = FP_MAX(sums.most_workers, host->workers);
        }
    }
    return sums;
}

/* The CPUs that a busy worker wants. Its messages are all computing. */
static double worker_share(const totals *sums, double cpu_share)
{
    return (cpu_share * sums->wall_ms + sums->message_ms) / (sums->wall_ms + sums->message_ms);
}

static fp_status set_clock(unshared_clock *clock, const fp_host_timeline *host, double share,
                           fp_context *context)
{
    const fp_timed_job *const end = host->jobs + host->job_count;
    clock->count = 0;
    for (const fp_timed_job *job = host->jobs; job < end; job++) {
        if (isnan(job->asked_ms))
            clock->moments[clock->count++] = (fp_keyed){fp_key_of(job->start_ms), 1};
        if (job + 1 == end || job[1].worker != job->worker)
            clock->moments[clock->count++] = (fp_keyed){fp_key_of(job->end_ms), 0};
    }
    FP_TRY(fp_spend(context, (int64_t)host->job_count * STEPS_PER_JOB));
    FP_TRY(fp_sort(clock->moments, clock->count, context));
    double busy = 0;
    clock->unshared_ms[0] = 0;
    for (size_t i = 0; i < clock->count; i++) {
        if (i > 0)
            clock->unshared_ms[i] =
                clock->unshared_ms[i - 1] +
                (fp_real_of(clock->moments[i].key) - fp_real_of(clock->moments[i - 1].key)) /
                    clock->slowdowns[i - 1];
        busy += clock->moments[i].index ? 1 : -1;
        clock->slowdowns[i] = host->cores > 0 ? fmax(busy * share / host->cores, 1) : 1;
    }
    return FP_OK;
}

static double read_clock(const unshared_clock *clock, double real_ms)
{
    size_t at = 0;
    for (size_t count = clock->count; count > 1; count -= count / 2)
        at += fp_real_of(clock->moments[at + count / 2].key) <= real_ms ? count / 2 : 0;
    return clock->unshared_ms[at] +
           (real_ms - fp_real_of(clock->moments[at].key)) / clock->slowdowns[at];
}

/* How unlikely a share is, by how far the jobs miss their CPU times beyond a loss that all have. */
static fp_status judge_share(double *penalty, double cpu_share, const totals *sums,
                             fp_timelines warm, unshared_clock *clock, fp_context *context)
{
    double count = 0, sum = 0, squares = 0;
    for (const fp_timeline *timeline = warm.items;
         timeline < warm.items + warm.count && count < MOST_JOBS_TRIED; timeline++) {
        for (size_t i = 0; i < timeline->host_count && count < MOST_JOBS_TRIED; i++) {
            const fp_host_timeline *host = &timeline->hosts[i];
            FP_TRY(set_clock(clock, host, worker_share(sums, cpu_share), context));
            for (const fp_timed_job *job = host->jobs; job < host->jobs + host->job_count; job++) {
                const double wanted_ms =
                    cpu_share * (read_clock(clock, job->end_ms) - read_clock(clock, job->start_ms));
                if (wanted_ms <= 0 || job->recorded->cpu_ms <= 0)
                    continue;
                const double miss =
                    fmin(fmax(log(wanted_ms / job->recorded->cpu_ms), -MOST_MISS), MOST_MISS);
                count++;
                sum += miss;
                squares += miss * miss;
            }
        }
    }
    const double loss = count > 0 ? fmax(sum / count, 0) : 0;
    const double variance = count > 0 ? fmax(squares / count - loss * loss, 0) : 0;
    *penalty = fmin(count, MOST_INDEPENDENT_JOBS) * log(variance + LEAST_VARIANCE) +
               pow(log(cpu_share) / LIKELY_SHARE_SPREAD, 2) + pow(loss / LIKELY_LOSS, 2);
    return FP_OK;
}

/* No job gets more than it wants, so the luckiest jobs give the least that the share can be. */
static fp_status find_least_share(double *share, fp_timelines warm, fp_context *context)
{
    double *shares;
    FP_TRY(FP_ALLOC(context, shares, MOST_JOBS_TRIED));
    size_t count = 0;
    for (const fp_timeline *timeline = warm.items; timeline < warm.items + warm.count; timeline++) {
        for (size_t i = 0; i < timeline->job_count && count < MOST_JOBS_TRIED; i++) {
            if (fp_wall_ms(&timeline->jobs[i]) > 0)
                shares[count++] =
                    timeline->jobs[i].recorded->cpu_ms / fp_wall_ms(&timeline->jobs[i]);
        }
    }
    *share = fmax(*share, fp_percentile(shares, count, LUCKY_PERCENTILE));
    return FP_OK;
}

static fp_status search_share(double *cpu_share, const totals *sums, fp_timelines warm,
                              unshared_clock *clock, fp_context *context)
{
    const double most =
        fmin(*cpu_share * (double)sums->most_workers * exp(LIKELY_LOSS), fmax(sums->most_cores, 1));
    FP_TRY(find_least_share(cpu_share, warm, context));
    const double least = *cpu_share = fmin(*cpu_share, most);
    double best_penalty;
    FP_TRY(judge_share(&best_penalty, least, sums, warm, clock, context));
    for (int step = (int)ceil(log(least) / log(SHARE_STEP)); pow(SHARE_STEP, step) <= most;
         step++) {
        double penalty;
        FP_TRY(judge_share(&penalty, pow(SHARE_STEP, step), sums, warm, clock, context));
        if (penalty < best_penalty) {
            best_penalty = penalty;
            *cpu_share = pow(SHARE_STEP, step);
        }
    }
    return FP_OK;
}

static fp_status move_times(fp_timeline *timeline, double share, unshared_clock *clock,
                            fp_context *context)
{
    for (size_t i = 0; i < timeline->host_count; i++) {
        const fp_host_timeline *host = &timeline->hosts[i];
        FP_TRY(set_clock(clock, host, share, context));
        for (fp_timed_job *job = host->jobs; job < host->jobs + host->job_count; job++) {
            job->start_ms = read_clock(clock, job->start_ms);
            job->end_ms = fmax(read_clock(clock, job->end_ms), job->start_ms);
            if (!isnan(job->asked_ms))
                job->asked_ms = job[-1].end_ms;
        }
    }
    return FP_OK;
}

fp_status fp_undo_sharing(double *cpu_share, fp_timelines warm, fp_context *context)
{
    const totals sums = add_up(warm);
    *cpu_share =
        sums.wall_ms > 0 ? fp_round_to(fmin(sums.cpu_ms / sums.wall_ms, FP_MAX_WORKERS), 1e4) : 0;
    if (*cpu_share == 0 || worker_share(&sums, *cpu_share) * sums.most_workers_per_core < SATURATED)
        return FP_OK;

    const fp_arena before = context->arena;
    unshared_clock clock;
    FP_TRY(FP_ALLOC(context, clock.moments, 2 * sums.most_workers));
    FP_TRY(FP_ALLOC(context, clock.unshared_ms, 2 * sums.most_workers));
    FP_TRY(FP_ALLOC(context, clock.slowdowns, 2 * sums.most_workers));
    /* Where messages fill the cores, the jobs mostly wait, and got the little that they wanted. */
    if (sums.cpu_ms / (sums.wall_ms + sums.message_ms) * sums.most_workers_per_core >= SATURATED)
        FP_TRY(search_share(cpu_share, &sums, warm, &clock, context));
    *cpu_share = fp_round_to(*cpu_share, 1e4);
    for (size_t i = 0; i < warm.count; i++)
        FP_TRY(move_times(&warm.items[i], worker_share(&sums, *cpu_share), &clock, context));
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

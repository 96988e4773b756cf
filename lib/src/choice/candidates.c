/*
 * The distinct pools among the options, and lower bounds on their times.
 *
 * Jobs go in a fixed order to the first free worker. So a phase never gets shorter with fewer
 * workers, longer jobs or shared hardware, and making each job k times as long makes it k times as
 * long. That holds trial by trial, and so for each percentile. A pool that has been replayed with
 * enough cores and GPUs therefore bounds each pool with no more workers, whatever its speed.
 */
#include "algorithms/sort.h"
#include "search.h"

/* Keeps a bound below the time that it bounds, whatever the rounding. */
#define SLACK 1e-9
#define SLACK_MS 1e-5

enum {
    POOLS_PER_PASS = 256,
    STEPS_PER_BOUND = 8,
};

/* The extremes among the jobs of all phases. */
typedef struct job_range {
    double least_compute_ms, most_compute_ms;
    double least_fixed_ms, most_fixed_ms; /* the part of a job that no speed shortens */
} job_range;

static uint64_t cores_key(const fp_worker_pool *pool)
{
    return fp_key_of(pool->cores);
}

static uint64_t gpus_key(const fp_worker_pool *pool)
{
    return (uint64_t)pool->workers_per_gpu;
}

static uint64_t workers_key(const fp_worker_pool *pool)
{
    return (uint64_t)pool->workers;
}

static uint64_t speed_key(const fp_worker_pool *pool)
{
    return fp_key_of(pool->speed);
}

/* Workers that can never be busy, and cores or GPUs that are never short, make no difference. */
static fp_worker_pool simplest_form(const fp_run *run, fp_worker_pool pool)
{
    pool.workers = FP_MIN(pool.workers, fp_most_useful_workers(run));
    if (!fp_is_crowded(run, pool))
        pool.cores = 0;
    if (fp_gpu_load(&run->train, pool) == 0 && fp_gpu_load(&run->evaluate, pool) == 0)
        pool.workers_per_gpu = 0;
    return pool;
}

static bool is_same_pool(fp_worker_pool a, fp_worker_pool b)
{
    return a.workers == b.workers && a.cores == b.cores && a.speed == b.speed &&
           a.workers_per_gpu == b.workers_per_gpu;
}

fp_status fp_list_candidates(fp_cluster_search *search)
{
    static uint64_t (*const keys[])(const fp_worker_pool *) = {gpus_key, cores_key, workers_key,
                                                               speed_key};
    const size_t count = search->option_count;
    fp_worker_pool *pools;
    fp_keyed *order;
    FP_TRY(FP_ALLOC(search->context, search->candidates, count + 1));
    FP_TRY(FP_ALLOC(search->context, pools, count + 1));
    FP_TRY(FP_ALLOC(search->context, order, count + 1));
    /* One more pool, of a single worker, gives the total work that all others must share. */
    pools[count] = (fp_worker_pool){.workers = 1, .speed = INFINITY};
    order[count].index = count;
    for (size_t i = 0; i < count; i++) {
        pools[i] = simplest_form(&search->run, search->options[i].pool);
        pools[count].speed = fmin(pools[count].speed, pools[i].speed);
        order[i].index = i;
    }
    for (size_t key = 0; key < FP_COUNT_OF(keys); key++) {
        for (size_t i = 0; i <= count; i++)
            order[i].key = keys[key](&pools[order[i].index]);
        FP_TRY(fp_sort(order, count + 1, search->context));
    }

    fp_candidate_pool *last = NULL, *largest = NULL;
    for (size_t i = 0; i <= count; i++) {
        const fp_worker_pool pool = pools[order[i].index];
        if (!last || !is_same_pool(pool, last->pool)) {
            last = &search->candidates[search->candidate_count++];
            last->pool = pool;
        }
        if (order[i].index < count)
            search->options[order[i].index].candidate = last;
        if (!largest || pool.workers > largest->pool.workers)
            largest = last;
    }
    /* Between them, these two give each pool its first bounds. */
    search->candidates[0].wanted = largest->wanted = true;
    return FP_OK;
}

static void widen_range(job_range *range, const fp_phase *phase, const fp_run *run)
{
    double least_scatter = 1, most_scatter = 1;
    for (size_t i = 0; phase->fit && i < phase->fit->sample_count; i++) {
        least_scatter = fmin(least_scatter, phase->fit->scatter[i]);
        most_scatter = fmax(most_scatter, phase->fit->scatter[i]);
    }
    range->least_compute_ms =
        fmin(range->least_compute_ms, phase->least_compute_ms * least_scatter);
    range->most_compute_ms = fmax(range->most_compute_ms, phase->most_compute_ms * most_scatter);
    double most_sleep_ms = 0;
    if (phase == &run->train && run->spec->sleep)
        most_sleep_ms = run->redraws_delays ? FP_MAX_MS : run->delays.max_ms;
    range->least_fixed_ms = fmin(range->least_fixed_ms, phase->plan.message_ms);
    range->most_fixed_ms = fmax(range->most_fixed_ms, phase->plan.message_ms + most_sleep_ms);
}

/* The least factor by which any job's time changes, from one speed to another. */
static double least_stretch(const job_range *range, double from_speed, double to_speed)
{
    const bool slower = to_speed < from_speed;
    const double compute_ms = slower ? range->least_compute_ms : range->most_compute_ms;
    const double fixed_ms = slower ? range->most_fixed_ms : range->least_fixed_ms;
    return compute_ms > 0
               ? (fixed_ms + compute_ms / to_speed) / (fixed_ms + compute_ms / from_speed)
               : 1;
}

/* What a trial takes beside its jobs. */
static double overhead_ms(const fp_run *run)
{
    const fp_phase_plan *train = &run->train.plan, *evaluate = &run->evaluate.plan;
    const int64_t evaluations = evaluate->cohort > 0 ? fp_run_length(run) / run->evaluate_every : 0;
    return (double)fp_run_length(run) * (train->phase_ms + train->server_ms) +
           (double)evaluations * (evaluate->phase_ms + evaluate->server_ms);
}

static void raise_bound(double *bound_ms, double known_ms, double fixed_ms, double factor)
{
    const double jobs_ms = known_ms * (1 - SLACK) - SLACK_MS - fixed_ms;
    *bound_ms = fmax(*bound_ms, (fixed_ms + jobs_ms * factor) * (1 - SLACK));
}

/* The most workers' worth that a pool gets done at a time, which its cores or GPUs may limit. */
static double most_throughput(const fp_run *run, fp_worker_pool pool)
{
    double load = fp_worker_load(&run->train, pool);
    if (run->evaluate.plan.cohort > 0)
        load = fmin(load, fp_worker_load(&run->evaluate, pool));
    return load > 0 ? fmin(1 / load, (double)pool.workers) : (double)pool.workers;
}

static void bound_by(fp_candidate_pool *candidate, const fp_candidate_pool *known,
                     const job_range *range, const fp_run *run)
{
    const fp_worker_pool pool = candidate->pool;
    /* In async mode the speed can change who starts when, and then other speeds say nothing. */
    if (!fp_run_is_sync(run) && !fp_order_ignores_speed(run) && known->pool.speed != pool.speed)
        return;
    double factor = least_stretch(range, known->pool.speed, pool.speed);
    if (known->pool.workers == 1)
        factor /= most_throughput(run, pool);
    else if (known->pool.workers < pool.workers)
        return;
    const double fixed_ms = overhead_ms(run);
    raise_bound(&candidate->trials_ms.p05, known->trials_ms.p05, fixed_ms, factor);
    raise_bound(&candidate->trials_ms.p50, known->trials_ms.p50, fixed_ms, factor);
    raise_bound(&candidate->trials_ms.p95, known->trials_ms.p95, fixed_ms, factor);
}

/* The wanted ones share their draws, except that in async mode each speed needs its own. */
static fp_status replay(fp_candidate_pool **wanted, size_t count, const fp_run *run)
{
    for (size_t first = 0, end; first < count; first = end) {
        const fp_arena before = run->context->arena;
        fp_worker_pool pools[POOLS_PER_PASS];
        for (end = first; end < count && end - first < POOLS_PER_PASS; end++) {
            if (!fp_run_is_sync(run) && wanted[end]->pool.speed != wanted[first]->pool.speed)
                break;
            pools[end - first] = wanted[end]->pool;
        }
        fp_pass pass = fp_whole_pass(run, pools, end - first);
        FP_TRY(fp_play_pass(&pass, run));
        for (size_t i = first; i < end; i++) {
            wanted[i]->trials_ms = fp_wall_spread(&pass, i - first);
            wanted[i]->replayed = true;
        }
        fp_arena_rewind(&run->context->arena, &before);
    }
    return FP_OK;
}

fp_status fp_replay_wanted(fp_cluster_search *search)
{
    const fp_run *run = &search->run;
    fp_context *context = search->context;
    const fp_arena before = context->arena;
    fp_candidate_pool **wanted, *const end = search->candidates + search->candidate_count;
    FP_TRY(FP_ALLOC(context, wanted, search->candidate_count));
    size_t count = 0;
    for (fp_candidate_pool *candidate = search->candidates; candidate < end; candidate++) {
        if (candidate->wanted && !candidate->replayed)
            wanted[count++] = candidate;
    }
    search->replayed_count += (int64_t)count;
    if ((double)search->replayed_count * run->jobs_per_trial * (double)run->trials >
        (double)FP_MAX_REPLAYED_JOBS)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("run/trials"),
                       "makes the search replay more than %" PRId64
                       " jobs, which is the limit: lower it, or list fewer kinds",
                       FP_MAX_REPLAYED_JOBS);
    FP_TRY(replay(wanted, count, run));

    job_range range = {.least_compute_ms = INFINITY, .least_fixed_ms = INFINITY};
    widen_range(&range, &run->train, run);
    if (run->evaluate.plan.cohort > 0)
        widen_range(&range, &run->evaluate, run);
    for (size_t i = 0; i < count; i++) {
        FP_TRY(fp_spend(context, (int64_t)search->candidate_count * STEPS_PER_BOUND));
        const bool is_unhindered =
            wanted[i]->pool.cores == 0 && wanted[i]->pool.workers_per_gpu == 0;
        for (fp_candidate_pool *candidate = search->candidates; candidate < end && is_unhindered;
             candidate++) {
            if (!candidate->replayed)
                bound_by(candidate, wanted[i], &range, run);
        }
    }
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

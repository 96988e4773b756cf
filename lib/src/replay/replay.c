#include "replay.h"

#include "algorithms/select.h"
#include "base/numbers.h"

enum {
    STEPS_PER_JOB = 12
};

/*
 * Standard errors that a short pilot cannot show, as shares of the time. A machine's speed drifts,
 * which matters as far as jobs compute, and another pool brings effects that the model lacks.
 */
#define DRIFT_WHILE_WAITING 0.03
#define DRIFT_WHILE_COMPUTING 0.05
#define ERROR_OF_ANOTHER_POOL 0.025
#define ERROR_OF_OTHER_CROWDING                                      \
    0.06 /* workers that share a core also evict each other's caches \
          */

fp_pass fp_whole_pass(const fp_run *run, const fp_worker_pool *pools, size_t pool_count)
{
    return (fp_pass){.trials = run->trials,
                     .length = fp_run_length(run),
                     .pools = pools,
                     .pool_count = pool_count};
}

fp_status fp_play_pass(fp_pass *pass, const fp_run *run)
{
    fp_context *context = run->context;
    const double share = (double)pass->length / (double)fp_run_length(run);
    const int64_t replays = pass->trials * (int64_t)pass->pool_count;
    const int64_t jobs = (int64_t)(run->jobs_per_trial * share) + run->train.plan.cohort;
    FP_TRY(fp_spend(context, jobs * replays * STEPS_PER_JOB));
    FP_TRY(FP_ALLOC(context, pass->wall_ms, replays));
    const fp_arena before = context->arena;
    FP_TRY(fp_run_is_sync(run) ? fp_simulate_sync(pass, run) : fp_simulate_async(pass, run));
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

fp_spread fp_spread_of(double *values_ms, size_t count)
{
    if (count == 0)
        return (fp_spread){0};
    return (fp_spread){fp_tidy_ms(fp_percentile(values_ms, count, 5)),
                       fp_tidy_ms(fp_percentile(values_ms, count, 50)),
                       fp_tidy_ms(fp_percentile(values_ms, count, 95))};
}

fp_spread fp_wall_spread(const fp_pass *pass, size_t pool)
{
    return fp_spread_of(pass->wall_ms + (int64_t)pool * pass->trials, (size_t)pass->trials);
}

/* The workers for each core, or 1 if each has the CPUs that it wants. */
static double workers_per_core(const fp_run *run, fp_worker_pool pool)
{
    pool.workers = FP_MIN(pool.workers, fp_most_useful_workers(run));
    return fp_is_crowded(run, pool) ? fmax((double)pool.workers / pool.cores, 1) : 1;
}

bool fp_shares_cores_otherwise(const fp_run *run, fp_worker_pool pool)
{
    const fp_pilot *pilot = run->spec->pilot;
    const fp_worker_pool pilots_pool = {
        .workers = pilot->workers, .cores = pilot->cores, .speed = pool.speed};
    return pilot->cores > 0 && workers_per_core(run, pool) != workers_per_core(run, pilots_pool);
}

static double standard_error(const fp_run *run, fp_worker_pool pool)
{
    const fp_pilot *pilot = run->spec->pilot;
    const double computing = pilot->train.cpu_share > 0 ? fmin(pilot->train.cpu_share, 1) : 1;
    const double drift =
        DRIFT_WHILE_WAITING + (DRIFT_WHILE_COMPUTING - DRIFT_WHILE_WAITING) * computing;
    const bool rows_are_given = run->spec->rows || run->spec->split;
    const double own_error =
        hypot(fmax(pilot->uncertainty, drift), rows_are_given ? 0 : pilot->rows_uncertainty);
    if (pool.workers == pilot->workers && pool.speed == 1)
        return own_error;
    return hypot(own_error, fp_shares_cores_otherwise(run, pool) ? ERROR_OF_OTHER_CROWDING
                                                                 : ERROR_OF_ANOTHER_POOL);
}

fp_spread fp_total_spread(const fp_run *run, fp_worker_pool pool, fp_spread trials_ms)
{
    fp_spread total = {fp_tidy_ms(trials_ms.p05 + run->startup_ms),
                       fp_tidy_ms(trials_ms.p50 + run->startup_ms),
                       fp_tidy_ms(trials_ms.p95 + run->startup_ms)};
    if (!run->spec->pilot || total.p05 <= 0)
        return total;
    /* The trials' spread and the fit's error are independent, so they add as squares. */
    const double error = FP_Z_OF_P95 * standard_error(run, pool);
    total.p05 =
        fmin(fp_round_ms(total.p50 / exp(hypot(log(total.p50 / total.p05), error))), total.p50);
    total.p95 =
        fmax(fp_round_ms(total.p50 * exp(hypot(log(total.p95 / total.p50), error))), total.p50);
    return total;
}

bool fp_is_crowded(const fp_run *run, fp_worker_pool pool)
{
    return fp_core_load(&run->train, pool) > 0 || fp_core_load(&run->evaluate, pool) > 0;
}

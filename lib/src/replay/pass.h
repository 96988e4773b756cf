/*
 * One pass over a prepared run's trials. Cohorts, dropouts and delays are drawn once for each
 * round, and the jobs are then placed on each of the pass's pools. Every pass draws the same.
 */
#ifndef FEDPLAN_REPLAY_PASS_H
#define FEDPLAN_REPLAY_PASS_H

#include "delays/delay_draw.h"
#include "run/prepared.h"

typedef struct fp_worker_pool {
    int64_t workers;
    double cores; /* that they share, or 0 for as many as they want */
    double speed;
    int64_t workers_per_gpu; /* the most on any one, or 0 if they share none */
} fp_worker_pool;

/* Another number of workers, on the same cores and spread over the same GPUs. */
static inline fp_worker_pool fp_resize_pool(fp_worker_pool pool, int64_t workers)
{
    if (pool.workers_per_gpu > 0 && workers != pool.workers)
        pool.workers_per_gpu =
            fp_divide_up(workers, fp_divide_up(pool.workers, pool.workers_per_gpu));
    pool.workers = workers;
    return pool;
}

typedef struct fp_pass {
    int64_t trials;
    int64_t length;              /* rounds or updates */
    const fp_worker_pool *pools; /* in async mode, all of one speed */
    size_t pool_count;
    double *wall_ms; /* [pool * trials + trial], without the start-up */

    /* The rest is kept only if there is a device_ms, and is for the first pool. */
    double *device_ms; /* for each trial */
    double *wall_round_ms, *device_round_ms;
    size_t round_count, round_room;
    fp_event *events;
    size_t event_count, event_room;
    uint32_t *staleness_counts; /* optional: by staleness */

    int64_t jobs, first_trial_jobs; /* that ended */
    int64_t training_jobs, used_jobs;
    double busy_ms;

    /* Over the rounds that waited for their slowest client. */
    int64_t paced_rounds;
    double slowest_ms, others_ms;
} fp_pass;

fp_status fp_simulate_sync(fp_pass *pass, const fp_run *run);
fp_status fp_simulate_async(fp_pass *pass, const fp_run *run);

/* The time that the phase's mean job holds a worker. */
static inline double fp_mean_hold_ms(const fp_phase *phase, double speed)
{
    return phase->mean_compute_ms / speed + phase->plan.message_ms + phase->mean_sleep_ms;
}

/* The share of all the pool's cores that one busy worker wants, or 0 if a full pool has enough. */
static inline double fp_core_load(const fp_phase *phase, fp_worker_pool pool)
{
    const fp_phase_plan *plan = &phase->plan;
    const double compute_ms = phase->mean_compute_ms / pool.speed;
    const double hold_ms = fp_mean_hold_ms(phase, pool.speed);
    if (pool.cores == 0 || plan->cpu_share == 0 || hold_ms == 0)
        return 0;
    const double load = (plan->cpu_share * compute_ms + plan->message_ms) / hold_ms / pool.cores;
    return (double)pool.workers * load > 1 ? load : 0;
}

/*
 * The same for the GPUs. Ray fills one GPU before the next, so a cohort that leaves workers idle
 * may still crowd one. The fullest GPU sets the pace, since a phase waits for its last job.
 */
static inline double fp_gpu_load(const fp_phase *phase, fp_worker_pool pool)
{
    const int64_t busy = FP_MIN(pool.workers, phase->plan.cohort);
    const int64_t on_one_gpu = FP_MIN(pool.workers_per_gpu, busy);
    const double wanted_ms =
        (double)on_one_gpu * phase->plan.gpu_share * phase->mean_compute_ms / pool.speed;
    const double hold_ms = fp_mean_hold_ms(phase, pool.speed);
    return wanted_ms > hold_ms ? wanted_ms / hold_ms / (double)busy : 0;
}

/* With n workers busy, each runs max(1, n * load) times slower. The scarcer resource decides. */
static inline double fp_worker_load(const fp_phase *phase, fp_worker_pool pool)
{
    return fmax(fp_core_load(phase, pool), fp_gpu_load(phase, pool));
}

/* A stream for each kind of draw, so that adding one leaves the others as they were. */
typedef struct fp_trial_draws {
    fp_random cohort, dropout, delay, evaluation, scatter;
    size_t first_job; /* of the trial's split, in a phase's jobs */
} fp_trial_draws;

static inline fp_trial_draws fp_draws_of(const fp_run *run, int64_t trial)
{
    const fp_run_spec *spec = run->spec;
    const uint64_t index = (uint64_t)trial;
    return (fp_trial_draws){fp_random_stream(spec->seed, FP_STREAM_TRIAL_COHORT, index),
                            fp_random_stream(spec->seed, FP_STREAM_TRIAL_DROPOUT, index),
                            fp_random_stream(spec->delays.seed, FP_STREAM_TRIAL_DELAY, index),
                            fp_random_stream(spec->seed, FP_STREAM_TRIAL_EVALUATION, index),
                            fp_random_stream(spec->seed, FP_STREAM_TRIAL_SCATTER, index),
                            index % run->splits * run->clients};
}

static inline bool fp_draw_dropout(const fp_run *run, fp_trial_draws *draws)
{
    const double chance = run->spec->training.dropout;
    return chance > 0 && fp_random_unit(&draws->dropout) < chance;
}

/* A pilot's jobs missed its line, and the forecast's miss it as much: a phase waits for the worst.
 */
static inline fp_job fp_draw_job(const fp_run *run, const fp_phase *phase, size_t client,
                                 fp_trial_draws *draws)
{
    const fp_run_spec *spec = run->spec;
    fp_job job = phase->jobs[draws->first_job + client];
    if (phase->fit)
        job.compute_ms *=
            phase->fit->scatter[fp_random_below(&draws->scatter, phase->fit->sample_count)];
    if (run->redraws_delays && phase == &run->train)
        job.delay_ms = fp_delays_are_drawn(&spec->delays)
                           ? fp_draw_delay_ms(&spec->delays, &draws->delay)
                           : run->delays_ms[fp_random_below(&draws->delay, run->clients)];
    return job;
}

/* How a job's parts add up to a time on one clock. */
typedef struct fp_job_rule {
    double per_compute, per_delay, fixed_ms;
} fp_job_rule;

static inline double fp_job_ms(fp_job job, fp_job_rule rule)
{
    return job.compute_ms * rule.per_compute + job.delay_ms * rule.per_delay + rule.fixed_ms;
}

/* The time that a job holds a worker. */
static inline fp_job_rule fp_hold_rule(const fp_run *run, const fp_phase *phase, double speed)
{
    return (fp_job_rule){1 / speed, run->spec->sleep ? 1 : 0, phase->plan.message_ms};
}

static inline fp_job_rule fp_device_rule(const fp_phase *phase, double speed)
{
    return (fp_job_rule){1 / speed, 1, phase->transfer_ms};
}

/* Whether the devices' jobs end in the same order at any speed, since they do nothing but compute.
 */
static inline bool fp_order_ignores_speed(const fp_run *run)
{
    return run->delays.max_ms == 0 && !run->redraws_delays && run->train.transfer_ms == 0;
}

#endif

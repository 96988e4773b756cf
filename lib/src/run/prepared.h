/* The stages of fp_plan_run. */
#ifndef FEDPLAN_RUN_PREPARED_H
#define FEDPLAN_RUN_PREPARED_H

#include "algorithms/tournament.h"
#include "base/numbers.h"
#include "delays/delay_draw.h"

#include <fedplan/run.h>

/* Sums of many times carry rounding noise, which a plan should not show. */
#define FP_TIME_STEPS_PER_MS 1e6

typedef struct fp_job {
    double hold_ms; /* of a worker */
    double device_ms;
} fp_job;

/* A spec, checked and worked out. */
typedef struct fp_run {
    const fp_run_spec *spec;
    size_t clients;
    fp_job *jobs; /* for each client; without the delay if that is redrawn */
    const double *delays_ms;
    size_t wanted;    /* reports that end a round */
    size_t in_flight; /* the clients that start a round, or the concurrency */
    int64_t trials;
    double jobs_per_trial; /* on average */
    fp_context *context;
} fp_run;

/* Fills in *run, and the plan's cost and delays. */
fp_status fp_prepare_run(fp_run *run, fp_run_plan *plan, const fp_run_spec *spec,
                         fp_context *context);

fp_status fp_settle_cost(fp_cost *cost, const fp_cost_spec *spec, int64_t least_rows,
                         fp_context *context);

/* One run of the trials, each of which is replayed on several pools. Each pass draws the same. */
typedef struct fp_pass {
    int64_t trials;
    int64_t length; /* rounds or updates */
    const int64_t *pools;
    size_t pool_count;
    double *wall_ms;   /* [pool * trials + trial] */
    double *device_ms; /* for each trial */

    /* Kept if there is room. The wall clock's are for the first pool. */
    double *wall_round_ms, *device_round_ms;
    size_t round_count, round_room;
    fp_event *events;
    size_t event_count;
    uint32_t *staleness_counts; /* optional: by staleness */

    int64_t jobs, first_trial_jobs; /* that ended */
    int64_t used_jobs;
    double busy_ms;

    /* Over the rounds that waited for their slowest client. */
    int64_t paced_rounds;
    double slowest_ms, others_ms;
} fp_pass;

fp_status fp_simulate_sync(fp_pass *pass, const fp_run *run);
fp_status fp_simulate_async(fp_pass *pass, const fp_run *run);

/* A stream for each kind of draw, so that adding dropouts leaves the cohorts as they were. */
typedef struct fp_trial_draws {
    fp_random cohort, dropout, delay;
} fp_trial_draws;

static inline fp_trial_draws fp_draws_of(const fp_run_spec *spec, int64_t trial)
{
    return (fp_trial_draws){
        fp_random_stream(spec->seed, FP_STREAM_TRIAL_COHORT, (uint64_t)trial),
        fp_random_stream(spec->seed, FP_STREAM_TRIAL_DROPOUT, (uint64_t)trial),
        fp_random_stream(spec->delays.seed, FP_STREAM_TRIAL_DELAY, (uint64_t)trial)};
}

static inline bool fp_draw_dropout(const fp_run *run, fp_trial_draws *draws)
{
    const double chance = run->spec->training.dropout;
    return chance > 0 && fp_random_unit(&draws->dropout) < chance;
}

static inline fp_job fp_with_delay(fp_job job, double delay_ms, bool sleep)
{
    return (fp_job){sleep ? job.hold_ms + delay_ms : job.hold_ms, job.device_ms + delay_ms};
}

static inline fp_job fp_draw_job(const fp_run *run, size_t client, fp_trial_draws *draws)
{
    const fp_run_spec *spec = run->spec;
    if (!spec->redraw)
        return run->jobs[client];
    const double delay_ms = fp_delays_are_drawn(&spec->delays)
                                ? fp_draw_delay_ms(&spec->delays, &draws->delay)
                                : run->delays_ms[fp_random_below(&draws->delay, run->clients)];
    return fp_with_delay(run->jobs[client], delay_ms, spec->sleep);
}

#endif

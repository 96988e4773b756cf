/* Forecasts a whole run by a seeded simulation. docs/run-plan.md has the rules. */
#ifndef FEDPLAN_RUN_H
#define FEDPLAN_RUN_H

#include <fedplan/balance.h>
#include <fedplan/delays.h>
#include <fedplan/flower.h>
#include <fedplan/split.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_MAX_SCALING_POINTS 256
#define FP_LEAST_CORES 0.0001

typedef struct fp_cost_sample {
    int64_t rows;
    double ms;
} fp_cost_sample;

/* A job computes for overhead_ms + per_row_ms * rows. With samples, those two are fitted. */
typedef struct fp_cost_spec {
    double overhead_ms;
    double per_row_ms;
    const fp_cost_sample *samples;
    size_t sample_count;
    bool has_line;      /* the first two are meant even if both are 0, and replace a pilot's */
    bool has_cpu_share; /* it is meant even if it is 0 */
    double cpu_share;   /* CPUs that one job keeps busy */
    bool has_gpu_share; /* it is meant even if it is 0. An evaluation's defaults to training's. */
    double gpu_share;   /* the part of a GPU that one job keeps busy, from 0 to 1 */
} fp_cost_spec;

typedef struct fp_cost {
    double overhead_ms;
    double per_row_ms;
    double rmse_ms; /* of a fit */
    double r_squared;
} fp_cost;

typedef enum fp_training_mode {
    FP_TRAINING_SYNC,
    FP_TRAINING_ASYNC,
} fp_training_mode;

typedef enum fp_job_order {
    FP_ORDER_ID,
    FP_ORDER_LARGEST_FIRST, /* by the time that a job holds a worker */
} fp_job_order;

/* Start from FP_TRAINING_DEFAULTS. */
typedef struct fp_training {
    fp_training_mode mode;
    double dropout; /* each job's chance never to report */

    int64_t rounds;
    bool has_clients_per_round; /* or else everyone */
    int64_t clients_per_round;
    double over_selection;
    bool has_deadline;
    double deadline_ms;
    double server_ms;
    fp_job_order order;

    int64_t updates;
    bool has_concurrency; /* or else everyone */
    int64_t concurrency;
    int64_t buffer;

    bool has_fraction; /* in place of clients_per_round, by Flower's rule */
    double fraction;
    bool has_server_ms; /* server_ms is meant even if it is 0 */
    bool has_startup;   /* or else a pilot's, or none */
    double startup_ms;  /* added once to the wall clock */
} fp_training;

#define FP_TRAINING_DEFAULTS             \
    {                                    \
        .over_selection = 1, .buffer = 1 \
    }

/* A second phase in a round. It has no delays, dropouts or deadline. A cohort of 0 turns it off. */
typedef struct fp_evaluation {
    bool has_clients_per_round; /* with neither this nor a fraction: a pilot's, or everyone */
    int64_t clients_per_round;
    bool has_fraction;
    double fraction;
    fp_cost_spec cost; /* by training rows */
    bool has_every;    /* or else a pilot's, or 1 */
    int64_t every;     /* rounds */
} fp_evaluation;

/* A pilot fills in what is left at 0 or NULL. */
typedef struct fp_run_spec {
    int64_t workers;
    const int64_t *rows; /* for each client, or NULL with a split */
    size_t row_count;
    const fp_split_spec *split;
    fp_balance_scheme balance;
    fp_delay_spec delays; /* its `clients` is not read */
    bool redraw;          /* a new delay for each job */
    bool sleep;           /* a client holds its worker through its delay */
    fp_cost_spec cost;
    fp_training training;
    bool has_trials; /* or else 200, or as few as keep the jobs near 2,000,000 */
    int64_t trials;
    int64_t seed; /* of cohorts and dropouts. The split and the delays have their own. */
    bool events;

    const struct fp_pilot *pilot; /* from fp_fit_pilot */
    /* In place of `workers`. Its clients, scale and evaluate_per_round are the run's. */
    const fp_flower_spec *flower;
    int64_t clients;         /* in place of rows or a split: equal ones, or a pilot's by `scale` */
    double cores;            /* that the workers share. 0 is Flower's, a pilot's, or no limit. */
    double speed;            /* divides each job's cost; 0 is 1 */
    int64_t clients_per_gpu; /* at once, if it is known, to compare with a pilot's */
    const fp_evaluation *evaluate;
    double model_bytes;
    double up_mbps, down_mbps;      /* of each device; 0 takes no time */
    bool redraw_split;              /* trial t draws the split of its seed plus t */
    const int64_t *scaling_workers; /* replaces the default points of `scaling` */
    size_t scaling_worker_count;
    int64_t max_events; /* above 0, only so many are listed */
    fp_scale scale;
    double work; /* multiplies training's cost for each row, as more local epochs do; 0 is 1 */
    /* In place of `workers` or `flower`. A pilot fills in its client's memory, but for `given`. */
    const fp_pool_spec *pool;
    fp_given_memory given;
} fp_run_spec;

typedef struct fp_spread {
    double p05, p50, p95;
} fp_spread;

typedef struct fp_clock {
    fp_spread total_ms; /* over the trials */
    fp_spread round_ms; /* over their rounds, in sync mode */
} fp_clock;

typedef struct fp_scaling_point {
    int64_t workers;
    double total_ms; /* the wall clock's median */
} fp_scaling_point;

/* One job. A dropout has no worker, so that and its wall-clock times mean nothing. */
typedef struct fp_event {
    int64_t client;
    int64_t round; /* in async mode, the version that it started from */
    int64_t worker;
    double start_ms, end_ms;
    double device_start_ms, device_end_ms;
    int64_t staleness;
    bool dropout;
    bool dropped; /* its update was not used */
    bool evaluates;
    int64_t arrival; /* in async mode: how many updates arrived before it */
} fp_event;

/* What the forecast took one phase of a round to be. */
typedef struct fp_phase_plan {
    int64_t cohort; /* 0 if there is no such phase */
    fp_cost cost;
    bool fitted; /* the cost, from samples or a pilot */
    double cpu_share;
    double message_ms; /* that each job holds its worker beside its cost */
    double phase_ms;   /* on the wall clock, beside the jobs */
    double server_ms;  /* after it, on both clocks */
    double gpu_share;
} fp_phase_plan;

typedef struct fp_run_plan {
    int64_t clients;
    int64_t trials;
    int64_t jobs; /* over all trials */
    fp_cost cost;
    fp_delay_summary delays;

    fp_clock wall_clock;
    double utilization;

    fp_clock device_clock;
    double dropped_fraction;
    double mean_staleness;
    int64_t p95_staleness, max_staleness;

    fp_scaling_point *scaling; /* by rising size, with the spec's own among them */
    size_t scaling_count;
    fp_event *events; /* the first trial's, in order of start, on request */
    size_t event_count;

    int64_t workers;
    double cores;                 /* 0 if they are not known */
    const fp_flower_plan *flower; /* if the spec has one */
    fp_phase_plan train, evaluate;
    double startup_ms;
    double model_bytes;
    double up_bytes, down_bytes; /* in one trial, on average */

    /* With `events`: whether max_events left any out, and else the trial's end on the devices. */
    bool events_are_cut;
    double events_device_ms;
    const fp_workload *workload;
} fp_run_plan;

/* docs/warnings.md lists its warnings and notes. */
fp_status fp_plan_run(fp_run_plan *plan, const fp_run_spec *spec, fp_context *context);

/* The spec's Flower settings request as fp_plan_run completes it, with nothing simulated. */
fp_status fp_complete_flower_spec(fp_flower_spec *flower, const fp_run_spec *spec,
                                  fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

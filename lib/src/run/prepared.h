/*
 * A forecast is prepared once and replayed on any number of pools. The workload says how large the
 * run is. Preparing adds its times, from the spec, a pilot or Flower's habits, and works out each
 * client's job. Nothing here depends on a pool, so `scaling` and the search over clusters both
 * start from it.
 */
#ifndef FEDPLAN_RUN_PREPARED_H
#define FEDPLAN_RUN_PREPARED_H

#include "base/numbers.h"

#include <fedplan/pilot.h>

/* Sums of many times carry rounding noise, which a plan should not show. */
static inline double fp_tidy_ms(double ms)
{
    return fp_round_to(ms, 1e6);
}

typedef struct fp_job {
    double compute_ms; /* at a speed of 1, with the CPUs that it wants */
    double delay_ms;
} fp_job;

/* Training, or evaluation. */
typedef struct fp_phase {
    fp_phase_plan plan;      /* its cohort is those that start, or the concurrency */
    const fp_phase_fit *fit; /* the pilot's, if the cost comes from there */
    fp_job *jobs;            /* [split * clients + client] */
    double transfer_ms;      /* on the device clock, for each job */
    double least_compute_ms, mean_compute_ms, most_compute_ms;
    double mean_sleep_ms;
    bool has_gpu_share;
} fp_phase;

typedef struct fp_run {
    const fp_run_spec *spec;
    const fp_workload *workload;
    size_t clients;
    size_t splits; /* 1, or one for each trial */
    fp_phase train, evaluate;
    int64_t evaluate_every;
    size_t wanted; /* reports that end a round */
    bool largest_first;
    double startup_ms;
    double model_bytes;
    const double *delays_ms;
    bool redraws_delays;
    fp_delay_summary delays;
    int64_t trials;
    double jobs_per_trial; /* on average */
    fp_context *context;
} fp_run;

static inline bool fp_run_is_sync(const fp_run *run)
{
    return run->spec->training.mode == FP_TRAINING_SYNC;
}

/* In rounds or updates. */
static inline int64_t fp_run_length(const fp_run *run)
{
    return fp_run_is_sync(run) ? run->spec->training.rounds : run->spec->training.updates;
}

/* The most jobs that can run at once. No larger pool is faster. */
static inline int64_t fp_most_useful_workers(const fp_run *run)
{
    return run->workload->most_at_once;
}

/* Whether a cost was typed, and so replaces a pilot's. */
static inline bool fp_has_own_line(const fp_cost_spec *cost)
{
    return cost->has_line || cost->samples || cost->overhead_ms != 0 || cost->per_row_ms != 0;
}

/* The stages of preparing, in their order. */

/* The jobs of a trial, and the trials. */
fp_status fp_size_run(fp_run *run, const fp_run_spec *spec, const fp_workload *workload,
                      fp_context *context);
/* What a message, a phase, a round and the start take beside the jobs. */
fp_status fp_settle_overheads(fp_run *run);
/* The cost of each phase's jobs, for clients of these sizes. */
fp_status fp_settle_costs(fp_run *run, fp_row_summary rows);
/* All of those, and the jobs. It adds the total of the rows, after balancing, to the workload. */
fp_status fp_prepare_run(fp_run *run, const fp_run_spec *spec, fp_workload *workload,
                         fp_context *context);

#endif

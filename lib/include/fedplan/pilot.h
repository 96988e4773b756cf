/* What a short real run says about a longer one. docs/pilot.md has the method. */
#ifndef FEDPLAN_PILOT_H
#define FEDPLAN_PILOT_H

#include <fedplan/run.h>
#include <fedplan/trace.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The training phase of a warm round, or its evaluation. */
typedef struct fp_phase_fit {
    int64_t cohort;                /* 0 if the pilot has no such phase */
    fp_cost cost;                  /* by training rows, of a job that has the CPUs that it wants */
    int64_t least_rows, most_rows; /* that the cost was fitted on */
    double cpu_share;  /* CPUs that one job keeps busy; 0 if the trace has no CPU times */
    double message_ms; /* that each job holds its worker beside its cost */
    double phase_ms;   /* that the phase lasts beside its jobs */
    double server_ms;  /* from its end to the next phase, with `sent` replies */
    const fp_cost_sample *samples; /* the jobs that were fitted */
    const double *scatter;         /* for each: its time over the fitted one, with a mean of 1 */
    size_t sample_count;
    int64_t sent;      /* fewer than `cohort` where the pilot sent only a sample; 0 is the cohort */
    int64_t slow_jobs; /* of the samples, those that took far longer than their rows explain */
    /*
     * For each client, its pace against the others', or NULL if they do not differ beyond their
     * rows. `scatter` is then what is left beside these.
     */
    const double *client_paces;
    size_t client_pace_count;
} fp_phase_fit;

typedef struct fp_pilot {
    /* What was read. */
    int64_t phases, jobs, rounds;
    int64_t jobs_missing;
    bool cut_short;

    /* What was set aside. */
    int64_t warmup_rounds;
    int64_t wild_jobs;
    int64_t repeated_phases; /* given twice, or of an earlier run in the same file */

    int64_t clients;
    int64_t clients_seen;
    const int64_t *rows; /* for each client. Those not seen are sized like the others. */
    int64_t workers, hosts;
    double cores;            /* of all hosts; 0 if not recorded */
    int64_t clients_per_gpu; /* at once; 0 if no job used a GPU */
    double model_bytes;

    fp_phase_fit train, evaluate;
    int64_t evaluate_every; /* rounds */
    double startup_ms;      /* what the warm-up took beyond warm rounds */
    double uncertainty; /* the standard error of a long run's time, as a share, with the drift */

    fp_trace_peaks peaks; /* of the same run */
    double drift; /* how the machine's speed varied between warm rounds, as a relative deviation */
    bool drift_widens_range; /* it is the main part of `uncertainty`, and more than is usual */
    double
        rows_uncertainty; /* like `uncertainty`, where the clients that were not seen are guessed */
} fp_pilot;

/* For fp_run_spec.pilot. A trace with no warm round is FP_INVALID. Warns of short_pilot. */
fp_status fp_fit_pilot(fp_pilot *pilot, const fp_trace *trace, fp_context *context);

typedef struct fp_remaining {
    int64_t rounds_done;
    double elapsed_ms; /* from the first phase's start to the last one's end */
    bool known;        /* false until a warm round has ended */
    fp_spread remaining_ms;

    int64_t rounds; /* as given, else the trace's, else 0 */
    int64_t warm_rounds;
    double round_ms; /* at the latest pace, once a round is warm */
    fp_job_counts jobs;
} fp_remaining;

/*
 * The time from a running job's last phase to the end of its `rounds`. The trace may be empty, or
 * lack its middle, and its phases need no jobs. An error in `rounds` points at "/rounds". Warns of
 * jobs_missing and pace_changed.
 */
fp_status fp_forecast_remaining(fp_remaining *remaining, const fp_trace *trace, int64_t rounds,
                                fp_context *context);

/* The same, where `rounds` may be 0 for the trace's own. With neither, the time is not `known`. */
fp_status fp_find_progress(fp_remaining *remaining, const fp_trace *trace, int64_t rounds,
                           fp_context *context);

/* Whether a pilot that is still running has enough warm rounds to stop. The trace may be empty. */
fp_status fp_judge_pilot(bool *enough, const fp_trace *trace, fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

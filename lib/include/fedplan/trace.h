/* What a real run did, phase by phase. docs/pilot.md has the format. Memory is in bytes. */
#ifndef FEDPLAN_TRACE_H
#define FEDPLAN_TRACE_H

#include <fedplan/context.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_MAX_TRACE_JOBS 2000000 /* also phases */

typedef enum fp_phase_kind {
    FP_PHASE_TRAIN,
    FP_PHASE_EVALUATE,
} fp_phase_kind;

/* Its times are on its host's clock. Any other member is 0 or NULL when it was not recorded. */
typedef struct fp_trace_job {
    int64_t client;
    int64_t rows; /* that it worked on, which in an evaluation may be its test rows */
    const char *host;
    double cores; /* its host's usable CPUs */
    int64_t gpus; /* its host's */
    const char *worker;
    double start_ms, end_ms;
    double cpu_ms;
    double memory; /* private to its worker */
    double gpu_memory;
    double children_cpu_ms; /* the part of cpu_ms that its child processes took */
    double children_memory; /* theirs, which is not in `memory` */
} fp_trace_job;

/* Its times are on the server's clock. */
typedef struct fp_trace_phase {
    int64_t round;
    fp_phase_kind kind;
    int64_t clients; /* the population, or 0 if it was not recorded */
    int64_t sent;    /* the cohort, or 0 likewise. Jobs that did not report are not in `jobs`. */
    double start_ms, end_ms;
    double model_bytes;
    double server_memory;
    const fp_trace_job *jobs;
    size_t job_count;
    int64_t failed;        /* replies that were errors */
    int64_t wanted;        /* the strategy's cohort, where only a sample of it was sent */
    int64_t rounds;        /* of the whole run */
    int64_t jobs_left_out; /* that reported, and that a store had no room to keep in `jobs` */
} fp_trace_phase;

typedef struct fp_trace {
    const fp_trace_phase *phases;
    size_t phase_count;
    bool cut_short;     /* its text ended in part of a line, which was left out */
    size_t broken_line; /* the number of its last line, if that was whole but broken; else 0 */
    /* A store may have dropped phases from its middle, between the first ones and the rest. */
    size_t first_phases, dropped_phases;
} fp_trace;

fp_status fp_check_trace_phase(const fp_trace_phase *phase, fp_context *context);

/* Against FP_MAX_TRACE_JOBS, for a reader that has counted and not yet read them. */
fp_status fp_check_trace_size(size_t phases, size_t jobs, fp_context *context);

/* It needs a phase at least. An error's pointer starts with the phase's index. */
fp_status fp_check_trace(const fp_trace *trace, fp_context *context);

/* The jobs of a trace's last run. A phase that is given twice counts once. */
typedef struct fp_job_counts {
    int64_t sent;
    int64_t missing; /* sent, and with no record: they failed, timed out or were not recorded */
    int64_t failed;  /* the part of those that are known to have replied with an error */
} fp_job_counts;

/* The most that a trace's last run shows of each, with no headroom, or 0. Its warm-up counts. */
typedef struct fp_trace_peaks {
    int64_t clients;
    int64_t cohort;       /* of training, as the strategy wanted it */
    double client_memory; /* with its child processes' */
    double client_gpu_memory;
    double server_memory;
    double model_bytes;
    int64_t evaluate_cohort; /* as the strategy wanted it */
    /* The cohorts that server_memory was seen with. They are smaller where a pilot sent samples. */
    int64_t sent_cohort, sent_evaluate_cohort;
    int64_t rounds; /* that the run was to have */

    /* What the peaks may lack. */
    fp_job_counts jobs;
    int64_t jobs_with_unmeasured_children;
    size_t broken_line;        /* see fp_trace */
    double mean_client_memory; /* of training jobs: far under the peak if the clients differ */
} fp_trace_peaks;

/* It checks the trace first. */
fp_status fp_find_trace_peaks(fp_trace_peaks *peaks, const fp_trace *trace, fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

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
} fp_trace_phase;

typedef struct fp_trace {
    const fp_trace_phase *phases;
    size_t phase_count;
    bool cut_short; /* its text ended in part of a line, which was left out */
} fp_trace;

fp_status fp_check_trace_phase(const fp_trace_phase *phase, fp_context *context);

/* It needs a phase at least. An error's pointer starts with the phase's index. */
fp_status fp_check_trace(const fp_trace *trace, fp_context *context);

/* The most that a trace shows of each, with no headroom, or 0. The warm-up counts too. */
typedef struct fp_trace_peaks {
    int64_t clients;
    int64_t cohort; /* of training */
    double client_memory;
    double client_gpu_memory;
    double server_memory;
    double model_bytes;
} fp_trace_peaks;

/* It checks the trace first. */
fp_status fp_find_trace_peaks(fp_trace_peaks *peaks, const fp_trace *trace, fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

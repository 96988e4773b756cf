/* The one run of a trace that counts. Its times and its peaks are both read from here. */
#ifndef FEDPLAN_TRACE_LAST_RUN_H
#define FEDPLAN_TRACE_LAST_RUN_H

#include "base/numbers.h"

#include <fedplan/trace.h>

enum {
    FP_PHASE_KINDS = 2
};

typedef struct fp_last_run {
    fp_trace recorded;             /* the trace from where this run starts, with any repeats */
    const fp_trace_phase **phases; /* by round and kind, and one of each */
    size_t phase_count;
    bool start_was_dropped; /* by a store, so its first rounds are not here */
} fp_last_run;

/* It checks the trace first. */
fp_status fp_find_last_run(fp_last_run *run, const fp_trace *trace, fp_context *context);

fp_trace_peaks fp_peaks_of(const fp_last_run *run);

static inline int64_t fp_jobs_reported(const fp_trace_phase *phase)
{
    return (int64_t)phase->job_count + phase->jobs_left_out;
}

/* A trace need not record `sent`. */
static inline int64_t fp_jobs_sent(const fp_trace_phase *phase)
{
    return FP_MAX(phase->sent > 0 ? phase->sent : fp_jobs_reported(phase) + phase->failed,
                  fp_jobs_reported(phase));
}

static inline int64_t fp_jobs_wanted(const fp_trace_phase *phase)
{
    return FP_MAX(phase->wanted, fp_jobs_sent(phase));
}

#endif

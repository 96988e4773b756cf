/*
 * One phase as its hosts saw it: who ran what after what. Each host has its own clock, so times are
 * only ever compared within a host, and a host's span with the length of the phase.
 */
#ifndef FEDPLAN_PILOT_TIMELINE_H
#define FEDPLAN_PILOT_TIMELINE_H

#include <fedplan/trace.h>

typedef struct fp_timed_job {
    const fp_trace_job *recorded;
    uint32_t worker;         /* from 0, on its host */
    uint32_t client;         /* its place in the pilot's `rows` */
    double start_ms, end_ms; /* from its host's first start */
    double asked_ms;         /* when its worker's last job ended, or NAN if this is its first */
    int64_t rows;            /* its client's training rows */
} fp_timed_job;

typedef struct fp_host_timeline {
    fp_timed_job *jobs; /* worker by worker, and each worker's in order */
    size_t job_count;
    size_t workers;
    double cores;
} fp_host_timeline;

typedef struct fp_timeline {
    const fp_trace_phase *phase; /* NULL for a round's missing evaluation */
    fp_timed_job *jobs;          /* host by host */
    size_t job_count;
    fp_host_timeline *hosts;
    size_t host_count;
    size_t missing_jobs;
    size_t impossible_jobs; /* that end before they start, or outlast the phase */
    size_t stalled_jobs;    /* that fp_fit_cost set aside */
    double span_ms;         /* the longest of the hosts', from its workers' start to its last end */
    double pause_ms;        /* see fp_round */
} fp_timeline;

fp_status fp_make_timeline(fp_timeline *timeline, const fp_trace_phase *phase, fp_context *context);

static inline double fp_wall_ms(const fp_timed_job *job)
{
    return job->end_ms - job->start_ms;
}

#endif

/* Assigns whole clients to workers so that the last one finishes soonest. */
#ifndef FEDPLAN_SCHEDULE_H
#define FEDPLAN_SCHEDULE_H

#include <fedplan/context.h>
#include <fedplan/limits.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_MAX_EFFORT 100
#define FP_MIN_SPEED 1e-15
#define FP_MAX_SPEED 1e15

typedef struct fp_schedule_worker {
    double speed; /* a client takes (cost + overhead) / speed */
} fp_schedule_worker;

typedef struct fp_schedule_spec {
    const double *costs; /* one for each client, in any unit, from 0 to FP_MAX_INTEGER */
    size_t client_count;
    const fp_schedule_worker *workers; /* NULL gives each a speed of 1 */
    int64_t worker_count;
    double overhead; /* added to each cost */
    double effort;   /* scales the search's budget of steps: 1 is usual, and 0 does not search */
    int64_t seed;    /* of the search's own choices */
} fp_schedule_spec;

typedef struct fp_schedule {
    uint32_t *assignment; /* a worker for each client */
    double *loads;        /* when each worker finishes */
    double makespan;      /* never above longest-first's, nor above fifo_makespan */
    double lower_bound;   /* no assignment finishes sooner */
    bool optimal;         /* proved, in which case lower_bound is the makespan */
    double fifo_makespan; /* if the first free worker took each client in turn */
} fp_schedule;

/*
 * Costs with few decimal places are added exactly. Others are resolved to 2^-52 of their total,
 * and the promises above hold to that precision. The same spec gives the same schedule.
 * Warns `idle_workers`.
 */
fp_status fp_plan_schedule(fp_schedule *schedule, const fp_schedule_spec *spec,
                           fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

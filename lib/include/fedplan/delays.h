/* A delay for each client, to simulate slow devices and networks. */
#ifndef FEDPLAN_DELAYS_H
#define FEDPLAN_DELAYS_H

#include <fedplan/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each names the members of the spec that it reads. */
typedef enum fp_delay_type {
    FP_DELAY_NONE,
    FP_DELAY_GROUPS,      /* groups, shuffle */
    FP_DELAY_UNIFORM,     /* min_ms, max_ms */
    FP_DELAY_NORMAL,      /* mean_ms, stddev_ms; clipped at 0 */
    FP_DELAY_HALF_NORMAL, /* scale_ms */
    FP_DELAY_LOGNORMAL,   /* median_ms, sigma */
    FP_DELAY_EXPONENTIAL, /* mean_ms */
    FP_DELAY_PARETO,      /* min_ms, alpha */
    FP_DELAY_TRACE,       /* samples_ms, drawn with replacement */
    FP_DELAY_LIST,        /* samples_ms, with one entry for each client */
} fp_delay_type;

typedef struct fp_delay_group {
    double fraction; /* at least one client's worth; together they make 1 */
    double delay_ms;
} fp_delay_group;

typedef struct fp_delay_spec {
    int64_t clients;
    fp_delay_type type;
    int64_t seed;

    const fp_delay_group *groups;
    size_t group_count;
    bool shuffle; /* deal the groups' delays in a seeded order */

    double min_ms, max_ms;
    double mean_ms, stddev_ms;
    double scale_ms;
    double median_ms, sigma;
    double alpha;
    const double *samples_ms;
    size_t sample_count;

    bool has_cap;
    double cap_ms; /* bounds each delay, of any type */
} fp_delay_spec;

typedef struct fp_planned_group {
    int64_t clients;
    double delay_ms;
} fp_planned_group;

/* A percentile is the least delay that so many percent of the clients do not exceed. */
typedef struct fp_delay_summary {
    double min_ms, mean_ms, p50_ms, p95_ms, max_ms;
} fp_delay_summary;

typedef struct fp_delay_plan {
    double *delays_ms; /* one for each client */
    fp_planned_group
        *groups; /* one under FP_DELAY_NONE, and none when delays are drawn or listed */
    size_t group_count;
    fp_delay_summary summary;
} fp_delay_plan;

/*
 * Client i of n is in the first group whose cumulative fraction exceeds i/n by more than 1e-10.
 * A drawn delay is rounded to 0.001 ms, and depends only on the seed and the client's number.
 */
fp_status fp_plan_delays(fp_delay_plan *plan, const fp_delay_spec *spec, fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

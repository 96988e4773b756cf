/*
 * What a plan took the run to be. It is worked out once, from the typed members of a spec and from
 * a pilot, and each planner reads the same one. docs/workload.md has the rules. Memory is in bytes.
 */
#ifndef FEDPLAN_WORKLOAD_H
#define FEDPLAN_WORKLOAD_H

#include <fedplan/pool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum fp_row_scale {
    FP_ROWS_UNSAID, /* as FP_ROWS_EACH, with the warning population_changed */
    FP_ROWS_TOTAL,  /* the pilot's data set is divided among the clients */
    FP_ROWS_EACH,   /* each client has the mean size of the pilot's */
} fp_row_scale;

typedef enum fp_cohort_scale {
    FP_COHORT_UNSAID, /* as FP_COHORT_COUNT, but a phase that took everyone still does; it warns */
    FP_COHORT_FRACTION,
    FP_COHORT_COUNT,
} fp_cohort_scale;

/* What stays the same from a pilot to a run with another number of clients. */
typedef struct fp_scale {
    fp_row_scale rows;
    fp_cohort_scale cohort;
} fp_scale;

/* A client's amount of 0 is taken from a pilot, unless it was given so on purpose. */
typedef struct fp_given_memory {
    bool memory;
    bool gpu_memory;
    bool num_gpus;
} fp_given_memory;

typedef enum fp_source {
    FP_SOURCE_NONE, /* the value is not known, and is 0 */
    FP_SOURCE_TYPED,
    FP_SOURCE_PILOT,
    FP_SOURCE_SCALED, /* the pilot's or a typed one, changed to suit this run */
    FP_SOURCE_DEFAULT,
} fp_source;

typedef struct fp_workload_sources {
    fp_source clients, clients_per_round, evaluate_per_round, total_rows, model_bytes;
    fp_source client_memory, client_gpu_memory, driver_memory;
} fp_workload_sources;

typedef struct fp_workload {
    int64_t clients;
    int64_t clients_per_round; /* before over-selection; in async mode, the concurrency */
    int64_t evaluate_per_round;
    double total_rows; /* after balancing */
    double model_bytes;
    double client_memory, client_gpu_memory;
    double driver_memory; /* of the process that runs the ServerApp */
    fp_workload_sources sources;

    /* The rest follows from those. */
    int64_t started_per_round; /* after over-selection */
    int64_t most_at_once;      /* jobs, in any phase. No larger pool is faster. */
    fp_amounts client;         /* what a pool counts. It lacks a memory that no node lists. */
    int64_t driver_cohort;     /* the clients whose models the driver holds twice */
    double driver_base_memory; /* apart from the models, or 0 if nothing says */
    double object_store_memory;
    double ray_memory;      /* on each machine: Ray's processes and its object store */
    double overhead_memory; /* on the first machine: that, and the driver */
} fp_workload;

#ifdef __cplusplus
}
#endif

#endif

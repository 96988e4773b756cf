/* What to rent or ask for. docs/cluster-plan.md has the rules. */
#ifndef FEDPLAN_CHOICE_H
#define FEDPLAN_CHOICE_H

#include <fedplan/flower.h>
#include <fedplan/run.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_MAX_KINDS 2000
#define FP_MAX_CLUSTER_SIZES 200000 /* pairs of a kind and a count of machines for one run */
#define FP_MAX_REPLAYED_JOBS INT64_C(5000000000) /* over all the pools that one search replays */
#define FP_MAX_RUNS 1000000

/* Machines that are alike. */
typedef struct fp_machine_kind {
    fp_node node; /* one of them; its count is not read */
    double price_per_hour;
    int64_t max_count;        /* over all the runs that go side by side */
    int64_t min_per_run;      /* 0 is 1 */
    int64_t max_per_run;      /* 0 leaves that to max_count */
    double max_run_ms;        /* above 0, the most that run_ms.p95 may be, before any new starts */
    bool has_speed;           /* or else 1 */
    double speed;             /* divides a job's cost */
    int64_t max_side_by_side; /* of runs; 0 leaves that to max_count */
    /*
     * Above 0, a longer run is a chain of jobs that each work for job_ms at most. Each new job adds
     * restart_ms, the run's own start-up and the round that was cut off.
     */
    double job_ms;
    double restart_ms;
    double job_margin; /* the share of run_ms.p95 that jobs_per_run allows for on top */
} fp_machine_kind;

typedef struct fp_cluster_spec {
    const fp_machine_kind *kinds;
    size_t kind_count;
    /*
     * Its nodes are the kinds', and its workload is the run's. The search also sets ray_start,
     * since a script starts Ray, and ray_overhead.
     */
    fp_flower_spec flower;
    fp_run_spec run; /* its workers, pool, cores, speed and events are not read */
    int64_t runs;
    bool has_deadline;
    double deadline_ms;
    int64_t max_side_by_side; /* of runs, on any kind; 0 is no cap */
    bool unpriced; /* an hour of a kind costs its GPUs, or its CPUs for a client with no GPU */
} fp_cluster_spec;

typedef struct fp_cluster_choice {
    size_t kind; /* an index into the spec's */
    int64_t machines_per_run;
    int64_t side_by_side;
    fp_flower_plan settings;
    fp_spread run_ms;
    fp_spread total_ms;
    double price;
    int64_t jobs_per_run; /* 1 unless the kind has a job_ms */
} fp_cluster_choice;

typedef enum fp_rejection {
    FP_REJECTED_NO_SETTINGS, /* no client fits, or none safely */
    FP_REJECTED_TOO_LONG,    /* for its max_run_ms */
    FP_REJECTED_TOO_FEW,     /* max_count is under min_per_run */
    FP_REJECTED_BEATEN,      /* in both price and time */
} fp_rejection;

typedef struct fp_rejected_kind {
    size_t kind;
    fp_rejection why;
    const char *reason;
    double shortest_ms; /* if it is too long: its least run_ms.p95 */
} fp_rejected_kind;

typedef struct fp_cluster_plan {
    /* The cheapest whose total_ms.p95 meets the deadline, and of those the fewest machines. */
    fp_cluster_choice best;
    /* `best`, and those that no other beats in price and total_ms.p95, from the cheapest up. */
    fp_cluster_choice *choices;
    size_t choice_count;
    fp_rejected_kind *rejected; /* the kinds that are in no choice */
    size_t rejected_count;
    int64_t pools_replayed;
    const fp_workload *workload; /* each choice keeps its overhead_memory free */
    bool uses_gpus;
} fp_cluster_plan;

/*
 * Gives what trying each choice with fp_plan_run and ray_overhead would. Errors point into
 * "/machines" for the kinds, "/run", "/client" and "/reserve". It fails with FP_NO_SAFE_SETTINGS if
 * no kind holds a client, and with FP_DEADLINE_UNREACHABLE if no choice meets the deadline, or its
 * kind's max_run_ms; the message then says how far off the nearest is, and `rejected` is filled in.
 */
fp_status fp_plan_cluster(fp_cluster_plan *plan, const fp_cluster_spec *spec, fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

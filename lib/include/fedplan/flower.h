/* The settings that make Flower's simulation fill a cluster without overloading it. */
#ifndef FEDPLAN_FLOWER_H
#define FEDPLAN_FLOWER_H

#include <fedplan/trace.h>
#include <fedplan/workload.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_MAX_NODE_SHAPES 1000 /* different pairs of a CPU count and a GPU count */

typedef enum fp_ray_start {
    FP_RAY_STARTED_BY_FLOWER, /* on a single machine. A cluster of several is always running. */
    FP_RAY_RUNNING, /* so it counts the CPUs that are listed, and init-args crash the run */
    FP_RAY_STARTED_BY_SCRIPT, /* which passes the plan's ray_cpus to `ray start --num-cpus` */
} fp_ray_start;

typedef struct fp_flower_spec {
    fp_pool_spec pool; /* its client holds the least that one needs */
    int64_t clients;   /* the population, or 0 for the pilot's */
    /* Of the machine that runs the ServerApp. 0 is the fewest of any node that lists some. */
    int64_t driver_cpus;
    bool uncapped; /* the app lifts Flower's cap on the clients that run at once */
    fp_ray_start ray_start;
    /* The driver's memory is counted if either model_bytes or driver_base_memory is above 0. */
    double model_bytes;
    int64_t clients_per_round; /* 0 is the pilot's, or the whole population */
    double driver_base_memory; /* apart from the models. At least 200 MB is counted. */
    /*
     * Optional. It fills in what is left at 0, the client's memory too. One with only its `peaks`
     * will do, so a trace that is too short for fp_fit_pilot can be used.
     */
    const struct fp_pilot *pilot;
    fp_scale scale;
    fp_given_memory given;
    bool has_evaluate_per_round; /* or else the pilot's, or none */
    int64_t evaluate_per_round;
    /* Keeps room for Ray and its store on each machine, and for the driver on the first. */
    bool ray_overhead;
} fp_flower_spec;

typedef struct fp_flower_plan {
    int64_t pool_size;
    int64_t num_cpus;
    double num_gpus;       /* in steps of 0.0001 */
    int64_t init_num_cpus; /* 0 when the line has no init-args */
    int64_t capacity;      /* what fp_plan_pool gives, which two numbers cannot always reach */
    const char *federation_config;
    int64_t at_once;         /* the clients that run at the same time: pool_size, within the cap */
    int64_t concurrency_cap; /* min(32, driver_cpus + 4), or 0 if the spec is uncapped */
    int64_t driver_cpus;
    int64_t ray_cpus;        /* that Ray must count on each machine, or 0 if the machines differ */
    double shared_cpus;      /* those of the machines that get actors, less the reserve */
    int64_t clients_per_gpu; /* the most that run at once on any one GPU, or 0 if they use none */
    double driver_memory;    /* 0 if it is not counted. A single machine keeps it free. */
    /* For each of the spec's nodes. `clients` is the most actors that Ray puts on one machine. */
    fp_node_plan *nodes;
    const fp_workload *workload;
} fp_flower_plan;

/*
 * With these settings Flower creates exactly pool_size actors, Ray can place them all, and nothing
 * runs out however Ray packs them. No other settings do so for a larger pool. Fails with
 * FP_NO_SAFE_SETTINGS if there are none. docs/warnings.md lists its warnings and notes.
 *
 * A script gets the same pool_size and at_once as Flower would by starting Ray itself.
 */
fp_status fp_plan_flower(fp_flower_plan *plan, const fp_flower_spec *spec, fp_context *context);

#define FP_PILOT_HEADROOM_PERCENT 20
#define FP_CUDA_CONTEXT_BYTES 536870912 /* which a pilot's gpu_memory leaves out */

/*
 * Fills in what the spec leaves at 0 from a pilot's peaks: the population, the cohort, the model's
 * size, and with headroom the memory of a client and of the driver. Warns of memory_not_counted
 * where the pilot or the nodes do not say enough for that. A spec's own `pilot` does the same
 * within fp_plan_flower, and the plan then says which values came from it.
 */
fp_status fp_apply_pilot_to_flower(fp_flower_spec *spec, const fp_trace_peaks *pilot,
                                   fp_given_memory given, fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

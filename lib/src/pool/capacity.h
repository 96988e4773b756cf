/*
 * What one machine holds. A demand is a client's request as the scheduler counts it: a list of
 * needs, one for each resource, each with what the reserve takes from a node. A machine holds the
 * fewest clients that any need allows. All of this is for a spec that has been checked.
 */
#ifndef FEDPLAN_CAPACITY_H
#define FEDPLAN_CAPACITY_H

#include "pool_check.h"
#include "units.h"
#include "wording.h"

/* Places in fp_demand.needs, in the order that breaks a tie for the limiting resource. */
enum {
    FP_NEED_CPUS,
    FP_NEED_GPUS,
    FP_NEED_MEMORY,
    FP_NEED_GPU_MEMORY,
    FP_NEED_CUSTOM
};

typedef struct fp_need {
    const char *name;
    double amount; /* as the client gives it */
    fp_wide units; /* 0 sets no limit */
    fp_wide reserved_units;
    bool on_devices; /* a fraction must fit on one device */
} fp_need;

typedef struct fp_demand {
    fp_scheduler scheduler;
    size_t need_count;
    fp_need needs[FP_NEED_CUSTOM + FP_MAX_CLIENT_RESOURCES];
} fp_demand;

void fp_demand_of(fp_demand *demand, const fp_pool_spec *spec);

/* Of the custom resources, those that Ray hands out device by device. */
bool fp_is_device(const char *resource);

/* 0 if it is not listed. */
double fp_amount_named(const fp_resources *resources, const char *name);

/* Why the node takes no clients of any size, or NULL. */
const char *fp_why_out(const fp_node *node);

static inline bool fp_takes_clients(const fp_node *node)
{
    return node->count > 0 && !fp_why_out(node);
}

/* After the reserve. For GPU memory, use fp_gpu_free_units. */
fp_wide fp_free_units(const fp_demand *demand, const fp_node *node, size_t need);
fp_wide fp_gpu_free_units(const fp_demand *demand, double gpu_memory);

/* The node's GPUs that are not reserved: `run_count` runs of `run_length` GPUs that are alike. */
typedef struct fp_gpu_runs {
    const double *memory; /* for each run */
    size_t run_count;
    int64_t run_length;
} fp_gpu_runs;

fp_gpu_runs fp_gpu_runs_of(const fp_demand *demand, const fp_node *node);

/* The clients that may use one GPU together, by their fraction and their GPU memory. */
int64_t fp_gpu_holds(const fp_demand *demand, double gpu_memory);

/* The clients that one need allows. That for GPU memory weighs the GPU fraction too. */
int64_t fp_node_holds(const fp_demand *demand, const fp_node *node, size_t need);

#endif

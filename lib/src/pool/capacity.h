/* What one machine holds, resource by resource, in the scheduler's own arithmetic. */
#ifndef FEDPLAN_CAPACITY_H
#define FEDPLAN_CAPACITY_H

#include "base/numbers.h"

#include <fedplan/decimal.h>
#include <fedplan/limits.h>
#include <fedplan/pool.h>

/* Ray counts each resource in ten-thousandths. */
#define FP_UNITS 10000

/* Counts of clients stop here, which also stands for no limit. */
#define FP_MANY (FP_MAX_INTEGER + 1)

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

fp_status fp_check_pool_spec(const fp_pool_spec *spec, fp_context *context);
fp_status fp_check_amount(fp_context *context, const char *member, double amount);
fp_status fp_check_resources(const fp_resources *resources, size_t limit, fp_context *context);

/* The rest is for a spec that has been checked. */

void fp_demand_of(fp_demand *demand, const fp_pool_spec *spec);

/* Of the custom resources, those that Ray hands out device by device. */
bool fp_is_device(const char *resource);

/* 0 if it is not listed. */
double fp_amount_named(const fp_resources *resources, const char *name);

fp_wide fp_ray_request_units(double amount);

/* The decimal as typed, rounded up to thousandths. */
fp_wide fp_millis_up(double amount);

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

/* How an amount of that need reads in a message, such as "3.5Gi". */
fp_number_text fp_show_need(size_t need, double amount);

/* "gpu-1", in quotes, or the node's index. */
fp_path fp_node_label(const fp_pool_spec *spec, size_t index);

/* The error for a spec whose pool is 0. */
fp_status fp_refuse_empty_pool(const fp_pool_spec *spec, const fp_demand *demand,
                               fp_context *context);

fp_status fp_warn_of_pool(const fp_pool_plan *plan, const fp_pool_spec *spec,
                          const fp_demand *demand, fp_context *context);

static inline int64_t fp_at_most_many(fp_wide count)
{
    return count < FP_MANY ? (int64_t)count : FP_MANY;
}

/* Slivers add up to a request that no one GPU can take, and Ray keeps choosing the node for it. */
static inline bool fp_slivers_mislead_ray(int64_t gpus, int64_t request_units)
{
    return request_units > 0 && request_units < FP_UNITS &&
           (fp_wide)gpus * (FP_UNITS % request_units) >= request_units;
}

/* Flower 1.28 carries the fraction as a 32-bit float. */
static inline double fp_as_flower_reads(double num_gpus)
{
    return (double)(float)num_gpus;
}

#endif

/*
 * What one machine holds. A demand is a client's request as the scheduler counts it: a list of
 * needs, one for each resource, each with what the reserve takes from a node. A machine holds the
 * fewest clients that any need allows. All of this is for a spec that has been checked.
 */
#ifndef FEDPLAN_CAPACITY_H
#define FEDPLAN_CAPACITY_H

#include "units.h"

#include <fedplan/decimal.h>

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
    int64_t reserved_millionths; /* of what a node lists, on top of reserved_units */
    bool on_devices;             /* a fraction must fit on one device */
} fp_need;

typedef struct fp_demand {
    fp_scheduler scheduler;
    const fp_gpu_reserve *gpu_reserves; /* one for each GPU of a node, or NULL */
    size_t gpu_reserve_count;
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

/* The node's first GPU whose card says why its memory is unknown, or NULL. */
const fp_gpu_card *fp_unknown_card(const fp_node *node);

/* The node's memory, and that of one GPU. With unified memory, each stands in for the other. */
double fp_memory_of(const fp_node *node);
double fp_gpu_memory_of(const fp_node *node, size_t gpu);

/* Whether the memory of each of its GPUs is known. */
bool fp_knows_gpu_memory(const fp_node *node);

static inline bool fp_takes_clients(const fp_node *node)
{
    return node->count > 0 && !fp_why_out(node);
}

static inline bool fp_is_reserved(const fp_need *need)
{
    return need->reserved_units > 0 || need->reserved_millionths > 0;
}

static inline bool fp_client_uses_gpus(const fp_amounts *client)
{
    return client->num_gpus > 0 || client->gpu_memory > 0;
}

/* Kubernetes shares no GPU by its memory, so a client that needs some takes a whole one. */
static inline double fp_gpus_asked(const fp_pool_spec *spec)
{
    const fp_amounts *client = &spec->client;
    const bool takes_whole_gpu = spec->scheduler == FP_SCHEDULER_KUBERNETES &&
                                 client->gpu_memory > 0 && client->num_gpus == 0;
    return takes_whole_gpu ? 1 : client->num_gpus;
}

/* fp_client_uses_gpus, for code that has only the demand. */
static inline bool fp_uses_gpus(const fp_demand *demand)
{
    return demand->needs[FP_NEED_GPUS].units > 0 || demand->needs[FP_NEED_GPU_MEMORY].units > 0;
}

/* What one client takes of a need on this node. Unified memory holds its GPU memory too. */
fp_wide fp_request_units(const fp_demand *demand, const fp_node *node, size_t need);

/* After the reserve. For GPU memory, use fp_gpu_free_units. */
fp_wide fp_free_units(const fp_demand *demand, const fp_node *node, size_t need);

/*
 * The node's GPUs that are not reserved, as `run_count` runs of `run_length` GPUs that are alike.
 * So a node of a million equal GPUs is one run, and GPUs that may differ are a run each.
 */
typedef struct fp_gpu_runs {
    const fp_demand *demand;
    const fp_node *node;
    size_t first_gpu; /* the place of the first run among all of the node's GPUs */
    size_t run_count;
    int64_t run_length;
} fp_gpu_runs;

fp_gpu_runs fp_gpu_runs_of(const fp_demand *demand, const fp_node *node);

/* These are about one GPU of a run. */
fp_gpu_card fp_gpu_card_of(const fp_gpu_runs *gpus, size_t run);
fp_wide fp_gpu_free_units(const fp_gpu_runs *gpus, size_t run);
/* The clients that it can serve together, by its memory and its compute mode. */
int64_t fp_gpu_serves(const fp_gpu_runs *gpus, size_t run);
/* The same, or fewer if their fractions of it do not fit. */
int64_t fp_gpu_holds(const fp_gpu_runs *gpus, size_t run);

/* The clients that the scheduler puts on one GPU by their fraction alone. */
static inline int64_t fp_fractions_per_gpu(fp_wide request_units)
{
    return request_units ? FP_UNITS / (int64_t)FP_MIN(request_units, FP_UNITS) : FP_MANY;
}

/* The clients that one need allows. That for GPU memory weighs the GPU fraction too. */
int64_t fp_node_holds(const fp_demand *demand, const fp_node *node, size_t need);

/* The clients that all needs allow, apart from GPUs and their memory. */
int64_t fp_node_holds_apart_from_gpus(const fp_demand *demand, const fp_node *node);

#endif

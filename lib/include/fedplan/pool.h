/* How many virtual clients a cluster can run at once. Memory is in bytes throughout. */
#ifndef FEDPLAN_POOL_H
#define FEDPLAN_POOL_H

#include <fedplan/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fp_resource {
    const char *name;
    double amount;
} fp_resource;

typedef struct fp_resources {
    const fp_resource *items;
    size_t count;
} fp_resources;

/* What a client asks for, what is kept back on each node, or what is left over on one. */
typedef struct fp_amounts {
    double num_cpus;
    double num_gpus;
    double memory;
    double gpu_memory;
    fp_resources resources; /* custom ones */
} fp_amounts;

typedef struct fp_gpu_memory {
    double each;
    const double *list; /* if not NULL, stands in for `each`, with an entry for each GPU */
    size_t count;
} fp_gpu_memory;

typedef enum fp_compute_mode {
    FP_COMPUTE_SHARED,
    FP_COMPUTE_EXCLUSIVE,  /* one process at a time */
    FP_COMPUTE_PROHIBITED, /* none */
} fp_compute_mode;

/* What nvidia-smi or the like says of one GPU, apart from its memory. */
typedef struct fp_gpu_card {
    int64_t number; /* in CUDA_VISIBLE_DEVICES */
    fp_compute_mode mode;
    const char *why_unknown; /* why its memory is listed as 0, or NULL if that is its memory */
    const char *mig_type;    /* such as "1g.10gb" if it is a slice of a card, or NULL */
} fp_gpu_card;

/* `count` machines that are alike. What a node does not list, it has none of. */
typedef struct fp_node {
    const char *name; /* optional */
    int64_t count;
    double num_cpus;
    double num_gpus;
    double memory;
    fp_gpu_memory gpu_memory;
    fp_resources resources;
    const char *excluded; /* why the node is out, or NULL */
    /* Above 0, the most clients on one machine, by a rule that is no resource. */
    int64_t max_clients;
    const char *capped_by;        /* that rule, for the plan's limited_by */
    const fp_gpu_card *gpu_cards; /* optional: one for each entry of gpu_memory.list */
    /* The CPUs that Ray would count on the machine, where that is more than num_cpus, or 0. */
    double host_cpus;
    /*
     * Its CPUs and GPUs draw on one memory, so a client's memory and gpu_memory both count against
     * `memory`. Either of `memory` and `gpu_memory` then stands in for the other, if that is 0.
     */
    bool unified_memory;
} fp_node;

typedef enum fp_scheduler {
    FP_SCHEDULER_RAY,        /* cuts amounts to ten-thousandths, and shares devices */
    FP_SCHEDULER_KUBERNETES, /* rounds CPUs up to thousandths, and the rest to whole numbers */
} fp_scheduler;

/* What is kept back on one GPU of each node: the sum of the two. */
typedef struct fp_gpu_reserve {
    double bytes;
    double percent; /* of its memory */
} fp_gpu_reserve;

typedef struct fp_pool_spec {
    const fp_node *nodes;
    size_t node_count;
    fp_amounts client;  /* 0 sets no limit. gpu_memory is needed on each GPU that it uses. */
    fp_amounts reserve; /* gpu_memory comes off each GPU. Reserved GPUs are the first ones. */
    fp_scheduler scheduler;
    const char *capped_by; /* optional: a rule on the total, which the nodes' max_clients keep */
    const char *why_empty; /* optional: the error about the client, should the pool be 0 */
    /* From 0 to 100, of what each node lists. It adds to `reserve`, and rounds up. */
    fp_amounts reserve_percent;
    /* Optional, and adds to both. Each node with GPUs must then have gpu_reserve_count of them. */
    const fp_gpu_reserve *gpu_reserves;
    size_t gpu_reserve_count;
} fp_pool_spec;

#define FP_MAX_LISTED_GPUS 32

/* For one machine of a node. */
typedef struct fp_node_plan {
    int64_t clients;
    const char *limited_by; /* a member of fp_amounts or a custom resource; NULL when it is out */
    const char *excluded;
    /* After the reserve. gpu_memory is the sum over GPUs, and the resources are the client's. */
    fp_amounts idle;
    /*
     * For each GPU that is not reserved: the clients that it has room for, and those that it gets
     * if the GPUs fill in order. Empty if the client uses no GPU, or past FP_MAX_LISTED_GPUS.
     */
    int64_t *gpu_places;
    int64_t *gpu_clients;
    size_t gpu_count;
} fp_node_plan;

typedef struct fp_pool_plan {
    int64_t pool_size;
    fp_node_plan *nodes;     /* one for each of the spec's */
    double shared_cpus;      /* those of the machines that get clients, less the reserve */
    int64_t clients_per_gpu; /* the most on any one GPU, or 0 if the client uses none */
} fp_pool_plan;

/*
 * Counts node by node and device by device, as the scheduler does. A pool of 0 is FP_POOL_EMPTY,
 * and the error gives the smallest change that would help. Warns of gpu_memory_unknown and
 * memory_not_counted, and under Ray of flower_overcounts, flower_undercounts, gpu_fragmentation
 * and gpu_memory_overcommitted.
 */
fp_status fp_plan_pool(fp_pool_plan *plan, const fp_pool_spec *spec, fp_context *context);

/* The amounts in a spec that a person typed, as against those that a tool listed. */
typedef struct fp_typed_amounts {
    bool client;
    bool node_memory;
    bool node_gpu_memory;
} fp_typed_amounts;

/*
 * Looks for a unit that was left off: a typed memory or gpu_memory under 1 MiB, beside another of
 * its kind that is 64 MiB or more. That is FP_AMBIGUOUS_UNIT, and the error offers the likely
 * reading. The reserve counts as typed. The planners do not call this, and take bytes as bytes.
 */
fp_status fp_check_pool_units(const fp_pool_spec *spec, fp_typed_amounts typed,
                              fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

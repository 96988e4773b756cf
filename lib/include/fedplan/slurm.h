/*
 * What Slurm grants a job, and what a job should ask it for. CPUs are threads, as Slurm counts
 * them, and memory is in bytes. docs/cluster-plan.md has the rules.
 */
#ifndef FEDPLAN_SLURM_H
#define FEDPLAN_SLURM_H

#include <fedplan/choice.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_SLURM_START_MS 300000.0 /* added to each time limit, for Ray and Flower to start */
#define FP_SLURM_SIGNAL_MS 60000.0 /* before its time limit, a job of a chain is told to requeue */

typedef struct fp_slurm_gpus {
    const char *type; /* as in gpu:a100:4, or NULL */
    int64_t count;
} fp_slurm_gpus;

/* What Slurm knows of a node beyond its fp_node. */
typedef struct fp_slurm_layout {
    int64_t threads_per_core;
    const fp_slurm_gpus *gpus; /* by type, in the order of the node's GPUs */
    size_t gpu_type_count;
} fp_slurm_layout;

/* A limit of 0 is no limit. */
typedef struct fp_slurm_partition {
    const char *name;
    double max_time_ms;
    int64_t min_nodes;
    int64_t max_nodes;
    int64_t max_cpus_per_node;
    double max_memory_per_node;
    double max_memory_per_cpu;
    bool exclusive;        /* a job gets whole nodes, whatever it asks for */
    const char *closed;    /* why it takes no job, or NULL */
    const uint32_t *nodes; /* indices into the spec's, with those that are out */
    size_t node_count;
} fp_slurm_partition;

/* Lowers a node's CPUs and memory to what one job may have of them in the partition. */
void fp_slurm_limit_node(fp_node *node, const fp_slurm_partition *partition);

typedef struct fp_slurm_spec {
    /* Its kinds are not read. The nodes are those of flower.pool, each of them one machine. */
    fp_cluster_spec search;
    const fp_slurm_layout *layouts;       /* one for each node */
    const fp_slurm_partition *partitions; /* of two that are as good, the earlier is chosen */
    size_t partition_count;
    double time_margin; /* the share of run_ms.p95 that a job's time limit adds to it */
    /* Both are by GPU type, or else by partition. A price is for a GPU-hour, or a CPU-hour. */
    fp_resources prices; /* if there are none, each is 1 */
    fp_resources speeds;
} fp_slurm_spec;

/* What a job asks for on each of its nodes. */
typedef struct fp_slurm_offer {
    const fp_slurm_partition *partition;
    const char *machine;  /* its GPU type, or else "gpu" or "cpu" */
    const char *gpu_type; /* or NULL */
    double gpu_memory;    /* of each GPU, or 0 if the client needs none */
    int64_t cpus;
    int64_t gpus;
    double memory; /* whole MiB; 0 where Slurm does not count memory */
    double object_store_memory;
} fp_slurm_offer;

typedef struct fp_slurm_rejection {
    const fp_slurm_partition *partition;
    const char *machine;
    const char *reason;
} fp_slurm_rejection;

typedef struct fp_slurm_plan {
    fp_cluster_plan search;       /* the `kind` of a choice is an index into the next two */
    const fp_machine_kind *kinds; /* the share of each offer that the clients get */
    const fp_slurm_offer *offers;
    bool uses_gpus;
    fp_slurm_rejection *rejected; /* one for each partition and machine that is in no choice */
    size_t rejected_count;
    /* Nodes that could be granted for the best choice, but whose GPUs are not those planned for. */
    const char **avoided_nodes;
    size_t avoided_count;
    /* With `resume`: how often a job of the best choice may requeue itself, with some to spare. */
    int64_t max_requeues;
} fp_slurm_plan;

/*
 * fp_plan_cluster over parts of nodes and whole nodes, within each partition's limits. Its errors
 * point at "/slurm" where that points at "/machines". It also warns of memory_not_counted.
 */
fp_status fp_plan_slurm(fp_slurm_plan *plan, const fp_slurm_spec *spec, fp_context *context);

/* The time limit to ask for, in whole minutes. */
double fp_slurm_time_limit_ms(double run_p95_ms, double time_margin);

#ifdef __cplusplus
}
#endif

#endif

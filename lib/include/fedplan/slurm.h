/*
 * What Slurm grants a job, and what a job should ask it for. CPUs are threads, as Slurm counts
 * them, and memory is in bytes. docs/slurm-jobs.md has the rules.
 */
#ifndef FEDPLAN_SLURM_H
#define FEDPLAN_SLURM_H

#include <fedplan/choice.h>
#include <fedplan/slurm_limits.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_SLURM_START_MS 300000.0 /* added to each time limit, for Ray and Flower to start */
#define FP_SLURM_SIGNAL_MS                                                \
    60000.0 /* before its time limit, a job of a chain is told to requeue \
             */

typedef struct fp_slurm_gpus {
    const char *type; /* as in gpu:a100:4, or NULL */
    int64_t count;
    int64_t in_use; /* by other jobs, as far as is known */
} fp_slurm_gpus;

/* What Slurm knows of a node beyond its fp_node. */
typedef struct fp_slurm_layout {
    int64_t threads_per_core;
    const fp_slurm_gpus *gpus; /* by type, in the order of the node's GPUs */
    size_t gpu_type_count;
    int64_t cpus_in_use; /* by other jobs */
    double memory_in_use;
    const char *gpu_shares; /* "shard" or "mps", if the node also offers parts of its GPUs so */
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
    const char *qos; /* whose limits hold for each job in it, or NULL */
    /* Names with commas between them, or NULL where the partition has no such list. */
    const char *allowed_qos, *denied_qos;
    const char *allowed_accounts, *denied_accounts;
    bool is_named;            /* the user asked for it, and so is taken to be allowed in */
    bool has_billing_weights; /* or else the TRES "billing" is a job's CPUs */
    fp_slurm_preemption preemption;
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
    fp_slurm_accounting accounting;
    double max_time_ms; /* above 0, the user's own cap on one job's time limit */
    bool resume;        /* a run that is longer than a job may be is a chain of jobs */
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
    const char *account, *qos; /* NULL where they are neither known nor named */
    double max_time_ms;        /* the longest time limit that it may have, or 0 for any */
    int64_t max_submitted;     /* of such jobs at once, or 0 for any number */
} fp_slurm_offer;

typedef struct fp_slurm_rejection {
    const fp_slurm_partition *partition;
    const char *machine;
    const char *reason;
    const char *account, *qos; /* NULL unless the reason is theirs alone */
} fp_slurm_rejection;

typedef struct fp_slurm_plan {
    fp_cluster_plan search;       /* the `kind` of a choice is an index into the next two */
    const fp_machine_kind *kinds; /* the share of each offer that the clients get */
    const fp_slurm_offer *offers;
    bool uses_gpus;
    /* One for each partition, machine, account and QOS that is in no choice. */
    fp_slurm_rejection *rejected;
    size_t rejected_count;
    /*
     * Nodes that could be granted for the best choice, but whose GPUs are not those planned for, or
     * that would cost more or pass a limit.
     */
    const char **avoided_nodes;
    size_t avoided_count;
    /* The tasks of one job array of the best choice. A larger sweep is submitted in parts. */
    int64_t array_tasks;
    const char *array_limit; /* the limit that makes it so, in words, or NULL */
} fp_slurm_plan;

/*
 * fp_plan_cluster over parts of nodes and whole nodes, within the limits of each partition, account
 * and QOS that the user may use. Its errors point at "/slurm" where that points at "/machines".
 */
fp_status fp_plan_slurm(fp_slurm_plan *plan, const fp_slurm_spec *spec, fp_context *context);

/* The time limit to ask for, in whole minutes. */
double fp_slurm_time_limit_ms(double run_p95_ms, double time_margin);

/* The same for a choice. Each job of a chain asks for as long as it may. */
static inline double fp_slurm_job_time_ms(const fp_slurm_offer *offer,
                                          const fp_cluster_choice *choice, double time_margin)
{
    const double needed_ms = fp_slurm_time_limit_ms(choice->run_ms.p95, time_margin);
    return offer->max_time_ms > 0 && offer->max_time_ms < needed_ms ? offer->max_time_ms
                                                                    : needed_ms;
}

#ifdef __cplusplus
}
#endif

#endif

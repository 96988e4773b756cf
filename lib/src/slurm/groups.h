/* A partition's nodes, in groups that one sbatch request can tell apart. */
#ifndef FEDPLAN_SLURM_GROUPS_H
#define FEDPLAN_SLURM_GROUPS_H

#include "access/bounds.h"
#include "pool/capacity.h"

/* Nodes that are alike, within the partition's limits. Only GPUs of the one type count. */
typedef struct fp_slurm_shape {
    const char *gpu_type;
    double gpu_memory;
    bool has_slices; /* its GPUs are slices of MIG */
    bool unified_memory;
    int64_t gpus;
    int64_t all_gpus; /* of any type, where a job gets whole nodes; or else 0 */
    int64_t cpus;
    double memory;
    int64_t threads_per_core;
    int64_t nodes;
} fp_slurm_shape;

/*
 * Shapes with the same GPUs, under one account and QOS. For a client with no GPU, that is all the
 * shapes of the partition.
 */
typedef struct fp_slurm_group {
    const fp_slurm_partition *partition;
    const fp_slurm_access *access; /* NULL if the group is unfit under any */
    fp_slurm_bounds bounds;
    const char *machine;
    const fp_slurm_shape *shapes;
    size_t shape_count;
    const char *unfit;      /* why it makes no offer, or NULL */
    bool is_barred;         /* it has nodes of the right kind, but the user may not use them */
    const char *size_limit; /* what keeps its jobs smaller than its nodes would allow, or NULL */
    size_t first_offer, offer_count;
    struct fp_slurm_group *next;
} fp_slurm_group;

static inline bool fp_slurm_uses_gpus(const fp_slurm_spec *spec)
{
    return fp_client_uses_gpus(&spec->search.flower.pool.client);
}

/*
 * A list with at least one group for each partition, in the accesses' order. Groups with the same
 * shapes follow each other.
 */
fp_status fp_group_slurm_nodes(fp_slurm_group **first, const fp_slurm_access *accesses,
                               const fp_slurm_spec *spec, fp_context *context);

/* One node as a shape. `type` is an index into its GPU types, for a client that uses GPUs. */
fp_slurm_shape fp_slurm_shape_of(const fp_slurm_spec *spec, const fp_slurm_partition *partition,
                                 size_t node_index, size_t type);

/* NULL is the type of GPUs that have none. */
int fp_compare_gpu_types(const char *a, const char *b);

#endif

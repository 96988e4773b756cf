/* A partition's nodes, in groups that one sbatch request can tell apart. */
#ifndef FEDPLAN_SLURM_GROUPS_H
#define FEDPLAN_SLURM_GROUPS_H

#include <fedplan/slurm.h>

/* Nodes that are alike, within the partition's limits. Only GPUs of the one type count. */
typedef struct fp_slurm_shape {
    const char *gpu_type;
    double gpu_memory;
    int64_t gpus;
    int64_t cpus;
    double memory;
    int64_t threads_per_core;
    int64_t nodes;
} fp_slurm_shape;

/* Shapes with the same GPU type and memory. For a client with no GPU, that is all of them. */
typedef struct fp_slurm_group {
    const fp_slurm_partition *partition;
    const char *machine;
    const fp_slurm_shape *shapes;
    size_t shape_count;
    const char *unfit; /* why it makes no offer, or NULL */
    size_t first_offer, offer_count;
    struct fp_slurm_group *next;
} fp_slurm_group;

static inline bool fp_slurm_uses_gpus(const fp_slurm_spec *spec)
{
    const fp_amounts *client = &spec->search.flower.pool.client;
    return client->num_gpus > 0 || client->gpu_memory > 0;
}

/* A list with at least one group for each partition, in the spec's order. */
fp_status fp_group_slurm_nodes(fp_slurm_group **first, const fp_slurm_spec *spec,
                               fp_context *context);

fp_status fp_find_avoided_nodes(fp_slurm_plan *plan, const fp_slurm_spec *spec,
                                fp_context *context);

#endif

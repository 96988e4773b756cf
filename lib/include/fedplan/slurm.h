/* What Slurm grants a job. CPUs are threads, as Slurm counts them, and memory is in bytes. */
#ifndef FEDPLAN_SLURM_H
#define FEDPLAN_SLURM_H

#include <fedplan/pool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fp_slurm_gpus {
    const char *type; /* as in gpu:a100:4, or NULL */
    int64_t count;
} fp_slurm_gpus;

/* A limit of 0 is no limit. */
typedef struct fp_slurm_partition {
    const char *name;
    double max_time_ms;
    int64_t min_nodes;
    int64_t max_nodes;
    int64_t max_cpus_per_node;
    double max_memory_per_node;
    double max_memory_per_cpu;
    bool exclusive; /* a job gets whole nodes, whatever it asks for */
} fp_slurm_partition;

/* Lowers a node's CPUs and memory to what one job may have of them in the partition. */
void fp_slurm_limit_node(fp_node *node, const fp_slurm_partition *partition);

#ifdef __cplusplus
}
#endif

#endif

/* What a job must ask for on one node, to hold some number of clients there. */
#ifndef FEDPLAN_SLURM_SIZES_H
#define FEDPLAN_SLURM_SIZES_H

#include "groups.h"

typedef struct fp_slurm_sizer {
    const fp_slurm_group *group;
    const fp_pool_spec *pool; /* for its client and its reserve */
    int64_t client_cpus;      /* whole ones, as Flower takes them */
    /* GPUs are asked for in steps: one GPU, or as many as one client takes. */
    int64_t step_gpus, step_clients;
    double object_store_memory;
    double ray_memory; /* its processes and its object store */
    double driver_memory;
    /* For a client that gives no memory: what the group's nodes have for each CPU and GPU. */
    double memory_per_cpu, memory_per_gpu;
    bool counts_memory; /* false if Slurm knows the memory of none of the nodes */
} fp_slurm_sizer;

/* For a group that has nodes, and a spec whose population and cohort are filled in. */
fp_slurm_sizer fp_slurm_sizer_of(const fp_slurm_group *group, const fp_flower_spec *flower);

/* The most clients on one such node, up to `most`. */
int64_t fp_slurm_shape_holds(const fp_slurm_sizer *sizer, const fp_slurm_shape *shape,
                             int64_t most);

/* It may be more than any node of the group has. */
fp_slurm_offer fp_slurm_offer_for(const fp_slurm_sizer *sizer, int64_t clients);

/* How many such jobs one node runs together. */
int64_t fp_slurm_jobs_on(const fp_slurm_shape *shape, const fp_slurm_offer *offer);

/* What is left of a grant for the clients and the driver, after the reserve and Ray's own. */
double fp_slurm_free_memory(const fp_slurm_sizer *sizer, double memory);

/* The search does not keep these reserves, since each offer asks for them on top. */
static inline fp_pool_spec fp_without_slurm_reserve(fp_pool_spec pool)
{
    pool.reserve.num_cpus = pool.reserve_percent.num_cpus = 0;
    pool.reserve.memory = pool.reserve_percent.memory = 0;
    return pool;
}

/* For a group whose nodes hold no client. */
fp_status fp_explain_no_fit(const char **reason, const fp_slurm_sizer *sizer, fp_context *context);

#endif

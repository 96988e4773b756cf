/* What a job must ask for on one node, to hold some number of clients there. */
#ifndef FEDPLAN_SLURM_SIZES_H
#define FEDPLAN_SLURM_SIZES_H

#include "groups.h"

#include <fedplan/workload.h>

typedef struct fp_slurm_sizer {
    const fp_slurm_group *group;
    const fp_workload *workload;
    const fp_pool_spec *pool; /* for its client and its reserve */
    int64_t client_cpus;      /* whole ones, as Flower takes them */
    /* GPUs are asked for in steps: one GPU, or as many as one client takes. */
    int64_t step_gpus, step_clients;
    double client_memory; /* with its GPU memory, where that is the same memory */
    int64_t span;         /* the job's nodes, which share each limit on a whole job */
    /* For a client that gives no memory: what the group's nodes have for each CPU and GPU. */
    double memory_per_cpu, memory_per_gpu;
    bool counts_memory; /* false if Slurm knows the memory of none of the nodes */
} fp_slurm_sizer;

/* For a group that has nodes. Its span is 1. */
fp_slurm_sizer fp_slurm_sizer_of(const fp_slurm_group *group, const fp_pool_spec *pool,
                                 const fp_workload *workload);

/* The most clients on one such node, up to `most`. */
int64_t fp_slurm_shape_holds(const fp_slurm_sizer *sizer, const fp_slurm_shape *shape,
                             int64_t most);

/* The least that holds them. It may be more than any node has, and is not in whole cores. */
fp_slurm_offer fp_slurm_offer_for(const fp_slurm_sizer *sizer, int64_t clients);

/* Whether such a node is large enough, whatever the limits say. */
bool fp_slurm_has_room(const fp_slurm_shape *shape, const fp_slurm_offer *offer);

/* Slurm grants whole cores, and in some partitions whole nodes, and counts those against limits. */
fp_slurm_grant fp_slurm_grant_on(const fp_slurm_shape *shape, const fp_slurm_offer *offer);

/* The source of a limit that the offer would pass on such a node, or NULL. */
const char *fp_slurm_limit_passed(const fp_slurm_sizer *sizer, const fp_slurm_shape *shape,
                                  const fp_slurm_offer *offer);

/* The source of the limit that keeps one more client than `clients` off such a node, or NULL. */
const char *fp_slurm_limit_after(const fp_slurm_sizer *sizer, const fp_slurm_shape *shape,
                                 int64_t clients);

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

/* no_fit.c: for a group that makes no offer. */
fp_status fp_explain_no_fit(const char **reason, const fp_slurm_sizer *sizer, fp_context *context);

#endif

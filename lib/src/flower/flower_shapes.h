/* From a cluster's nodes to the shapes that the search works on. */
#ifndef FEDPLAN_FLOWER_SHAPES_H
#define FEDPLAN_FLOWER_SHAPES_H

#include "flower_search.h"
#include "pool/capacity.h"

/* A spec that has been checked, with what follows from it. */
typedef struct fp_flower_cluster {
    const fp_flower_spec *spec;
    const fp_workload *workload;
    fp_pool_spec pool; /* under Ray, with the workload's client and with kept_memory reserved */
    fp_demand demand;
    int64_t machines; /* that take clients */
    int64_t least_cpus;
    double kept_memory;         /* on each node, for Ray or the driver */
    const fp_node *driver_node; /* on which the driver's memory is kept free, or NULL */
} fp_flower_cluster;

/* Hardware to plan without: the nodes and the GPUs that hold no more clients than this. */
typedef struct fp_cutoff {
    double clients_per_cpu;
    double clients_per_gpu;
} fp_cutoff;

#define FP_NO_CUTOFF ((fp_cutoff){-1, -1})

/* It has no machines if the node is out, or is cut off. */
fp_shape fp_shape_of(const fp_flower_cluster *cluster, const fp_node *node, fp_cutoff cutoff);

/* Whether the least settings let Ray put an actor there. */
static inline bool fp_attracts_actors(const fp_flower_cluster *cluster, const fp_shape *shape)
{
    return shape->machines > 0 && shape->cpus >= cluster->least_cpus &&
           (shape->gpus > 0 || !fp_uses_gpus(&cluster->demand));
}

static inline double fp_clients_per_cpu(const fp_shape *shape)
{
    return (double)shape->node_holds / (double)shape->cpus;
}

/* The whole CPUs that the reserve leaves. */
int64_t fp_usable_cpus(const fp_flower_cluster *cluster, const fp_node *node);

fp_status fp_pose_flower_problem(fp_flower_problem *problem, const fp_flower_cluster *cluster,
                                 fp_cutoff cutoff, fp_context *context);

#endif

/* Which cores and which GPU each worker process of a machine should use. */
#ifndef FEDPLAN_PINNING_H
#define FEDPLAN_PINNING_H

#include <fedplan/topology.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fp_pinning_spec {
    const fp_topology *topology;
    int64_t workers;
    bool has_cores_per_worker; /* otherwise it is cores / workers, rounded down */
    int64_t cores_per_worker;
} fp_pinning_spec;

#define FP_NO_GPU (-1)

typedef struct fp_pinned_worker {
    const char *cpus;           /* for `taskset -c`, such as "0-3,16-19" */
    const uint32_t *numa_nodes; /* rising */
    size_t numa_node_count;
    int64_t gpu; /* an index into the topology's gpus, or FP_NO_GPU if it has none */
} fp_pinned_worker;

typedef struct fp_pinning_plan {
    const fp_pinned_worker *workers; /* in the order of their first cores */
    size_t worker_count;
    int64_t cores_per_worker;
    int64_t idle_cores;
} fp_pinning_plan;

/*
 * Workers get whole cores, equally many and none shared. As many as the counts allow lie inside one
 * NUMA node. The numbers of workers on any two GPUs differ by at most 1, and within that rule each
 * worker gets the nearest.
 *
 * Warns with spans_numa_nodes, mixed_cores, cpu_quota and gpus_from_pci_ids.
 */
fp_status fp_plan_pinning(fp_pinning_plan *plan, const fp_pinning_spec *spec, fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

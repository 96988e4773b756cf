/* A head or worker group of a RayCluster, as the Ray node that KubeRay makes of each pod. */
#ifndef API_KUBERAY_GROUP_H
#define API_KUBERAY_GROUP_H

#include <fedplan/pool.h>

#include <jansson.h>

typedef struct api_kuberay_group {
    fp_node node;
    const char *gpu_model;  /* or NULL */
    bool can_grow;          /* under the autoscaler */
    double fractional_cpus; /* the amount that was rounded up, or 0 */
    bool lists_memory;
    bool starts_ray_itself; /* its container has a `ray start` of its own */
    bool overwrites_command;
    bool claims_devices; /* through dynamic resource allocation, which names no count */
} api_kuberay_group;

/* Whether a manifest's or a template's annotation makes KubeRay leave the command as it is. */
bool api_kuberay_overwrites_command(const json_t *object);

/* Of the custom resources, only those that are `wanted` are read. */
fp_status api_read_kuberay_group(api_kuberay_group *group, json_t *spec, bool is_head,
                                 const fp_resources *wanted, fp_context *context);

#endif

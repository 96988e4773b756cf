/*
 * What KubeRay passes to `ray start`. Each amount comes from the first of three places that has
 * it: the group's `resources`, its `rayStartParams`, and its first container.
 */
#ifndef API_KUBERAY_RESOURCES_H
#define API_KUBERAY_RESOURCES_H

#include <fedplan/pool.h>

#include <jansson.h>

#define API_KUBERAY_CONTAINER_AT "template/spec/containers/0"

/* The maps that hold amounts. Each may be NULL. */
typedef struct api_kuberay_sources {
    json_t *resources;
    json_t *start_params;
    json_t *limits;
    json_t *requests;
} api_kuberay_sources;

/* CPUs and memory are -1 if unknown, and CPUs are not yet rounded. Pointers are below the group. */
fp_status api_read_kuberay_resources(fp_node *node, const api_kuberay_sources *sources,
                                     const fp_resources *wanted, fp_context *context);

/* The smallest kind of MIG slice among the container's limits, such as "1g.10gb", or NULL. */
const char *api_kuberay_mig_type(const api_kuberay_sources *sources);

#endif

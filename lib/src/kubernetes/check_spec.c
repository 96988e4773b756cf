/* Paths here are those of Kubernetes' own objects, so that an error points into the listing. */
#include "base/check.h"
#include "pool/pool_check.h"
#include "rules.h"

/* A name with a domain is an extended resource, such as nvidia.com/gpu. */
static fp_status check_quantities(const fp_resources *resources, const char *member,
                                  fp_context *context)
{
    FP_TRY_IN(context, fp_at("%s", member), fp_check_resources(resources, SIZE_MAX, context));
    for (size_t i = 0; i < resources->count; i++) {
        const fp_resource *resource = &resources->items[i];
        if (resource->amount != trunc(resource->amount) && strchr(resource->name, '/') &&
            !strstr(resource->name, "kubernetes.io/"))
            return fp_fail(context, FP_INVALID,
                           fp_at("%s/%.150s", member, fp_at_key(resource->name).text),
                           "must be a whole number, not %s: Kubernetes does not divide a device",
                           fp_show_real(resource->amount).text);
    }
    return FP_OK;
}

static fp_status check_requirements(const fp_requirements *requirements, fp_context *context)
{
    FP_TRY(check_quantities(&requirements->requests, "resources/requests", context));
    return check_quantities(&requirements->limits, "resources/limits", context);
}

static fp_status check_container(const fp_container *container, fp_context *context)
{
    if (container->status) {
        FP_TRY(check_quantities(&container->status->requests, "resources", context));
        FP_TRY(check_quantities(&container->status->allocated, "resources", context));
    }
    FP_TRY(fp_check_list(context, "ports", container->ports, container->port_count, 0, SIZE_MAX));
    return check_requirements(&container->resources, context);
}

static fp_status check_containers(const fp_container *containers, size_t count, const char *member,
                                  fp_context *context)
{
    FP_TRY(fp_check_list(context, member, containers, count, 0, SIZE_MAX));
    for (size_t i = 0; i < count; i++)
        FP_TRY_IN(context, fp_at("%s/%zu", member, i), check_container(&containers[i], context));
    return FP_OK;
}

static fp_status check_pod(const fp_pod *pod, bool is_client, fp_context *context)
{
    FP_TRY(check_containers(pod->containers, pod->container_count, "containers", context));
    FP_TRY(check_containers(pod->init_containers, pod->init_container_count, "initContainers",
                            context));
    FP_TRY(check_requirements(&pod->resources, context));
    FP_TRY(check_quantities(&pod->overhead, "overhead", context));
    return fp_check_pod_rules(pod, is_client, context);
}

static fp_status check_client_pod(const fp_pod *pod, fp_context *context)
{
    FP_TRY(
        fp_check_list(context, "containers", pod->containers, pod->container_count, 1, SIZE_MAX));
    FP_TRY(fp_check_list(context, "tolerations", pod->tolerations, pod->toleration_count, 0,
                         FP_MAX_POD_RULES));
    FP_TRY_IN(context, fp_at("nodeSelector"),
              fp_check_labels(&pod->node_selector, FP_MAX_POD_RULES, context));
    return check_pod(pod, true, context);
}

static fp_status check_metadata(const char *name, const fp_labels *labels, fp_context *context)
{
    if (!name)
        return fp_fail(context, FP_INVALID, fp_at("metadata/name"), "is required");
    FP_TRY_IN(context, fp_at("metadata/labels"), fp_check_labels(labels, SIZE_MAX, context));
    return FP_OK;
}

static fp_status check_node(const fp_kubernetes_node *node, fp_context *context)
{
    FP_TRY(check_metadata(node->name, &node->labels, context));
    FP_TRY(fp_check_list(context, "spec/taints", node->taints, node->taint_count, 0, SIZE_MAX));
    FP_TRY(fp_check_amount(context, "status/capacity/cpu", node->capacity_cpus));
    return check_quantities(&node->allocatable, "status/allocatable", context);
}

static fp_status check_client(const fp_amounts *client, fp_context *context)
{
    /* Check the client before it gains its one of "pods", which would hide an empty request. */
    const fp_pool_spec alone = {.nodes = &(fp_node){0}, .node_count = 1, .client = *client};
    FP_TRY(fp_check_pool_spec(&alone, context));
    if (fp_amount_named(&client->resources, "cpu") > 0)
        return fp_fail(context, FP_INVALID, fp_at("client/resources/cpu"),
                       "is no custom resource: give it as \"num_cpus\", beside \"resources\"");
    return FP_OK;
}

fp_status fp_check_kubernetes_spec(const fp_kubernetes_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_list(context, "nodes", spec->nodes, spec->node_count, 1, FP_MAX_NODES));
    FP_TRY(fp_check_list(context, "pods", spec->pods, spec->pod_count, 0, SIZE_MAX));
    FP_TRY(fp_check_list(context, "quotas", spec->quotas, spec->quota_count, 0, SIZE_MAX));
    FP_TRY(
        fp_check_list(context, "namespaces", spec->namespaces, spec->namespace_count, 0, SIZE_MAX));
    if (spec->pod)
        FP_TRY_IN(context, fp_at("pod"), check_client_pod(spec->pod, context));
    else
        FP_TRY(check_client(&spec->client, context));
    for (size_t i = 0; i < spec->node_count; i++)
        FP_TRY_IN(context, fp_at("nodes/%zu", i), check_node(&spec->nodes[i], context));
    for (size_t i = 0; i < spec->pod_count; i++)
        FP_TRY_IN(context, fp_at("pods/%zu/spec", i), check_pod(&spec->pods[i], false, context));
    for (size_t i = 0; i < spec->quota_count; i++)
        FP_TRY_IN(context, fp_at("quotas/%zu", i), fp_check_quota(&spec->quotas[i], context));
    for (size_t i = 0; i < spec->namespace_count; i++)
        FP_TRY_IN(context, fp_at("namespaces/%zu", i),
                  check_metadata(spec->namespaces[i].name, &spec->namespaces[i].labels, context));
    return FP_OK;
}

#include "gaps.h"

#include <string.h>

/* jq gives null for a command that failed, so a null is not taken to mean that there are none. */
fp_status api_warn_of_missing_listings(const json_t *given, bool has_client, fp_context *context)
{
    const json_t *pods = json_object_get(given, "pods");
    if (!pods || json_is_null(pods))
        FP_TRY(fp_warn_at(
            context, fp_at("kubernetes/pods"), FP_CODE(pods_not_listed),
            "\"kubernetes/pods\" is missing or null, so the count assumes that nothing runs "
            "on the nodes. Add the output of `kubectl get pods -A -o json`, or [] for "
            "empty nodes."));
    if (json_is_null(json_object_get(given, "quotas")))
        FP_TRY(fp_warn_at(context, fp_at("kubernetes/quotas"), FP_CODE(constraint_not_applied),
                          "\"kubernetes/quotas\" is null, as when its command fails, so the count "
                          "assumes that there is no quota. Give [] if there is none."));
    if (json_is_null(json_object_get(given, "pod")) && !has_client)
        FP_TRY(
            fp_warn_at(context, fp_at("kubernetes/pod"), FP_CODE(ignored_field),
                       "\"kubernetes/pod\" is null, as when its command fails, so the count is for "
                       "a client of 1 CPU."));
    return FP_OK;
}

static bool has_host_ports(const fp_pod *pod)
{
    bool found = pod->host_network;
    for (size_t i = 0; i < pod->container_count; i++) {
        for (size_t port = 0; port < pod->containers[i].port_count; port++)
            found |= pod->containers[i].ports[port].host_port > 0;
    }
    return found;
}

/* Scripts may still have an earlier trim line, which gives each pod "taints" and drops its
 * namespace and its ports. */
static fp_status warn_of_old_trim(const fp_kubernetes_spec *spec, const json_t *pods,
                                  fp_context *context)
{
    const json_t *first = json_array_get(pods, 0);
    if (!json_object_get(json_object_get(first, "spec"), "taints") || spec->pods[0].namespace_name)
        return FP_OK;
    const fp_pod *pod = spec->pod;
    if (!pod || (pod->affinity.count + pod->spread_count == 0 && !has_host_ports(pod)))
        return FP_OK;
    return fp_warn_at(context, fp_at("kubernetes/pods"), FP_CODE(constraint_not_applied),
                      "The pods were trimmed of their namespaces and ports, which the pod's rules "
                      "depend on, so fewer clients may fit. Trim them with the line in "
                      "docs/kubernetes.md.");
}

/* A pod runs only on a node, so its nodeName was lost on the way. */
static fp_status warn_of_lost_hosts(const fp_kubernetes_spec *spec, const json_t *pods,
                                    fp_context *context)
{
    for (size_t i = 0; i < spec->pod_count; i++) {
        const json_t *status = json_object_get(json_array_get(pods, i), "status");
        const char *phase = json_string_value(json_object_get(status, "phase"));
        if (!spec->pods[i].node_name && phase && strcmp(phase, "Running") == 0)
            return fp_warn_at(
                context, fp_at("kubernetes/pods"), FP_CODE(pods_not_listed),
                "Pod %zu of the listing is Running but has no spec.nodeName, so the count leaves "
                "it out, with any like it. Keep that field when you trim the listing.",
                i);
    }
    return FP_OK;
}

static fp_status warn_of_unknown_use(const fp_kubernetes_spec *spec, fp_context *context)
{
    for (size_t i = 0; i < spec->quota_count; i++) {
        const fp_resource_quota *quota = &spec->quotas[i];
        if (quota->hard.count > 0 && quota->used.count == 0)
            return fp_warn_at(
                context, fp_at("kubernetes/quotas"), FP_CODE(constraint_not_applied),
                "The quota \"%.100s\" has no status.used, so the count assumes that none "
                "of it is used. Send the output of `kubectl get resourcequota -o json`.",
                quota->name ? quota->name : "");
    }
    return FP_OK;
}

fp_status api_warn_of_partial_listings(const fp_kubernetes_spec *spec, const json_t *pods,
                                       fp_context *context)
{
    FP_TRY(warn_of_old_trim(spec, pods, context));
    FP_TRY(warn_of_lost_hosts(spec, pods, context));
    return warn_of_unknown_use(spec, context);
}

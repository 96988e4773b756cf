/* Runs the rules between pods in turn, and says what the count had to assume. */
#include "placement.h"
#include "pool/pool_check.h"

static fp_status warn_of_doubts(const fp_placement *placement)
{
    const fp_doubts *doubts = &placement->doubts;
    const struct {
        bool applies;
        const char *message;
    } warnings[] = {
        {doubts->order,
         "How many clients fit depends on where the scheduler puts the first ones, because of the "
         "pod's affinity to itself, or of several topology rules together. The count is an upper "
         "bound, so fewer may fit."},
        {doubts->own_labels,
         "The client's labels are not known, so the count assumes that no anti-affinity or "
         "topology "
         "spread selects it. If one does, fewer may fit. Send the whole Pod or workload as "
         "\"kubernetes/pod\"."},
        {doubts->own_namespace,
         "The client names no namespace, so the count assumes \"default\". Pods or quotas of "
         "another "
         "namespace would change it. Set metadata.namespace in \"kubernetes/pod\"."},
        {doubts->namespace_labels,
         "A namespaceSelector depends on labels that are not listed, so fewer clients may fit. Add "
         "the output of `kubectl get namespaces -o json` as \"kubernetes/namespaces\"."},
        {doubts->negated_namespaces,
         "A namespaceSelector has only NotIn or DoesNotExist, and kube-scheduler 1.34 takes that "
         "to select every namespace, so fewer clients may fit. List the term's \"namespaces\" "
         "instead."},
        {doubts->own_limits,
         "A quota counts limits, and the count assumes that the client's equal its requests. With "
         "higher limits fewer fit. Send the pod as \"kubernetes/pod\"."},
    };
    for (size_t i = 0; i < FP_COUNT_OF(warnings); i++) {
        if (warnings[i].applies)
            FP_TRY(fp_warn(placement->context, FP_CODE(constraint_not_applied), "%s",
                           warnings[i].message));
    }
    return FP_OK;
}

fp_status fp_kubernetes_constrain(fp_pool_spec *pool, fp_node *nodes,
                                  const fp_kubernetes_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_pool_spec(pool, context));
    if (pool->nodes != nodes || pool->node_count != spec->node_count)
        return fp_fail(context, FP_INVALID, fp_at("nodes"),
                       "must be those that fp_kubernetes_pool gave for this spec");
    fp_placement placement;
    FP_TRY(fp_start_placement(&placement, pool, nodes, spec, context));
    FP_TRY(fp_apply_host_ports(&placement));
    /* A pod that names its node skips the scheduler, and the kubelet knows none of these. */
    if (fp_is_blank(placement.pod->node_name)) {
        FP_TRY(fp_apply_affinities(&placement));
        FP_TRY(fp_apply_spreads(&placement));
        FP_TRY(fp_apply_sharing_rules(&placement));
    }
    FP_TRY(fp_apply_quotas(&placement));
    FP_TRY(fp_warn_of_actors_without_gpus(pool, context));
    return warn_of_doubts(&placement);
}

#include "matching.h"

fp_status fp_prepare_node_filter(fp_node_filter *filter, const fp_kubernetes_spec *spec,
                                 fp_context *context)
{
    static const fp_pod no_rules = {.labels_unknown = true};
    *filter = (fp_node_filter){.pod = spec->pod ? spec->pod : &no_rules};
    const fp_node_affinity *affinity = filter->pod->node_affinity;
    if (!affinity)
        return FP_OK;
    FP_TRY(FP_ALLOC(context, filter->expressions, affinity->term_count));
    FP_TRY(FP_ALLOC(context, filter->fields, affinity->term_count));
    for (size_t i = 0; i < affinity->term_count; i++) {
        FP_TRY(
            fp_prepare_matches(&filter->expressions[i], affinity->terms[i].expressions, context));
        FP_TRY(fp_prepare_matches(&filter->fields[i], affinity->terms[i].fields, context));
    }
    return FP_OK;
}

static fp_status match_any_term(bool *matched, const fp_kubernetes_node *node,
                                const fp_node_filter *filter, fp_context *context)
{
    const fp_labels fields = {&(fp_label){"metadata.name", node->name}, 1};
    const fp_node_affinity *affinity = filter->pod->node_affinity;
    *matched = false;
    FP_TRY(fp_spend(context, (int64_t)affinity->term_count));
    for (size_t i = 0; !*matched && i < affinity->term_count; i++) {
        if (filter->expressions[i].count + filter->fields[i].count == 0)
            continue;
        FP_TRY(fp_match_labels(matched, &filter->expressions[i], &node->labels, context));
        if (*matched)
            FP_TRY(fp_match_labels(matched, &filter->fields[i], &fields, context));
    }
    return FP_OK;
}

fp_status fp_filter_by_labels(const char **reason, const fp_kubernetes_node *node,
                              const fp_node_filter *filter, fp_context *context)
{
    const fp_labels *selector = &filter->pod->node_selector;
    FP_TRY(fp_spend(context, (int64_t)(2 * node->labels.count * selector->count)));
    for (size_t i = 0; i < selector->count; i++) {
        const fp_label *wanted = &selector->items[i];
        const char *value = fp_label_value(&node->labels, wanted->key);
        if (!value || strcmp(value, wanted->value) != 0)
            return fp_format(reason, context, "nodeSelector: it lacks the label %.320s=%.64s",
                             wanted->key, wanted->value);
    }
    bool matched = true;
    if (filter->pod->node_affinity)
        FP_TRY(match_any_term(&matched, node, filter, context));
    if (!matched)
        *reason = "nodeAffinity: it matches none of the required terms";
    return FP_OK;
}

static bool is_tolerated(const fp_taint *taint, const fp_pod *pod)
{
    for (size_t i = 0; i < pod->toleration_count; i++) {
        const fp_toleration *toleration = &pod->tolerations[i];
        if ((fp_is_blank(toleration->effect) || fp_same_text(toleration->effect, taint->effect)) &&
            (fp_is_blank(toleration->key) || fp_same_text(toleration->key, taint->key)) &&
            (toleration->any_value || fp_same_text(toleration->value, taint->value)))
            return true;
    }
    return false;
}

/* A pod that names its node skips the scheduler, and the kubelet minds only NoExecute. */
static bool repels(const fp_taint *taint, const fp_pod *pod)
{
    const bool applies = fp_same_text(taint->effect, "NoExecute") ||
                         (fp_same_text(taint->effect, "NoSchedule") && fp_is_blank(pod->node_name));
    return applies && !is_tolerated(taint, pod);
}

fp_status fp_filter_by_taints(const char **reason, const fp_kubernetes_node *node,
                              const fp_node_filter *filter, fp_context *context)
{
    FP_TRY(fp_spend(context, (int64_t)(2 * node->taint_count * filter->pod->toleration_count)));
    for (size_t i = 0; i < node->taint_count; i++) {
        const fp_taint *taint = &node->taints[i];
        if (repels(taint, filter->pod))
            return fp_format(reason, context, "taint: %.320s%s%.64s:%s is not tolerated",
                             taint->key ? taint->key : "", fp_is_blank(taint->value) ? "" : "=",
                             taint->value ? taint->value : "", taint->effect);
    }
    return FP_OK;
}

fp_status fp_filter_node(const char **reason, const fp_kubernetes_node *node,
                         const fp_node_filter *filter, fp_context *context)
{
    static const fp_taint cordon = {"node.kubernetes.io/unschedulable", "", "NoSchedule"};
    const fp_pod *pod = filter->pod;
    if (!fp_is_blank(pod->node_name) && strcmp(pod->node_name, node->name) != 0)
        return fp_format(reason, context, "nodeName: the pod names %.100s", pod->node_name);
    FP_TRY(fp_filter_by_labels(reason, node, filter, context));
    if (!*reason && node->unschedulable && repels(&cordon, pod))
        *reason = "unschedulable: it is cordoned";
    return *reason ? FP_OK : fp_filter_by_taints(reason, node, filter, context);
}

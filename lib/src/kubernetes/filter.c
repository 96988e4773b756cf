/* Which nodes a pod may run on. */
#include "rules.h"

#include <string.h>

const char *fp_label_value(const fp_labels *labels, const char *key)
{
    for (size_t i = 0; i < labels->count; i++) {
        if (strcmp(labels->items[i].key, key) == 0)
            return labels->items[i].value;
    }
    return NULL;
}

static bool is_empty(const char *text)
{
    return !text || !text[0];
}

static bool same(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

static bool is_tolerated(const fp_taint *taint, const fp_pod *pod)
{
    for (size_t i = 0; i < pod->toleration_count; i++) {
        const fp_toleration *toleration = &pod->tolerations[i];
        if ((is_empty(toleration->effect) || same(toleration->effect, taint->effect)) &&
            (is_empty(toleration->key) || same(toleration->key, taint->key)) &&
            (toleration->any_value || same(toleration->value, taint->value)))
            return true;
    }
    return false;
}

/* A pod that names its node skips the scheduler, and the kubelet minds only NoExecute. */
static bool repels(const fp_taint *taint, const fp_pod *pod)
{
    const bool applies = same(taint->effect, "NoExecute") ||
                         (same(taint->effect, "NoSchedule") && is_empty(pod->node_name));
    return applies && !is_tolerated(taint, pod);
}

fp_status fp_filter_node(const char **reason, const fp_kubernetes_node *node, const fp_pod *pod,
                         fp_context *context)
{
    static const fp_taint cordon = {"node.kubernetes.io/unschedulable", "", "NoSchedule"};
    FP_TRY(fp_spend(context, (int64_t)(2 * node->labels.count * pod->node_selector.count +
                                       2 * node->taint_count * pod->toleration_count)));
    if (!is_empty(pod->node_name) && !same(pod->node_name, node->name))
        return fp_format(reason, context, "nodeName: the pod names %.100s", pod->node_name);
    for (size_t i = 0; i < pod->node_selector.count; i++) {
        const fp_label *wanted = &pod->node_selector.items[i];
        const char *value = fp_label_value(&node->labels, wanted->key);
        if (!value || !same(value, wanted->value))
            return fp_format(reason, context, "nodeSelector: it lacks the label %.320s=%.64s",
                             wanted->key, wanted->value);
    }
    if (node->unschedulable && repels(&cordon, pod)) {
        *reason = "unschedulable: it is cordoned";
        return FP_OK;
    }
    for (size_t i = 0; i < node->taint_count; i++) {
        const fp_taint *taint = &node->taints[i];
        if (repels(taint, pod))
            return fp_format(reason, context, "taint: %.320s%s%.64s:%s is not tolerated",
                             taint->key ? taint->key : "", is_empty(taint->value) ? "" : "=",
                             taint->value ? taint->value : "", taint->effect);
    }
    return FP_OK;
}

/* The parts of the Kubernetes rule. */
#ifndef FEDPLAN_KUBERNETES_RULES_H
#define FEDPLAN_KUBERNETES_RULES_H

#include "pool/capacity.h"
#include "pool/units.h"

#include <fedplan/kubernetes.h>

#include <string.h>

static inline bool fp_is_blank(const char *text)
{
    return !text || !text[0];
}

/* NULL is the same as "". */
static inline bool fp_same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* Only the resources that the client requests decide anything, so only they are added up. */
enum {
    FP_COLUMN_CPU,
    FP_COLUMN_MEMORY,
    FP_COLUMN_GPU,
    FP_COLUMN_CUSTOM,
    FP_MAX_COLUMNS = FP_COLUMN_CUSTOM + FP_MAX_CLIENT_RESOURCES
};

typedef struct fp_columns {
    const char *names[FP_MAX_COLUMNS]; /* a NULL for the GPU stands for any maker's */
    size_t count;
} fp_columns;

#define FP_NO_COLUMN SIZE_MAX

fp_status fp_check_kubernetes_spec(const fp_kubernetes_spec *spec, fp_context *context);
fp_status fp_check_labels(const fp_labels *labels, size_t limit, fp_context *context);
/* A pod's labels, ports, affinities and spreads. Only the client's pod has limits. */
fp_status fp_check_pod_rules(const fp_pod *pod, bool is_client, fp_context *context);
fp_status fp_check_quota(const fp_resource_quota *quota, fp_context *context);

/* The rest is for a spec that has been checked. */

/* The client's resources, and "pods". */
fp_status fp_columns_of(fp_columns *columns, const fp_kubernetes_spec *spec, fp_context *context);

size_t fp_column_named(const fp_columns *columns, const char *name);

/* Each fills millis[0 .. columns->count) with thousandths. Only CPUs keep a fraction. */
void fp_pod_request(fp_wide *millis, const fp_pod *pod, const fp_columns *columns);
void fp_pod_limit(fp_wide *millis, const fp_pod *pod, const fp_columns *columns);
void fp_node_allocatable(fp_wide *millis, const fp_kubernetes_node *node,
                         const fp_columns *columns);

/* Warns of amounts that the scheduler takes as written, though they look like slips. */
fp_status fp_warn_of_requests(const fp_kubernetes_spec *spec, const fp_amounts *client,
                              fp_context *context);

/* Says why nodes whose GPUs go by another resource name get no clients that need a GPU. */
fp_status fp_explain_other_gpus(fp_pool_spec *pool, fp_node *nodes, const fp_kubernetes_spec *spec,
                                const fp_columns *columns, fp_context *context);

/* Flower asks Ray only for CPUs and GPUs, so a GPU that is a custom resource is not asked for. */
fp_status fp_warn_of_actors_without_gpus(const fp_pool_spec *pool, fp_context *context);

#endif

/* The parts of the Kubernetes rule. */
#ifndef FEDPLAN_KUBERNETES_RULES_H
#define FEDPLAN_KUBERNETES_RULES_H

#include "pool/capacity.h"

#include <fedplan/kubernetes.h>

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

fp_status fp_check_kubernetes_spec(const fp_kubernetes_spec *spec, fp_context *context);

/* The rest is for a spec that has been checked. */

/* The client's resources, and "pods". */
fp_status fp_columns_of(fp_columns *columns, const fp_kubernetes_spec *spec, fp_context *context);

/* Each fills millis[0 .. columns->count) with thousandths. Only CPUs keep a fraction. */
void fp_pod_request(fp_wide *millis, const fp_pod *pod, const fp_columns *columns);
void fp_node_allocatable(fp_wide *millis, const fp_kubernetes_node *node,
                         const fp_columns *columns);

/* Sets *reason if the scheduler keeps the pod off the node. */
fp_status fp_filter_node(const char **reason, const fp_kubernetes_node *node, const fp_pod *pod,
                         fp_context *context);

#endif

/* What a Kubernetes cluster has free, by kube-scheduler's rule. Names follow its API's. */
#ifndef FEDPLAN_KUBERNETES_H
#define FEDPLAN_KUBERNETES_H

#include <fedplan/pool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_MAX_POD_RULES 128 /* tolerations, and nodeSelector entries, of the client's pod */

typedef struct fp_label {
    const char *key;
    const char *value;
} fp_label;

typedef struct fp_labels {
    const fp_label *items;
    size_t count;
} fp_labels;

/* In a taint and a toleration, NULL is the same as "". */
typedef struct fp_taint {
    const char *key;
    const char *value;
    const char *effect;
} fp_taint;

typedef struct fp_toleration {
    const char *key;
    const char *value;
    const char *effect;
    bool any_value; /* its operator is Exists */
} fp_toleration;

typedef struct fp_requirements {
    fp_resources requests;
    fp_resources limits;
} fp_requirements;

typedef struct fp_container {
    fp_requirements resources;
    bool is_sidecar; /* an init container whose restartPolicy is Always */
} fp_container;

typedef struct fp_pod {
    const char *node_name; /* optional */
    const fp_container *containers;
    size_t container_count;
    const fp_container *init_containers;
    size_t init_container_count;
    fp_requirements resources; /* of the pod as a whole */
    fp_resources overhead;

    bool finished; /* its phase is Succeeded or Failed */

    /* Read only from the client's pod. */
    fp_labels node_selector;
    const fp_toleration *tolerations;
    size_t toleration_count;
} fp_pod;

typedef struct fp_kubernetes_node {
    const char *name;
    fp_labels labels;
    const fp_taint *taints;
    size_t taint_count;
    bool unschedulable;
    fp_resources allocatable;
} fp_kubernetes_node;

typedef struct fp_kubernetes_spec {
    const fp_kubernetes_node *nodes;
    size_t node_count;
    const fp_pod *pods; /* those that are there already */
    size_t pod_count;
    const fp_pod *pod; /* a client's pod, or NULL for a pod that requests `client` */
    fp_amounts client;
} fp_kubernetes_spec;

/*
 * Gives a spec for fp_plan_pool: a node for each of the cluster's, holding what is free on it, and
 * a client that also takes one of "pods". `*nodes` is that list, so that callers can add GPU
 * memory.
 */
fp_status fp_kubernetes_pool(fp_pool_spec *pool, fp_node **nodes, const fp_kubernetes_spec *spec,
                             fp_context *context);

/* NULL if there is no such label. */
const char *fp_label_value(const fp_labels *labels, const char *key);

#ifdef __cplusplus
}
#endif

#endif

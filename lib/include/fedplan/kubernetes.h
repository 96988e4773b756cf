/* What a Kubernetes cluster has free, by kube-scheduler's rule. Names follow its API's. */
#ifndef FEDPLAN_KUBERNETES_H
#define FEDPLAN_KUBERNETES_H

#include <fedplan/pool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_MAX_POD_LABEL_BYTES 1024 /* of a label's key or value, and of a pod's namespace */

/* Limits on the client's pod. */
#define FP_MAX_POD_RULES                                                    \
    128 /* each of tolerations, nodeSelector entries, pod terms and spreads \
         */
#define FP_MAX_POD_MATCHES 1024 /* each of its labels, node terms, and one selector's parts */

typedef struct fp_label {
    const char *key;
    const char *value;
} fp_label;

typedef struct fp_labels {
    const fp_label *items;
    size_t count;
} fp_labels;

typedef struct fp_texts {
    const char *const *items;
    size_t count;
} fp_texts;

typedef enum fp_match_operator {
    FP_MATCH_IN,
    FP_MATCH_NOT_IN,
    FP_MATCH_EXISTS,
    FP_MATCH_DOES_NOT_EXIST,
    FP_MATCH_GREATER, /* Gt and Lt compare whole numbers */
    FP_MATCH_LESS,
} fp_match_operator;

/* One of a selector's matchExpressions. */
typedef struct fp_match {
    const char *key;
    fp_match_operator operation;
    fp_texts values;
} fp_match;

typedef struct fp_matches {
    const fp_match *items;
    size_t count;
} fp_matches;

/* An empty selector selects everything. A NULL pointer to one selects nothing. */
typedef struct fp_label_selector {
    fp_labels labels;
    fp_matches expressions;
} fp_label_selector;

/* A term of a required node affinity. An empty one matches no node. */
typedef struct fp_node_term {
    fp_matches expressions;
    fp_matches fields; /* only metadata.name is a field */
} fp_node_term;

/* A node must match one of the terms. */
typedef struct fp_node_affinity {
    const fp_node_term *terms;
    size_t term_count;
} fp_node_affinity;

/* A required term of pod affinity or anti-affinity. */
typedef struct fp_pod_term {
    const char *topology_key;
    const fp_label_selector *selector;
    /* With neither of these, the term looks only in its own pod's namespace. */
    fp_texts namespaces;
    const fp_label_selector *namespace_selector;
    /* Read only from the client's pod. The API server has merged those of running pods. */
    fp_texts match_label_keys;
    fp_texts mismatch_label_keys;
} fp_pod_term;

typedef struct fp_pod_terms {
    const fp_pod_term *items;
    size_t count;
} fp_pod_terms;

typedef struct fp_topology_spread {
    const char *topology_key;
    const fp_label_selector *selector;
    fp_texts match_label_keys;
    int64_t max_skew;
    int64_t min_domains;
    bool schedule_anyway;       /* it is only a preference */
    bool ignores_node_affinity; /* its nodeAffinityPolicy is Ignore */
    bool honors_taints;         /* its nodeTaintsPolicy is Honor */
} fp_topology_spread;

typedef struct fp_container_port {
    int64_t container_port;
    int64_t host_port;    /* 0 for none */
    const char *protocol; /* NULL is TCP */
    const char *host_ip;  /* NULL is every address */
} fp_container_port;

/* What the kubelet reports of a container, which differs from its spec during a resize. */
typedef struct fp_container_status {
    fp_resources requests;
    fp_resources allocated;
} fp_container_status;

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
    const fp_container_port *ports;
    size_t port_count;
    const fp_container_status *status; /* optional */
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
    const fp_node_affinity *node_affinity; /* optional */
    fp_pod_terms affinity;
    const fp_topology_spread *spreads;
    size_t spread_count;
    const char *priority_class;   /* optional */
    bool has_deadline;            /* it sets activeDeadlineSeconds */
    bool looks_across_namespaces; /* in any affinity term, even a preferred one */
    bool labels_unknown;          /* it came as a spec alone */

    /* Read from every pod. */
    const char *name; /* optional */
    /*
     * Optional. The client's is then that of the quotas if they share one, and else "default". A
     * running pod's is then the client's.
     */
    const char *namespace_name;
    fp_labels labels;
    fp_pod_terms anti_affinity;
    bool host_network;
    bool terminating;       /* it has a deletionTimestamp */
    bool resize_infeasible; /* so its containers keep what their statuses say */
} fp_pod;

typedef struct fp_kubernetes_node {
    const char *name;
    fp_labels labels;
    const fp_taint *taints;
    size_t taint_count;
    bool unschedulable;
    fp_resources allocatable;
    double capacity_cpus; /* optional: all that the machine has */
} fp_kubernetes_node;

typedef struct fp_resource_quota {
    const char *name;           /* optional */
    const char *namespace_name; /* NULL is the client's */
    fp_resources hard;
    fp_resources used;
    fp_texts scopes;
    fp_matches scope_selector; /* each key is a scopeName */
} fp_resource_quota;

typedef struct fp_kubernetes_namespace {
    const char *name;
    fp_labels labels;
} fp_kubernetes_namespace;

typedef struct fp_kubernetes_spec {
    const fp_kubernetes_node *nodes;
    size_t node_count;
    const fp_pod *pods; /* those that are there already */
    size_t pod_count;
    const fp_pod *pod; /* a client's pod, or NULL for a pod that requests `client` */
    fp_amounts client;
    const fp_resource_quota *quotas;
    size_t quota_count;
    const fp_kubernetes_namespace *namespaces; /* optional, for a term's namespace_selector */
    size_t namespace_count;
} fp_kubernetes_spec;

/*
 * Gives a spec for fp_plan_pool: a node for each of the cluster's, holding what is free on it, and
 * a client that also takes one of "pods". `*nodes` is that list, so that callers can add GPU
 * memory. Warns of no_requests and ambiguous_unit.
 */
fp_status fp_kubernetes_pool(fp_pool_spec *pool, fp_node **nodes, const fp_kubernetes_spec *spec,
                             fp_context *context);

/*
 * Applies the rules that depend on other pods: host ports, pod affinity and anti-affinity, topology
 * spread and quotas. They exclude nodes, or set their max_clients. Call it on what
 * fp_kubernetes_pool gave for the same spec, once the pool has its GPU memory and its reserve.
 *
 * Where the total depends on the order in which pods land, the pool is an upper bound, with the
 * warning constraint_not_applied. Set pool->scheduler to Ray's first if the clients are actors.
 */
fp_status fp_kubernetes_constrain(fp_pool_spec *pool, fp_node *nodes,
                                  const fp_kubernetes_spec *spec, fp_context *context);

/* NULL if there is no such label. */
const char *fp_label_value(const fp_labels *labels, const char *key);

#ifdef __cplusplus
}
#endif

#endif

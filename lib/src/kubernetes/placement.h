/*
 * The state that the rules between pods work on.
 *
 * Each node has `room`: the clients that it can still take. It starts as what the node's resources
 * hold, and the rules only lower it. A rule that looks at one node, or only at pods that are
 * running already, does that directly. The others make the nodes of a domain (those with one value
 * of a topology key) share a number of clients, and are kept as `fp_sharing_rule`s until all of
 * them are known.
 */
#ifndef FEDPLAN_KUBERNETES_PLACEMENT_H
#define FEDPLAN_KUBERNETES_PLACEMENT_H

#include "matching.h"

#define FP_NO_DOMAIN UINT32_MAX

/* Nodes in groups that do not overlap. */
typedef struct fp_domains {
    uint32_t *of_node; /* under `count`, or FP_NO_DOMAIN */
    size_t count;
} fp_domains;

/* A node's name, or the value of one of its labels, for sorting. */
typedef struct fp_node_text {
    const char *text;
    size_t node;
} fp_node_text;

static inline int fp_by_node_text(const void *a, const void *b)
{
    return strcmp(((const fp_node_text *)a)->text, ((const fp_node_text *)b)->text);
}

/* A pod that is bound to a listed node, and has not finished. */
typedef struct fp_bound_pod {
    const fp_pod *pod;
    const char *namespace_name;
    size_t node;
} fp_bound_pod;

/* A rule by which the clients that are placed change where the next one may go. */
typedef struct fp_sharing_rule {
    const char *name; /* the pod's field */
    const char *topology_key;
    fp_domains domains;
    /* For a spread. Without one, the rule is an affinity that keeps all clients in one domain. */
    const fp_topology_spread *spread;
    int64_t *running; /* the selected pods in each domain */
} fp_sharing_rule;

/* What had to be assumed on the way, each of which earns a warning. */
typedef struct fp_doubts {
    bool order; /* in which the pods land */
    bool own_limits;
    bool own_namespace;
    bool own_labels;
    bool namespace_labels;
    bool negated_namespaces;
} fp_doubts;

typedef struct fp_placement {
    const fp_kubernetes_spec *spec;
    fp_pool_spec *pool;
    fp_node *nodes; /* the pool's */
    int64_t *room;
    fp_node_filter filter;
    const fp_pod *pod; /* the filter's */
    const char *namespace_name;
    bool namespace_assumed;
    fp_bound_pod *bound;
    size_t bound_count;
    fp_kubernetes_namespace *namespaces; /* the spec's, sorted by name */

    /* The domains of each anti-affinity term that selects the client itself, and its key. */
    fp_domains apart[FP_MAX_POD_RULES];
    const char *apart_keys[FP_MAX_POD_RULES];
    size_t apart_count;
    fp_sharing_rule rules[FP_MAX_POD_RULES + 1];
    size_t rule_count;
    const fp_sharing_rule *binding_spread; /* one that can stop a client, or NULL */

    fp_doubts doubts;
    fp_context *context;
} fp_placement;

fp_status fp_start_placement(fp_placement *placement, fp_pool_spec *pool, fp_node *nodes,
                             const fp_kubernetes_spec *spec, fp_context *context);

/* NULL if the namespace is not listed. */
const fp_labels *fp_namespace_labels(const fp_placement *placement, const char *name);

/* Takes a node out, unless it is out already. */
fp_status fp_exclude_node(fp_placement *placement, size_t node, const char *format, ...)
    FP_PRINTF(3, 4);

/* Lowers a node's room to `clients`, which is above 0. */
void fp_cap_node(fp_placement *placement, size_t node, int64_t clients, const char *rule);

/* "team/db-0", or words that stand in for a pod with no name. */
fp_path fp_pod_label(const fp_bound_pod *bound);

/* Groups the nodes by their value of a label. */
fp_status fp_domains_of(fp_domains *domains, const fp_placement *placement, const char *key);

/* Afterwards two nodes share a domain only if they also share one of `by`. Each node has one. */
fp_status fp_split_domains(fp_domains *domains, const fp_domains *by,
                           const fp_placement *placement);

/* The most selected pods that a spread allows in a domain, once each has gained added[], or NULL.
 */
int64_t fp_spread_level(const fp_sharing_rule *rule, const int64_t *added);

/* The clients, up to `room`, that a domain of a spread takes before it passes `level`. */
static inline int64_t fp_below_level(const fp_sharing_rule *rule, size_t domain, int64_t level,
                                     int64_t room)
{
    return FP_MIN(room, FP_MAX(level - rule->running[domain], 0));
}

/* Fills parts[] with each domain's total, shared over its nodes in proportion to room[]. */
fp_status fp_share_out(int64_t *parts, const int64_t *totals, const fp_domains *domains,
                       const int64_t *room, const fp_placement *placement);

/* Fills parts[] with `total` clients, which the nodes have room for, within the binding spread. */
fp_status fp_share_total(int64_t *parts, int64_t total, const fp_placement *placement);

/* Sets *sums to the room of each domain. */
fp_status fp_room_of_domains(int64_t **sums, const fp_domains *domains, const int64_t *room,
                             const fp_placement *placement);

int64_t fp_total_room(const int64_t *room, const fp_placement *placement);

/*
 * Lowers the nodes' room to parts[], for a rule that the nodes share. `reason` starts with the
 * rule's name, and is shown for the total and for each node that is left with nothing.
 */
void fp_keep_to_parts(fp_placement *placement, const int64_t *parts, const char *rule,
                      const char *reason);

/* The rules, in the order in which they run. */
fp_status fp_apply_host_ports(fp_placement *placement);
fp_status fp_apply_affinities(fp_placement *placement);
fp_status fp_apply_spreads(fp_placement *placement);
fp_status fp_apply_sharing_rules(fp_placement *placement);
fp_status fp_apply_quotas(fp_placement *placement);

#endif

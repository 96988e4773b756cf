/*
 * Topology spread. A pod may go to a domain if that leaves the domain at most maxSkew selected pods
 * ahead of the emptiest one. This file finds each constraint's domains and counts the pods in them.
 * A constraint that does not select the client's own pod is then a filter on nodes, and one that
 * does leaves a rule for sharing.c.
 */
#include "placement.h"

#define RULE "topologySpreadConstraints"

/* A node that lacks the key of any one constraint takes no client, and is in no domain of any. */
static fp_status exclude_unlabelled(bool *lacks_key, fp_placement *placement, const char *key)
{
    for (size_t i = 0; i < placement->spec->node_count; i++) {
        const fp_labels *labels = &placement->spec->nodes[i].labels;
        FP_TRY(fp_spend(placement->context, (int64_t)(1 + 2 * labels->count)));
        if (fp_label_value(labels, key))
            continue;
        lacks_key[i] = true;
        FP_TRY(fp_exclude_node(placement, i, RULE ": it lacks the label %.200s", key));
    }
    return FP_OK;
}

/* The reasons for which a constraint's policies may leave a node out of its domains. */
typedef struct node_faults {
    bool *lacks_key;
    const char **labels;
    const char **taints;
} node_faults;

static fp_status find_faults(node_faults *faults, fp_placement *placement)
{
    const fp_kubernetes_spec *spec = placement->spec;
    fp_context *context = placement->context;
    FP_TRY(FP_ALLOC(context, faults->lacks_key, spec->node_count));
    FP_TRY(FP_ALLOC(context, faults->labels, spec->node_count));
    FP_TRY(FP_ALLOC(context, faults->taints, spec->node_count));
    for (size_t i = 0; i < spec->node_count; i++) {
        FP_TRY(
            fp_filter_by_labels(&faults->labels[i], &spec->nodes[i], &placement->filter, context));
        FP_TRY(
            fp_filter_by_taints(&faults->taints[i], &spec->nodes[i], &placement->filter, context));
    }
    for (size_t i = 0; i < placement->pod->spread_count; i++) {
        const fp_topology_spread *spread = &placement->pod->spreads[i];
        if (!spread->schedule_anyway)
            FP_TRY(exclude_unlabelled(faults->lacks_key, placement, spread->topology_key));
    }
    return FP_OK;
}

/* Numbers the domains again, since one that has lost all its nodes is no domain. */
static fp_status find_domains(fp_sharing_rule *rule, const node_faults *faults,
                              const fp_placement *placement)
{
    fp_domains *domains = &rule->domains;
    uint32_t *numbers; /* each domain's new number plus 1, or 0 if it has none yet */
    FP_TRY(fp_domains_of(domains, placement, rule->topology_key));
    FP_TRY(FP_ALLOC(placement->context, numbers, domains->count));
    domains->count = 0;
    for (size_t i = 0; i < placement->spec->node_count; i++) {
        if (faults->lacks_key[i] || (faults->labels[i] && !rule->spread->ignores_node_affinity) ||
            (faults->taints[i] && rule->spread->honors_taints)) {
            domains->of_node[i] = FP_NO_DOMAIN;
            continue;
        }
        uint32_t *number = &numbers[domains->of_node[i]];
        if (*number == 0)
            *number = (uint32_t)++domains->count;
        domains->of_node[i] = *number - 1;
    }
    return FP_OK;
}

static fp_status count_running(fp_sharing_rule *rule, const fp_matcher *matcher,
                               fp_placement *placement)
{
    FP_TRY(FP_ALLOC(placement->context, rule->running, rule->domains.count));
    for (size_t i = 0; i < placement->bound_count; i++) {
        const fp_bound_pod *bound = &placement->bound[i];
        const uint32_t domain = rule->domains.of_node[bound->node];
        if (domain == FP_NO_DOMAIN || bound->pod->terminating)
            continue;
        bool selected;
        FP_TRY(fp_match_labels(&selected, matcher, &bound->pod->labels, placement->context));
        if (selected && strcmp(bound->namespace_name, placement->namespace_name) == 0)
            rule->running[domain]++;
        else if (selected && placement->namespace_assumed)
            placement->doubts.own_namespace = true;
    }
    return FP_OK;
}

static fp_status exclude_skewed(fp_placement *placement, const fp_sharing_rule *rule)
{
    const int64_t level = fp_spread_level(rule, NULL);
    for (size_t i = 0; i < placement->spec->node_count; i++) {
        const uint32_t domain = rule->domains.of_node[i];
        if (domain != FP_NO_DOMAIN && rule->running[domain] > level)
            FP_TRY(fp_exclude_node(placement, i,
                                   RULE ": its %.200s has %" PRId64
                                        " selected pods, which is past maxSkew",
                                   rule->topology_key, rule->running[domain]));
    }
    return FP_OK;
}

static fp_status apply_spread(fp_placement *placement, const fp_topology_spread *spread,
                              const node_faults *faults)
{
    const fp_pod *pod = placement->pod;
    fp_matcher matcher;
    FP_TRY(fp_prepare_matcher(
        &matcher, spread->selector,
        &(fp_label_keys){.same = spread->match_label_keys, .labels = pod->labels},
        placement->context));
    /* Here the scheduler counts no pod for an empty selector, so nothing is ever skewed. */
    if (matcher.count == 0)
        return FP_OK;
    fp_sharing_rule rule = {.name = RULE, .topology_key = spread->topology_key, .spread = spread};
    FP_TRY(find_domains(&rule, faults, placement));
    FP_TRY(count_running(&rule, &matcher, placement));
    bool selects_itself;
    FP_TRY(fp_match_labels(&selects_itself, &matcher, &pod->labels, placement->context));
    if (selects_itself) {
        placement->rules[placement->rule_count++] = rule;
        return FP_OK;
    }
    placement->doubts.own_labels |= pod->labels_unknown;
    return exclude_skewed(placement, &rule);
}

fp_status fp_apply_spreads(fp_placement *placement)
{
    const fp_pod *pod = placement->pod;
    if (pod->spread_count == 0)
        return FP_OK;
    node_faults faults;
    FP_TRY(find_faults(&faults, placement));
    for (size_t i = 0; i < pod->spread_count; i++) {
        if (!pod->spreads[i].schedule_anyway)
            FP_TRY(apply_spread(placement, &pod->spreads[i], &faults));
    }
    return FP_OK;
}

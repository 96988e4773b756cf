/*
 * Required pod affinity and anti-affinity. Against the pods that are running, each is a filter on
 * nodes. A term that also selects the client's own pod leaves a rule for sharing.c.
 */
#include "pod_term.h"

#include <stdlib.h>

static fp_status exclude_near_selected(fp_placement *placement, const fp_term_matcher *matcher,
                                       const fp_domains *domains, const char *key)
{
    fp_bound_pod *in_domain;
    FP_TRY(FP_ALLOC(placement->context, in_domain, domains->count));
    for (size_t i = 0; i < placement->bound_count; i++) {
        const fp_bound_pod *bound = &placement->bound[i];
        const uint32_t domain = domains->of_node[bound->node];
        bool selected = false;
        if (domain != FP_NO_DOMAIN && !in_domain[domain].pod)
            FP_TRY(fp_term_selects(&selected, matcher, bound, placement));
        if (selected)
            in_domain[domain] = *bound;
    }
    for (size_t i = 0; i < placement->spec->node_count; i++) {
        const uint32_t domain = domains->of_node[i];
        if (domain != FP_NO_DOMAIN && in_domain[domain].pod)
            FP_TRY(fp_exclude_node(placement, i, "podAntiAffinity: %s has the same %.200s",
                                   fp_pod_label(&in_domain[domain]).text, key));
    }
    return FP_OK;
}

static fp_status apply_own_anti_affinity(fp_placement *placement, const fp_pod_term *term)
{
    fp_term_matcher matcher;
    fp_domains domains;
    bool selects_itself;
    FP_TRY(fp_prepare_term(&matcher, term, FP_TERM_REPELS, placement->namespace_name, placement));
    FP_TRY(fp_domains_of(&domains, placement, term->topology_key));
    FP_TRY(exclude_near_selected(placement, &matcher, &domains, term->topology_key));
    FP_TRY(fp_term_selects_client(&selects_itself, &matcher, placement));
    if (!selects_itself)
        return FP_OK;
    for (size_t i = 0; i < placement->spec->node_count; i++) {
        if (domains.of_node[i] != FP_NO_DOMAIN)
            fp_cap_node(placement, i, 1, "podAntiAffinity");
    }
    placement->apart_keys[placement->apart_count] = term->topology_key;
    placement->apart[placement->apart_count++] = domains;
    return FP_OK;
}

/* A node label that a running pod's anti-affinity closes to the client. */
typedef struct closed_label {
    fp_label label;
    const fp_bound_pod *by;
} closed_label;

static int by_label(const void *left, const void *right)
{
    const fp_label *a = &((const closed_label *)left)->label;
    const fp_label *b = &((const closed_label *)right)->label;
    const int order = strcmp(a->key, b->key);
    return order ? order : strcmp(a->value, b->value);
}

/* Equal labels go by the pods' order, so that the pod that is named does not depend on qsort. */
static int by_label_and_pod(const void *left, const void *right)
{
    const int order = by_label(left, right);
    const fp_bound_pod *a = ((const closed_label *)left)->by;
    const fp_bound_pod *b = ((const closed_label *)right)->by;
    return order ? order : (a > b) - (a < b);
}

static fp_status add_closed_labels(closed_label *closed, size_t *count, const fp_bound_pod *bound,
                                   fp_placement *placement)
{
    const fp_labels *node_labels = &placement->spec->nodes[bound->node].labels;
    for (size_t i = 0; i < bound->pod->anti_affinity.count; i++) {
        const fp_pod_term *term = &bound->pod->anti_affinity.items[i];
        FP_TRY(fp_spend(placement->context, (int64_t)(32 + 2 * node_labels->count)));
        const char *value = fp_label_value(node_labels, term->topology_key);
        if (!value)
            continue;
        fp_term_matcher matcher;
        bool selected;
        FP_TRY(fp_prepare_term(&matcher, term, FP_TERM_REPELS_CLIENT, bound->namespace_name,
                               placement));
        FP_TRY(fp_term_selects_client(&selected, &matcher, placement));
        if (selected)
            closed[(*count)++] = (closed_label){{term->topology_key, value}, bound};
    }
    return FP_OK;
}

static size_t sort_without_repeats(closed_label *closed, size_t count)
{
    qsort(closed, count, sizeof *closed, by_label_and_pod);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || by_label(&closed[kept - 1], &closed[i]) != 0)
            closed[kept++] = closed[i];
    }
    return kept;
}

/* Running pods may use any number of keys, so each node looks its own labels up. */
static fp_status apply_running_anti_affinity(fp_placement *placement)
{
    size_t term_count = 0;
    for (size_t i = 0; i < placement->bound_count; i++)
        term_count += placement->bound[i].pod->anti_affinity.count;
    closed_label *closed;
    size_t count = 0;
    FP_TRY(FP_ALLOC(placement->context, closed, term_count));
    for (size_t i = 0; i < placement->bound_count; i++)
        FP_TRY(add_closed_labels(closed, &count, &placement->bound[i], placement));
    count = sort_without_repeats(closed, count);
    for (size_t node = 0; count > 0 && node < placement->spec->node_count; node++) {
        const fp_labels *labels = &placement->spec->nodes[node].labels;
        FP_TRY(fp_spend(placement->context, (int64_t)(32 * labels->count)));
        for (size_t i = 0; i < labels->count; i++) {
            const closed_label *found = bsearch(&(closed_label){.label = labels->items[i]}, closed,
                                                count, sizeof *closed, by_label);
            if (found)
                FP_TRY(fp_exclude_node(placement, node,
                                       "podAntiAffinity: %s keeps the client out of its %.200s",
                                       fp_pod_label(found->by).text, found->label.key));
        }
    }
    return FP_OK;
}

/* One term of the client's affinity. */
typedef struct attraction {
    const char *key;
    fp_term_matcher matcher;
    fp_domains domains;
    bool *has_pod; /* for each domain */
} attraction;

/* A pod attracts the client only if every term selects it. */
static fp_status mark_attracting_pods(bool *found, attraction *terms, size_t count,
                                      fp_placement *placement)
{
    *found = false;
    for (size_t i = 0; i < placement->bound_count; i++) {
        const fp_bound_pod *bound = &placement->bound[i];
        bool selected = true;
        for (size_t term = 0; selected && term < count; term++)
            FP_TRY(fp_term_selects(&selected, &terms[term].matcher, bound, placement));
        for (size_t term = 0; selected && term < count; term++) {
            const uint32_t domain = terms[term].domains.of_node[bound->node];
            if (domain != FP_NO_DOMAIN)
                *found = terms[term].has_pod[domain] = true;
        }
    }
    return FP_OK;
}

static fp_status exclude_unattracted(fp_placement *placement, const attraction *term,
                                     bool starts_anywhere)
{
    for (size_t i = 0; i < placement->spec->node_count; i++) {
        const uint32_t domain = term->domains.of_node[i];
        if (domain == FP_NO_DOMAIN)
            FP_TRY(
                fp_exclude_node(placement, i, "podAffinity: it lacks the label %.200s", term->key));
        else if (!starts_anywhere && !term->has_pod[domain])
            FP_TRY(fp_exclude_node(placement, i, "podAffinity: no selected pod has the same %.200s",
                                   term->key));
    }
    return FP_OK;
}

/*
 * With no pod to join, a client that selects itself may start on any node. The others must then
 * share each of the terms' domains with it.
 */
static fp_status keep_together(fp_placement *placement, const attraction *terms, size_t count)
{
    fp_domains together = terms[0].domains;
    for (size_t term = 1; term < count; term++)
        FP_TRY(fp_split_domains(&together, &terms[term].domains, placement));
    placement->rules[placement->rule_count++] =
        (fp_sharing_rule){.name = "podAffinity", .topology_key = terms[0].key, .domains = together};
    return FP_OK;
}

static fp_status apply_own_affinity(fp_placement *placement, const fp_pod_terms *given)
{
    attraction *terms;
    FP_TRY(FP_ALLOC(placement->context, terms, given->count));
    for (size_t i = 0; i < given->count; i++) {
        terms[i].key = given->items[i].topology_key;
        FP_TRY(fp_prepare_term(&terms[i].matcher, &given->items[i], FP_TERM_ATTRACTS,
                               placement->namespace_name, placement));
        FP_TRY(fp_domains_of(&terms[i].domains, placement, terms[i].key));
        FP_TRY(FP_ALLOC(placement->context, terms[i].has_pod, terms[i].domains.count));
    }
    bool found;
    FP_TRY(mark_attracting_pods(&found, terms, given->count, placement));
    bool starts_anywhere = !found;
    for (size_t i = 0; starts_anywhere && i < given->count; i++)
        FP_TRY(fp_term_selects_client(&starts_anywhere, &terms[i].matcher, placement));
    for (size_t i = 0; i < given->count; i++)
        FP_TRY(exclude_unattracted(placement, &terms[i], starts_anywhere));
    return starts_anywhere ? keep_together(placement, terms, given->count) : FP_OK;
}

fp_status fp_apply_affinities(fp_placement *placement)
{
    const fp_pod *pod = placement->pod;
    if (pod->affinity.count > 0)
        FP_TRY(apply_own_affinity(placement, &pod->affinity));
    for (size_t i = 0; i < pod->anti_affinity.count; i++)
        FP_TRY(apply_own_anti_affinity(placement, &pod->anti_affinity.items[i]));
    return apply_running_anti_affinity(placement);
}

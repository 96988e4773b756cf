/* Label selectors, made ready to be tried on many objects, and the filter of nodes that uses them.
 */
#ifndef FEDPLAN_KUBERNETES_MATCHING_H
#define FEDPLAN_KUBERNETES_MATCHING_H

#include "rules.h"

/* Matches that must all hold. Their values are sorted, since a list may name every node. */
typedef struct fp_matcher {
    fp_match *matches;
    size_t count;
    bool selects_nothing;
} fp_matcher;

/* The keys of matchLabelKeys and mismatchLabelKeys, and the labels that give them their values. */
typedef struct fp_label_keys {
    fp_texts same;
    fp_texts different;
    fp_labels labels;
} fp_label_keys;

/* `selector` and `keys` may be NULL. */
fp_status fp_prepare_matcher(fp_matcher *matcher, const fp_label_selector *selector,
                             const fp_label_keys *keys, fp_context *context);
fp_status fp_prepare_matches(fp_matcher *matcher, fp_matches matches, fp_context *context);

fp_status fp_match_labels(bool *selected, const fp_matcher *matcher, const fp_labels *labels,
                          fp_context *context);

/* `match` is a matcher's. `value` is NULL for a label that is missing. */
bool fp_match_value(const fp_match *match, const char *value);

/* Copies the texts in sorted order, for fp_has_text. */
fp_status fp_sort_texts(fp_texts *sorted, fp_texts texts, fp_context *context);
bool fp_has_text(const fp_texts *sorted, const char *text);

/* Which nodes the client's pod may run on, whatever else runs there. */
typedef struct fp_node_filter {
    const fp_pod *pod; /* the client's, or one with no rules */
    /* One of each for each term of its node affinity. */
    fp_matcher *expressions;
    fp_matcher *fields;
} fp_node_filter;

fp_status fp_prepare_node_filter(fp_node_filter *filter, const fp_kubernetes_spec *spec,
                                 fp_context *context);

/* Each sets *reason if it keeps the pod off the node, and otherwise leaves it as it is. */
fp_status fp_filter_node(const char **reason, const fp_kubernetes_node *node,
                         const fp_node_filter *filter, fp_context *context);
/* nodeSelector and node affinity alone. */
fp_status fp_filter_by_labels(const char **reason, const fp_kubernetes_node *node,
                              const fp_node_filter *filter, fp_context *context);
fp_status fp_filter_by_taints(const char **reason, const fp_kubernetes_node *node,
                              const fp_node_filter *filter, fp_context *context);

#endif

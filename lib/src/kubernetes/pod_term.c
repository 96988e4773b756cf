#include "pod_term.h"

fp_status fp_prepare_term(fp_term_matcher *matcher, const fp_pod_term *term, fp_term_role role,
                          const char *namespace_name, fp_placement *placement)
{
    fp_context *context = placement->context;
    const fp_label_keys keys = {term->match_label_keys, term->mismatch_label_keys,
                                placement->pod->labels};
    const bool has_namespaces = term->namespaces.count > 0 || term->namespace_selector;
    *matcher =
        (fp_term_matcher){.role = role, .only_namespace = has_namespaces ? NULL : namespace_name};
    FP_TRY(fp_prepare_matcher(&matcher->labels, term->selector,
                              role == FP_TERM_REPELS_CLIENT ? NULL : &keys, context));
    FP_TRY(fp_sort_texts(&matcher->namespaces, term->namespaces, context));
    return fp_prepare_matcher(&matcher->namespace_labels, term->namespace_selector, NULL, context);
}

/*
 * Of a namespace that is not listed, only the label with its name is known. If another label
 * decides, the answer is the one that lets more clients fit, so that the count is an upper bound.
 */
static fp_status guess_namespace(bool *selected, const fp_term_matcher *matcher, const char *name,
                                 fp_placement *placement)
{
    const fp_matcher *wanted = &matcher->namespace_labels;
    FP_TRY(fp_spend(placement->context, (int64_t)(8 * wanted->count)));
    bool known = true;
    *selected = !wanted->selects_nothing;
    for (size_t i = 0; *selected && i < wanted->count; i++) {
        if (strcmp(wanted->matches[i].key, "kubernetes.io/metadata.name") == 0)
            *selected = fp_match_value(&wanted->matches[i], name);
        else
            known = false;
    }
    if (*selected && !known) {
        placement->doubts.namespace_labels = true;
        *selected = matcher->role == FP_TERM_ATTRACTS;
    }
    return FP_OK;
}

/*
 * For a namespace that the client's own term turns down. kube-scheduler 1.34.3 selects it all the
 * same if the selector only negates (NotIn, DoesNotExist), against what the API documents.
 */
static fp_status doubt_negation(const fp_term_matcher *matcher, fp_placement *placement)
{
    bool only_negates;
    FP_TRY(fp_match_labels(&only_negates, &matcher->namespace_labels, &(fp_labels){0},
                           placement->context));
    placement->doubts.negated_namespaces |= only_negates;
    return FP_OK;
}

static fp_status selects_namespace(bool *selected, const fp_term_matcher *matcher, const char *name,
                                   fp_placement *placement)
{
    if (matcher->only_namespace) {
        *selected = strcmp(matcher->only_namespace, name) == 0;
        return FP_OK;
    }
    *selected = fp_has_text(&matcher->namespaces, name);
    if (*selected)
        return FP_OK;
    const fp_labels *labels = fp_namespace_labels(placement, name);
    if (labels)
        FP_TRY(fp_match_labels(selected, &matcher->namespace_labels, labels, placement->context));
    else
        FP_TRY(guess_namespace(selected, matcher, name, placement));
    return *selected || matcher->role == FP_TERM_REPELS_CLIENT ? FP_OK
                                                               : doubt_negation(matcher, placement);
}

fp_status fp_term_selects(bool *selected, const fp_term_matcher *matcher, const fp_bound_pod *bound,
                          fp_placement *placement)
{
    FP_TRY(fp_spend(placement->context, 4));
    FP_TRY(fp_match_labels(selected, &matcher->labels, &bound->pod->labels, placement->context));
    if (!*selected)
        return FP_OK;
    FP_TRY(selects_namespace(selected, matcher, bound->namespace_name, placement));
    if (!*selected && matcher->only_namespace && placement->namespace_assumed)
        placement->doubts.own_namespace = true;
    return FP_OK;
}

fp_status fp_term_selects_client(bool *selected, const fp_term_matcher *matcher,
                                 fp_placement *placement)
{
    const fp_pod *pod = placement->pod;
    bool by_labels;
    FP_TRY(fp_match_labels(&by_labels, &matcher->labels, &pod->labels, placement->context));
    const bool labels_may_differ = pod->labels_unknown && matcher->labels.count > 0;
    bool by_namespace = false;
    if (by_labels || labels_may_differ)
        FP_TRY(selects_namespace(&by_namespace, matcher, placement->namespace_name, placement));
    if (by_labels && !by_namespace && placement->namespace_assumed)
        placement->doubts.own_namespace = true;
    if (by_namespace && !by_labels)
        placement->doubts.own_labels = true;
    *selected = by_labels && by_namespace;
    return FP_OK;
}

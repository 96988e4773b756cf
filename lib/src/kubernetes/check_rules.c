/* Checks of labels, selectors and the rules that are made of them. */
#include "base/check.h"
#include "pool/pool_check.h"
#include "rules.h"

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"

/* One text may be compared with those of every pod, so a long one would multiply the work. */
static fp_status check_length(const char *text, const char *what, fp_context *context)
{
    if (!text || strnlen(text, FP_MAX_POD_LABEL_BYTES + 1) <= FP_MAX_POD_LABEL_BYTES)
        return FP_OK;
    return fp_fail(context, FP_OVER_LIMIT, FP_HERE, "has a %s of %zu bytes, and the limit is %d",
                   what, strlen(text), FP_MAX_POD_LABEL_BYTES);
}

fp_status fp_check_labels(const fp_labels *labels, size_t limit, fp_context *context)
{
    FP_TRY(fp_check_list(context, "", labels->items, labels->count, 0, limit));
    for (size_t i = 0; i < labels->count; i++) {
        if (!labels->items[i].key || !labels->items[i].value)
            return fp_fail(context, FP_INVALID, FP_HERE, "has a NULL key or value");
        FP_TRY(check_length(labels->items[i].key, "label's key", context));
        FP_TRY(check_length(labels->items[i].value, "label's value", context));
    }
    return FP_OK;
}

static fp_status check_texts(const fp_texts *texts, const char *member, size_t limit,
                             fp_context *context)
{
    FP_TRY(fp_check_list(context, member, texts->items, texts->count, 0, limit));
    for (size_t i = 0; i < texts->count; i++) {
        if (!texts->items[i])
            return fp_fail(context, FP_INVALID, fp_at("%s/%zu", member, i), "is NULL");
    }
    return FP_OK;
}

static fp_status check_key(const char *key, const char *member, fp_context *context)
{
    return key ? FP_OK : fp_fail(context, FP_INVALID, fp_at("%s", member), "is required");
}

static fp_status check_match(const fp_match *match, fp_context *context)
{
    FP_TRY(check_key(match->key, "key", context));
    FP_TRY(fp_check_choice(context, "operator", match->operation, FP_MATCH_LESS));
    return check_texts(&match->values, "values", SIZE_MAX, context);
}

static fp_status check_matches(const fp_matches *matches, const char *member, size_t limit,
                               fp_context *context)
{
    FP_TRY(fp_check_list(context, member, matches->items, matches->count, 0, limit));
    for (size_t i = 0; i < matches->count; i++)
        FP_TRY_IN(context, fp_at("%s/%zu", member, i), check_match(&matches->items[i], context));
    return FP_OK;
}

static fp_status check_selector(const fp_label_selector *selector, size_t limit,
                                fp_context *context)
{
    if (!selector)
        return FP_OK;
    FP_TRY_IN(context, fp_at("matchLabels"), fp_check_labels(&selector->labels, limit, context));
    return check_matches(&selector->expressions, "matchExpressions", limit, context);
}

static fp_status check_term(const fp_pod_term *term, size_t limit, fp_context *context)
{
    FP_TRY(check_key(term->topology_key, "topologyKey", context));
    FP_TRY_IN(context, fp_at("labelSelector"), check_selector(term->selector, limit, context));
    FP_TRY_IN(context, fp_at("namespaceSelector"),
              check_selector(term->namespace_selector, limit, context));
    FP_TRY(check_texts(&term->namespaces, "namespaces", SIZE_MAX, context));
    FP_TRY(check_texts(&term->match_label_keys, "matchLabelKeys", limit, context));
    return check_texts(&term->mismatch_label_keys, "mismatchLabelKeys", limit, context);
}

static fp_status check_terms(const fp_pod_terms *terms, bool is_client, fp_context *context)
{
    FP_TRY(fp_check_list(context, "", terms->items, terms->count, 0,
                         is_client ? FP_MAX_POD_RULES : SIZE_MAX));
    for (size_t i = 0; i < terms->count; i++)
        FP_TRY_IN(context, fp_at("%zu", i),
                  check_term(&terms->items[i], is_client ? FP_MAX_POD_MATCHES : SIZE_MAX, context));
    return FP_OK;
}

static fp_status check_node_term(const fp_node_term *term, fp_context *context)
{
    FP_TRY(check_matches(&term->expressions, "matchExpressions", FP_MAX_POD_MATCHES, context));
    return check_matches(&term->fields, "matchFields", FP_MAX_POD_MATCHES, context);
}

static fp_status check_node_affinity(const fp_node_affinity *affinity, fp_context *context)
{
    if (!affinity)
        return FP_OK;
    FP_TRY(
        fp_check_list(context, "", affinity->terms, affinity->term_count, 0, FP_MAX_POD_MATCHES));
    for (size_t i = 0; i < affinity->term_count; i++)
        FP_TRY_IN(context, fp_at("%zu", i), check_node_term(&affinity->terms[i], context));
    return FP_OK;
}

static fp_status check_spread(const fp_topology_spread *spread, fp_context *context)
{
    if (spread->schedule_anyway)
        return FP_OK;
    FP_TRY(check_key(spread->topology_key, "topologyKey", context));
    FP_TRY(fp_check_count(context, "maxSkew", spread->max_skew, 1, FP_MAX_INTEGER));
    FP_TRY_IN(context, fp_at("labelSelector"),
              check_selector(spread->selector, FP_MAX_POD_MATCHES, context));
    return check_texts(&spread->match_label_keys, "matchLabelKeys", FP_MAX_POD_MATCHES, context);
}

static fp_status check_client_rules(const fp_pod *pod, fp_context *context)
{
    FP_TRY_IN(context, fp_at("affinity/nodeAffinity/" REQUIRED "/nodeSelectorTerms"),
              check_node_affinity(pod->node_affinity, context));
    FP_TRY_IN(context, fp_at("affinity/podAffinity/" REQUIRED),
              check_terms(&pod->affinity, true, context));
    FP_TRY(fp_check_list(context, "topologySpreadConstraints", pod->spreads, pod->spread_count, 0,
                         FP_MAX_POD_RULES));
    for (size_t i = 0; i < pod->spread_count; i++)
        FP_TRY_IN(context, fp_at("topologySpreadConstraints/%zu", i),
                  check_spread(&pod->spreads[i], context));
    if (pod->labels.count > FP_MAX_POD_MATCHES)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                       "belongs to a pod with %zu labels, and the limit is %d", pod->labels.count,
                       FP_MAX_POD_MATCHES);
    return FP_OK;
}

fp_status fp_check_pod_rules(const fp_pod *pod, bool is_client, fp_context *context)
{
    FP_TRY(check_length(pod->namespace_name, "namespace", context));
    FP_TRY(fp_check_labels(&pod->labels, SIZE_MAX, context));
    FP_TRY_IN(context, fp_at("affinity/podAntiAffinity/" REQUIRED),
              check_terms(&pod->anti_affinity, is_client, context));
    return is_client ? check_client_rules(pod, context) : FP_OK;
}

fp_status fp_check_quota(const fp_resource_quota *quota, fp_context *context)
{
    FP_TRY(check_length(quota->namespace_name, "namespace", context));
    FP_TRY_IN(context, fp_at("status/hard"), fp_check_resources(&quota->hard, SIZE_MAX, context));
    FP_TRY_IN(context, fp_at("status/used"), fp_check_resources(&quota->used, SIZE_MAX, context));
    FP_TRY(check_texts(&quota->scopes, "spec/scopes", SIZE_MAX, context));
    return check_matches(&quota->scope_selector, "spec/scopeSelector/matchExpressions", SIZE_MAX,
                         context);
}

/*
 * The schemas of selectors and terms are closed, unlike those of the objects around them. A
 * misspelt "matchLabels" would otherwise leave an empty selector, which selects everything.
 */
#include "pod_rules.h"

#include "import/amounts.h"

#include <string.h>

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

fp_status api_decode_labels(void *member, json_t *value, const api_field *field,
                            fp_context *context)
{
    if (!json_is_object(value))
        return api_wrong_type(context, value, "a map of labels");
    fp_label *items;
    FP_TRY(FP_ALLOC(context, items, json_object_size(value)));
    fp_label *item = items;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at), item++) {
        item->key = json_object_iter_key(at);
        FP_TRY_IN(context, fp_at_key(item->key),
                  api_decode_text(&item->value, json_object_iter_value(at), field, context));
    }
    *(fp_labels *)member = (fp_labels){items, json_object_size(value)};
    return FP_OK;
}

fp_status api_decode_texts(void *member, json_t *value, const api_field *field, fp_context *context)
{
    typedef const char *text;
    static const api_field list = API_LIST("", fp_texts, items, count, text, api_decode_text);
    (void)field;
    return api_decode_list(member, value, &list, context);
}

fp_status api_decode_is_one_of(void *member, json_t *value, const api_field *field,
                               fp_context *context)
{
    const char *text;
    FP_TRY(api_decode_text(&text, value, field, context));
    for (const api_choice *choice = field->choices; choice->name; choice++)
        *(bool *)member |= strcmp(text, choice->name) == 0;
    return FP_OK;
}

/* Sets a bool to the value of the field's choice. */
static fp_status decode_either(void *member, json_t *value, const api_field *field,
                               fp_context *context)
{
    unsigned choice;
    FP_TRY(api_decode_choice(&choice, value, field, context));
    *(bool *)member = choice != 0;
    return FP_OK;
}

#define TEXTS(key, type, member) API_TYPED(key, type, member, fp_texts, api_decode_texts, )
#define EITHER(key, member, names) \
    API_TYPED(key, fp_topology_spread, member, bool, decode_either, .choices = (names))
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member
#define MATCHES(key, type, member, inner) API_OBJECTS(key, type, member.items, member.count, inner)

static const api_choice operators[] = {{"In", FP_MATCH_IN},
                                       {"NotIn", FP_MATCH_NOT_IN},
                                       {"Exists", FP_MATCH_EXISTS},
                                       {"DoesNotExist", FP_MATCH_DOES_NOT_EXIST},
                                       {"Gt", FP_MATCH_GREATER},
                                       {"Lt", FP_MATCH_LESS},
                                       {0}};
static const api_field match_fields[] = {
    API_TEXT("key", fp_match, key, .required = true, .alias = "scopeName"),
    API_CHOICE("operator", fp_match, operation, operators, .required = true),
    TEXTS("values", fp_match, values),
};
static API_SCHEMA(match_schema, NULL, fp_match, match_fields);

static const api_field selector_fields[] = {
    API_FIELD("matchLabels", fp_label_selector, labels, api_decode_labels),
    MATCHES("matchExpressions", fp_label_selector, expressions, match_schema),
};
static API_SCHEMA(selector_schema, NULL, fp_label_selector, selector_fields);

static const api_field node_term_fields[] = {
    MATCHES("matchExpressions", fp_node_term, expressions, match_schema),
    MATCHES("matchFields", fp_node_term, fields, match_schema),
};
static API_SCHEMA(node_term_schema, NULL, fp_node_term, node_term_fields);

static const api_field node_terms_fields[] = {
    API_OBJECTS("nodeSelectorTerms", fp_node_affinity, terms, term_count, node_term_schema,
                .required = true),
};
static API_SCHEMA(node_terms_schema, NULL, fp_node_affinity, node_terms_fields);

static const api_field pod_term_fields[] = {
    API_TEXT("topologyKey", fp_pod_term, topology_key, .required = true),
    API_POINTER("labelSelector", fp_pod_term, selector, selector_schema),
    TEXTS("namespaces", fp_pod_term, namespaces),
    API_POINTER("namespaceSelector", fp_pod_term, namespace_selector, selector_schema),
    TEXTS("matchLabelKeys", fp_pod_term, match_label_keys),
    TEXTS("mismatchLabelKeys", fp_pod_term, mismatch_label_keys),
};
static API_SCHEMA(pod_term_schema, NULL, fp_pod_term, pod_term_fields);

/* Any of the three kinds of affinity. */
typedef struct affinity_kind {
    const fp_node_affinity *node_terms;
    fp_pod_terms pod_terms;
    json_t *preferred;
} affinity_kind;

static const api_field to_nodes_fields[] = {
    API_POINTER(REQUIRED, affinity_kind, node_terms, node_terms_schema),
    API_JSON(PREFERRED, affinity_kind, preferred),
};
static const api_field to_pods_fields[] = {
    MATCHES(REQUIRED, affinity_kind, pod_terms, pod_term_schema),
    API_JSON(PREFERRED, affinity_kind, preferred),
};
static API_SCHEMA(to_nodes_schema, NULL, affinity_kind, to_nodes_fields);
static API_SCHEMA(to_pods_schema, NULL, affinity_kind, to_pods_fields);

typedef struct affinity {
    affinity_kind to_nodes;
    affinity_kind to_pods;
    affinity_kind against_pods;
} affinity;

static const api_field affinity_fields[] = {
    API_OBJECT("nodeAffinity", affinity, to_nodes, to_nodes_schema),
    API_OBJECT("podAffinity", affinity, to_pods, to_pods_schema),
    API_OBJECT("podAntiAffinity", affinity, against_pods, to_pods_schema),
};
static API_SCHEMA(affinity_schema, NULL, affinity, affinity_fields);

static const api_choice anyway[] = {{"DoNotSchedule", false}, {"ScheduleAnyway", true}, {0}};
static const api_choice ignores[] = {{"Honor", false}, {"Ignore", true}, {0}};
static const api_choice honors[] = {{"Honor", true}, {"Ignore", false}, {0}};
static const api_field spread_fields[] = {
    API_TEXT("topologyKey", fp_topology_spread, topology_key, .required = true),
    API_TYPED("maxSkew", fp_topology_spread, max_skew, int64_t, api_decode_positive_count,
              .required = true),
    API_POINTER("labelSelector", fp_topology_spread, selector, selector_schema),
    TEXTS("matchLabelKeys", fp_topology_spread, match_label_keys),
    API_COUNT("minDomains", fp_topology_spread, min_domains),
    EITHER("whenUnsatisfiable", schedule_anyway, anyway),
    EITHER("nodeAffinityPolicy", ignores_node_affinity, ignores),
    EITHER("nodeTaintsPolicy", honors_taints, honors),
};
static API_SCHEMA(spread_schema, NULL, fp_topology_spread, spread_fields);

static const api_field port_fields[] = {
    API_COUNT("containerPort", fp_container_port, container_port),
    API_COUNT("hostPort", fp_container_port, host_port),
    API_TEXT("protocol", fp_container_port, protocol),
    API_TEXT("hostIP", fp_container_port, host_ip),
};
static API_OPEN_SCHEMA(port_schema, fp_container_port, port_fields);

static const api_field metadata_fields[] = {
    API_TEXT("name", fp_pod, name),
    API_TEXT("namespace", fp_pod, namespace_name),
    API_FIELD("labels", fp_pod, labels, api_decode_labels),
};
static API_OPEN_SCHEMA(metadata_schema, fp_pod, metadata_fields);

fp_status api_decode_scope_selector(void *member, json_t *value, const api_field *field,
                                    fp_context *context)
{
    (void)field;
    fp_label_selector selector;
    FP_TRY(api_decode_object(&selector, value, &selector_schema, context));
    *(fp_matches *)member = selector.expressions;
    return FP_OK;
}

/* Turns a refusal into a warning. A listing may have thousands, so only the first is given. */
static fp_status leave_out(fp_status status, const char *part, fp_context *context)
{
    static const char opening[] = "The count leaves out what it cannot read in a pod";
    if (status != FP_INVALID)
        return status;
    const fp_error error = context->error;
    context->error = (fp_error){0};
    for (const fp_warning *warning = context->warnings; warning; warning = warning->next) {
        if (strncmp(warning->message, opening, strlen(opening)) == 0)
            return FP_OK;
    }
    return fp_warn(context, FP_CODE(constraint_not_applied),
                   "%s, so fewer clients may fit: %s%s %s", opening, part, error.pointer,
                   error.message);
}

static bool is_given(const json_t *value)
{
    return value && !json_is_null(value);
}

fp_status api_read_pod_metadata(fp_pod *pod, json_t *metadata, fp_context *context)
{
    if (!is_given(metadata))
        return FP_OK;
    pod->terminating = is_given(json_object_get(metadata, "deletionTimestamp"));
    return leave_out(api_decode_members(pod, metadata, &metadata_schema, context), "metadata",
                     context);
}

static bool looks_across_namespaces(const affinity_kind *kind)
{
    bool across = false;
    for (size_t i = 0; i < kind->pod_terms.count; i++) {
        const fp_pod_term *term = &kind->pod_terms.items[i];
        across |= term->namespaces.count > 0 || term->namespace_selector;
    }
    for (size_t i = 0; i < json_array_size(kind->preferred); i++) {
        const json_t *term = json_object_get(json_array_get(kind->preferred, i), "podAffinityTerm");
        across |= json_array_size(json_object_get(term, "namespaces")) > 0 ||
                  is_given(json_object_get(term, "namespaceSelector"));
    }
    return across;
}

static fp_status decode_affinity(fp_pod *pod, json_t *value, fp_context *context)
{
    affinity found;
    FP_TRY(api_decode_object(&found, value, &affinity_schema, context));
    pod->node_affinity = found.to_nodes.node_terms;
    pod->affinity = found.to_pods.pod_terms;
    pod->anti_affinity = found.against_pods.pod_terms;
    pod->looks_across_namespaces =
        looks_across_namespaces(&found.to_pods) || looks_across_namespaces(&found.against_pods);
    return FP_OK;
}

fp_status api_read_pod_rules(fp_pod *pod, const json_t *spec, bool is_client, fp_context *context)
{
    static const api_field list = API_OBJECTS("", fp_pod, spreads, spread_count, spread_schema);
    pod->host_network = json_is_true(json_object_get(spec, "hostNetwork"));
    json_t *affinities = json_object_get(spec, "affinity");
    if (is_given(affinities))
        FP_TRY(leave_out(decode_affinity(pod, affinities, context), "affinity", context));
    if (!is_client)
        return FP_OK;
    pod->priority_class = json_string_value(json_object_get(spec, "priorityClassName"));
    pod->has_deadline = is_given(json_object_get(spec, "activeDeadlineSeconds"));
    json_t *spreads = json_object_get(spec, "topologySpreadConstraints");
    if (!is_given(spreads))
        return FP_OK;
    return leave_out(api_decode_list(&pod->spreads, spreads, &list, context),
                     "topologySpreadConstraints", context);
}

fp_status api_read_ports(fp_container *container, json_t *ports, fp_context *context)
{
    static const api_field list = API_OBJECTS("", fp_container, ports, port_count, port_schema);
    if (!is_given(ports))
        return FP_OK;
    return leave_out(api_decode_list(&container->ports, ports, &list, context), "ports", context);
}

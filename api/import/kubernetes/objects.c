#include "objects.h"

#include "import/amounts.h"

#include <string.h>

#define OPEN_SCHEMA(name, type, table) API_SCHEMA(name, NULL, type, table, .open = true)

static fp_status decode_labels(void *member, json_t *value, const api_field *field,
                               fp_context *context)
{
    if (!json_is_object(value))
        return api_wrong_type(context, value, "a map of labels");
    fp_label *items;
    FP_TRY(FP_ALLOC(context, items, json_object_size(value)));
    *(fp_labels *)member = (fp_labels){items, json_object_size(value)};
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at), items++) {
        items->key = json_object_iter_key(at);
        FP_TRY_IN(context, fp_at_key(items->key),
                  api_decode_text(&items->value, json_object_iter_value(at), field, context));
    }
    return FP_OK;
}

/* Sets a bool if the text is one of the field's choices. Kubernetes minds letter case. */
static fp_status decode_is_one_of(void *member, json_t *value, const api_field *field,
                                  fp_context *context)
{
    const char *text;
    FP_TRY(api_decode_text(&text, value, field, context));
    for (const api_choice *choice = field->choices; choice->name; choice++)
        *(bool *)member |= strcmp(text, choice->name) == 0;
    return FP_OK;
}

#define IS_ONE_OF(key, type, member, names) \
    API_TYPED(key, type, member, bool, decode_is_one_of, .choices = (names))

static const api_field requirement_fields[] = {
    API_RESOURCES("requests", fp_requirements, requests),
    API_RESOURCES("limits", fp_requirements, limits),
};
static OPEN_SCHEMA(requirement_schema, fp_requirements, requirement_fields);

static const api_choice always[] = {{.name = "Always"}, {0}};
static const api_field container_fields[] = {
    API_OBJECT("resources", fp_container, resources, requirement_schema),
    IS_ONE_OF("restartPolicy", fp_container, is_sidecar, always),
};
static OPEN_SCHEMA(container_schema, fp_container, container_fields);

static const api_choice exists[] = {{.name = "Exists"}, {0}};
static const api_field toleration_fields[] = {
    API_TEXT("key", fp_toleration, key),
    API_TEXT("value", fp_toleration, value),
    API_TEXT("effect", fp_toleration, effect),
    IS_ONE_OF("operator", fp_toleration, any_value, exists),
};
static OPEN_SCHEMA(toleration_schema, fp_toleration, toleration_fields);

#define POD_SPEC_FIELDS                                                                  \
    API_TEXT("nodeName", fp_pod, node_name),                                             \
        API_OBJECTS("containers", fp_pod, containers, container_count, container_schema, \
                    .required = true),                                                   \
        API_OBJECTS("initContainers", fp_pod, init_containers, init_container_count,     \
                    container_schema),                                                   \
        API_OBJECT("resources", fp_pod, resources, requirement_schema),                  \
        API_RESOURCES("overhead", fp_pod, overhead)

static const api_field client_spec_fields[] = {
    POD_SPEC_FIELDS,
    API_FIELD("nodeSelector", fp_pod, node_selector, decode_labels),
    API_OBJECTS("tolerations", fp_pod, tolerations, toleration_count, toleration_schema),
};
static OPEN_SCHEMA(client_spec_schema, fp_pod, client_spec_fields);

static const api_field running_spec_fields[] = {POD_SPEC_FIELDS};
static OPEN_SCHEMA(running_spec_schema, fp_pod, running_spec_fields);

static const api_choice last_phases[] = {{.name = "Succeeded"}, {.name = "Failed"}, {0}};
static const api_field pod_status_fields[] = {IS_ONE_OF("phase", fp_pod, finished, last_phases)};
static OPEN_SCHEMA(pod_status_schema, fp_pod, pod_status_fields);

static const api_field taint_fields[] = {
    API_TEXT("key", fp_taint, key),
    API_TEXT("value", fp_taint, value),
    API_TEXT("effect", fp_taint, effect),
};
static OPEN_SCHEMA(taint_schema, fp_taint, taint_fields);

static const api_field node_metadata_fields[] = {
    API_TEXT("name", fp_kubernetes_node, name, .required = true),
    API_FIELD("labels", fp_kubernetes_node, labels, decode_labels),
};
static const api_field node_spec_fields[] = {
    API_OBJECTS("taints", fp_kubernetes_node, taints, taint_count, taint_schema),
    API_FLAG("unschedulable", fp_kubernetes_node, unschedulable),
};
static const api_field node_status_fields[] = {
    API_RESOURCES("allocatable", fp_kubernetes_node, allocatable),
};
static OPEN_SCHEMA(node_metadata_schema, fp_kubernetes_node, node_metadata_fields);
static OPEN_SCHEMA(node_spec_schema, fp_kubernetes_node, node_spec_fields);
static OPEN_SCHEMA(node_status_schema, fp_kubernetes_node, node_status_fields);

/* Adds one part of an object, such as its "status", to what *target holds already. */
static fp_status decode_part(void *target, const json_t *object, const char *key,
                             const api_schema *schema, fp_context *context)
{
    json_t *part = json_object_get(object, key);
    if (part && !json_is_null(part))
        FP_TRY_IN(context, fp_at("%s", key), api_decode_members(target, part, schema, context));
    return FP_OK;
}

static fp_status check_kind(const json_t *object, const char *wanted, fp_context *context)
{
    if (!json_is_object(object))
        return api_wrong_type(context, object, "an object");
    const char *kind = json_string_value(json_object_get(object, "kind"));
    if (!kind || strcmp(kind, wanted) == 0)
        return FP_OK;
    return fp_fail(context, FP_INVALID, fp_at("kind"),
                   "must be \"%s\", not \"%.60s\": check which listing went where", wanted, kind);
}

fp_status api_decode_kubernetes_node(void *member, json_t *value, const api_field *field,
                                     fp_context *context)
{
    (void)field;
    FP_TRY(check_kind(value, "Node", context));
    FP_TRY(decode_part(member, value, "metadata", &node_metadata_schema, context));
    FP_TRY(decode_part(member, value, "spec", &node_spec_schema, context));
    return decode_part(member, value, "status", &node_status_schema, context);
}

fp_status api_decode_pod(void *member, json_t *value, const api_field *field, fp_context *context)
{
    (void)field;
    FP_TRY(check_kind(value, "Pod", context));
    if (!json_object_get(value, "spec"))
        return fp_fail(context, FP_INVALID, fp_at("spec"),
                       "is required: give the output of `kubectl get pods -A -o json`");
    FP_TRY(decode_part(member, value, "spec", &running_spec_schema, context));
    return decode_part(member, value, "status", &pod_status_schema, context);
}

fp_status api_decode_pod_spec(void *member, json_t *value, const api_field *field,
                              fp_context *context)
{
    (void)field;
    return api_decode_object(member, value, &client_spec_schema, context);
}

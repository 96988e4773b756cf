#include "objects.h"

#include "import/amounts.h"
#include "pod_rules.h"
#include "resize.h"
#include "unread.h"

#include <string.h>

static const api_field requirement_fields[] = {
    API_RESOURCES("requests", fp_requirements, requests),
    API_RESOURCES("limits", fp_requirements, limits),
};
static API_OPEN_SCHEMA(requirement_schema, fp_requirements, requirement_fields);

static const api_choice always[] = {{.name = "Always"}, {0}};
static const api_field container_fields[] = {
    API_OBJECT("resources", fp_container, resources, requirement_schema),
    API_IS_ONE_OF("restartPolicy", fp_container, is_sidecar, always),
};
static API_OPEN_SCHEMA(container_schema, fp_container, container_fields);

static fp_status decode_container(void *member, json_t *value, const api_field *field,
                                  fp_context *context)
{
    (void)field;
    FP_TRY(api_decode_object(member, value, &container_schema, context));
    return api_read_ports(member, json_object_get(value, "ports"), context);
}

static const api_choice exists[] = {{.name = "Exists"}, {0}};
static const api_field toleration_fields[] = {
    API_TEXT("key", fp_toleration, key),
    API_TEXT("value", fp_toleration, value),
    API_TEXT("effect", fp_toleration, effect),
    API_IS_ONE_OF("operator", fp_toleration, any_value, exists),
};
static API_OPEN_SCHEMA(toleration_schema, fp_toleration, toleration_fields);

#define POD_SPEC_FIELDS                                                                         \
    API_TEXT("nodeName", fp_pod, node_name),                                                    \
        API_LIST("containers", fp_pod, containers, container_count, fp_container,               \
                 decode_container, .required = true),                                           \
        API_LIST("initContainers", fp_pod, init_containers, init_container_count, fp_container, \
                 decode_container),                                                             \
        API_OBJECT("resources", fp_pod, resources, requirement_schema),                         \
        API_RESOURCES("overhead", fp_pod, overhead)

static const api_field client_spec_fields[] = {
    POD_SPEC_FIELDS,
    API_FIELD("nodeSelector", fp_pod, node_selector, api_decode_labels),
    API_OBJECTS("tolerations", fp_pod, tolerations, toleration_count, toleration_schema),
};
static API_OPEN_SCHEMA(client_spec_schema, fp_pod, client_spec_fields);

static const api_field running_spec_fields[] = {POD_SPEC_FIELDS};
static API_OPEN_SCHEMA(running_spec_schema, fp_pod, running_spec_fields);

static const api_choice last_phases[] = {{.name = "Succeeded"}, {.name = "Failed"}, {0}};
static const api_field pod_status_fields[] = {
    API_IS_ONE_OF("phase", fp_pod, finished, last_phases)};
static API_OPEN_SCHEMA(pod_status_schema, fp_pod, pod_status_fields);

static const api_field taint_fields[] = {
    API_TEXT("key", fp_taint, key),
    API_TEXT("value", fp_taint, value),
    API_TEXT("effect", fp_taint, effect),
};
static API_OPEN_SCHEMA(taint_schema, fp_taint, taint_fields);

static const api_field node_metadata_fields[] = {
    API_TEXT("name", fp_kubernetes_node, name, .required = true),
    API_FIELD("labels", fp_kubernetes_node, labels, api_decode_labels),
};
static const api_field node_spec_fields[] = {
    API_OBJECTS("taints", fp_kubernetes_node, taints, taint_count, taint_schema),
    API_FLAG("unschedulable", fp_kubernetes_node, unschedulable),
};
static const api_field capacity_fields[] = {API_AMOUNT("cpu", fp_kubernetes_node, capacity_cpus)};
static API_OPEN_SCHEMA(capacity_schema, fp_kubernetes_node, capacity_fields);
static const api_field node_status_fields[] = {
    API_RESOURCES("allocatable", fp_kubernetes_node, allocatable),
};
static API_OPEN_SCHEMA(node_metadata_schema, fp_kubernetes_node, node_metadata_fields);
static API_OPEN_SCHEMA(node_spec_schema, fp_kubernetes_node, node_spec_fields);
static API_OPEN_SCHEMA(node_status_schema, fp_kubernetes_node, node_status_fields);

static const api_field quota_metadata_fields[] = {
    API_TEXT("name", fp_resource_quota, name),
    API_TEXT("namespace", fp_resource_quota, namespace_name),
};
static const api_field quota_spec_fields[] = {
    API_RESOURCES("hard", fp_resource_quota, hard),
    API_FIELD("scopes", fp_resource_quota, scopes, api_decode_texts),
    API_FIELD("scopeSelector", fp_resource_quota, scope_selector, api_decode_scope_selector),
};
static const api_field quota_status_fields[] = {
    API_RESOURCES("hard", fp_resource_quota, hard),
    API_RESOURCES("used", fp_resource_quota, used),
};
static API_OPEN_SCHEMA(quota_metadata_schema, fp_resource_quota, quota_metadata_fields);
static API_OPEN_SCHEMA(quota_spec_schema, fp_resource_quota, quota_spec_fields);
static API_OPEN_SCHEMA(quota_status_schema, fp_resource_quota, quota_status_fields);

static const api_field namespace_fields[] = {
    API_TEXT("name", fp_kubernetes_namespace, name, .required = true),
    API_FIELD("labels", fp_kubernetes_namespace, labels, api_decode_labels),
};
static API_OPEN_SCHEMA(namespace_schema, fp_kubernetes_namespace, namespace_fields);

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
    FP_TRY(decode_part(member, value, "status", &node_status_schema, context));
    FP_TRY_IN(context, fp_at("status"),
              decode_part(member, json_object_get(value, "status"), "capacity", &capacity_schema,
                          context));
    return FP_OK;
}

fp_status api_decode_pod(void *member, json_t *value, const api_field *field, fp_context *context)
{
    (void)field;
    FP_TRY(fp_check_stop(context));
    FP_TRY(check_kind(value, "Pod", context));
    const json_t *spec = json_object_get(value, "spec");
    if (!spec)
        return fp_fail(context, FP_INVALID, fp_at("spec"),
                       "is required: give the output of `kubectl get pods -A -o json`");
    FP_TRY_IN(context, fp_at("spec"), api_refuse_python_names(spec, context));
    FP_TRY(decode_part(member, value, "spec", &running_spec_schema, context));
    FP_TRY(decode_part(member, value, "status", &pod_status_schema, context));
    FP_TRY(api_read_pod_metadata(member, json_object_get(value, "metadata"), context));
    FP_TRY(api_read_pod_rules(member, spec, false, context));
    return api_read_resize(member, value, context);
}

fp_status api_decode_client_spec(fp_pod *pod, json_t *spec, fp_context *context)
{
    FP_TRY(api_refuse_python_names(spec, context));
    FP_TRY(api_decode_members(pod, spec, &client_spec_schema, context));
    return api_read_pod_rules(pod, spec, true, context);
}

/* The API server goes by the status's `hard`, which follows the spec's. */
fp_status api_decode_quota(void *member, json_t *value, const api_field *field, fp_context *context)
{
    (void)field;
    FP_TRY(check_kind(value, "ResourceQuota", context));
    if (!json_object_get(value, "spec") && !json_object_get(value, "status"))
        return fp_fail(context, FP_INVALID, fp_at("status"),
                       "is required: give the output of `kubectl get resourcequota -o json`");
    FP_TRY_IN(context, fp_at("spec"),
              api_refuse_python_names(json_object_get(value, "spec"), context));
    FP_TRY(decode_part(member, value, "metadata", &quota_metadata_schema, context));
    FP_TRY(decode_part(member, value, "spec", &quota_spec_schema, context));
    return decode_part(member, value, "status", &quota_status_schema, context);
}

fp_status api_decode_namespace(void *member, json_t *value, const api_field *field,
                               fp_context *context)
{
    (void)field;
    FP_TRY(check_kind(value, "Namespace", context));
    return decode_part(member, value, "metadata", &namespace_schema, context);
}

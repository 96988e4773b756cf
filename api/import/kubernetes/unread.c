#include "unread.h"

#include "read/suggest.h"

#include <string.h>

/* Whether anything is set at a path of keys, in which "*" stands for each item of a list. */
static bool is_set(const json_t *value, const char *const *path)
{
    if (!*path)
        return json_object_size(value) || json_array_size(value) || json_string_length(value) ||
               json_number_value(value) != 0;
    if (strcmp(*path, "*") != 0)
        return value && is_set(json_object_get(value, *path), path + 1);
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (is_set(json_array_get(value, i), path + 1))
            return true;
    }
    return false;
}

static bool has_other_scheduler(const json_t *spec)
{
    const char *name = json_string_value(json_object_get(spec, "schedulerName"));
    return name && name[0] && strcmp(name, "default-scheduler") != 0;
}

static fp_status warn(const char *constraint, fp_context *context)
{
    return fp_warn(context, FP_CODE(constraint_not_applied),
                   "The count leaves out the pod's %s, so fewer clients may fit.", constraint);
}

fp_status api_warn_of_constraints(const json_t *spec, bool admitted, fp_context *context)
{
    static const struct {
        const char *name;
        const char *path[4];
    } constraints[] = {
        {"persistentVolumeClaim", {"volumes", "*", "persistentVolumeClaim"}},
        {"ephemeral volume", {"volumes", "*", "ephemeral"}},
        {"resourceClaims", {"resourceClaims"}},
        {"schedulingGates", {"schedulingGates"}},
    };
    for (size_t i = 0; i < FP_COUNT_OF(constraints); i++) {
        if (is_set(spec, constraints[i].path))
            FP_TRY(warn(constraints[i].name, context));
    }
    if (has_other_scheduler(spec))
        FP_TRY(warn("schedulerName", context));
    if (admitted || !is_set(spec, (const char *[]){"runtimeClassName", NULL}))
        return FP_OK;
    return fp_warn(context, FP_CODE(constraint_not_applied),
                   "The count leaves out the overhead and the nodeSelector of the pod's "
                   "runtimeClassName, so fewer clients may fit. Send the Pod that `kubectl create "
                   "--dry-run=server -o json` prints, which has them.");
}

/* The Python client's to_dict() lists each field, so one that is None there does no harm. */
fp_status api_refuse_python_names(const json_t *spec, fp_context *context)
{
    static const char *const paths[][6] = {
        {"node_name"},
        {"init_containers"},
        {"node_selector"},
        {"topology_spread_constraints"},
        {"priority_class_name"},
        {"active_deadline_seconds"},
        {"runtime_class_name"},
        {"resource_claims"},
        {"scheduling_gates"},
        {"scope_selector"},
        {"job_template"},
        {"affinity", "node_affinity"},
        {"affinity", "pod_affinity"},
        {"affinity", "pod_anti_affinity"},
        {"containers", "*", "ports", "*", "host_port"},
        {"volumes", "*", "persistent_volume_claim"},
    };
    const char *found = json_is_true(json_object_get(spec, "host_network")) ? "host_network" : NULL;
    const char *scheduler = json_string_value(json_object_get(spec, "scheduler_name"));
    if (scheduler && strcmp(scheduler, "default-scheduler") != 0)
        found = "scheduler_name";
    for (size_t i = 0; !found && i < FP_COUNT_OF(paths); i++) {
        if (!is_set(spec, paths[i]))
            continue;
        for (const char *const *key = paths[i]; *key; key++)
            found = *key;
    }
    if (!found)
        return FP_OK;
    return fp_fail(context, FP_INVALID, FP_HERE,
                   "has \"%s\", as the Python client's to_dict() spells it, and fedplan reads the "
                   "API's own names: send kubernetes.client.ApiClient()."
                   "sanitize_for_serialization(result) instead",
                   found);
}

/* The fields of one kind of object that bear on the count. Each list ends with NULL. */
typedef struct known_fields {
    const char *place;
    const char *names[16];
    const char *strangers[8]; /* that belong elsewhere in a pod */
    bool complete;            /* it has no other fields */
} known_fields;

static bool is_listed(const char *const *names, const char *key)
{
    while (*names && strcmp(*names, key) != 0)
        names++;
    return *names != NULL;
}

/* Kubernetes has many fields that we do not read, so only a slip of a letter or two is near. */
static const char *meant_by(const char *key, const known_fields *known)
{
    api_suggester suggester = {.typed = key};
    for (const char *const *name = known->names; *name; name++)
        api_offer_name(&suggester, *name);
    if (!suggester.nearest || suggester.distance > 2)
        return NULL;
    const size_t typed_bytes = strlen(key);
    const size_t name_bytes = strlen(suggester.nearest);
    return typed_bytes <= name_bytes + 1 && name_bytes <= typed_bytes + 1 ? suggester.nearest
                                                                          : NULL;
}

/* A pod may repeat a slip in each container, so `*warned` stops the search at the first. */
static fp_status check_fields(bool *warned, json_t *object, const known_fields *known,
                              fp_context *context)
{
    for (void *at = json_object_iter(object); at && !*warned;
         at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        if (is_listed(known->names, key) || json_is_null(json_object_iter_value(at)))
            continue;
        FP_TRY(fp_spend(context, 4000));
        const char *meant = meant_by(key, known);
        *warned = meant || known->complete || is_listed(known->strangers, key);
        if (*warned)
            FP_TRY(fp_warn(context, FP_CODE(ignored_field),
                           "\"%.60s\" is no field of %s, so the count leaves it out. %s", key,
                           known->place,
                           meant ? fp_at("Did you mean \"%s\"?", meant).text
                                 : "Check its spelling and its indentation."));
    }
    return FP_OK;
}

static const known_fields in_spec = {
    "a pod's spec",
    {"containers", "initContainers", "resources", "overhead", "nodeName", "nodeSelector",
     "tolerations", "affinity", "topologySpreadConstraints", "hostNetwork", "priorityClassName",
     "runtimeClassName", "volumes"},
    {"requests", "limits", "ports", "nodeAffinity", "podAffinity", "podAntiAffinity"},
    false};
static const known_fields in_container = {
    "a container",
    {"resources", "ports", "restartPolicy"},
    {"requests", "limits", "nodeSelector", "tolerations", "affinity", "hostPort", "hostNetwork"},
    false};
static const known_fields in_resources = {
    "\"resources\"", {"requests", "limits", "claims"}, {0}, true};
static const known_fields in_port = {
    "a port", {"containerPort", "hostPort", "hostIP", "protocol", "name"}, {0}, false};

static fp_status check_containers(bool *warned, const json_t *containers, fp_context *context)
{
    for (size_t i = 0; i < json_array_size(containers); i++) {
        json_t *container = json_array_get(containers, i);
        const json_t *ports = json_object_get(container, "ports");
        FP_TRY(check_fields(warned, container, &in_container, context));
        FP_TRY(
            check_fields(warned, json_object_get(container, "resources"), &in_resources, context));
        for (size_t port = 0; port < json_array_size(ports); port++)
            FP_TRY(check_fields(warned, json_array_get(ports, port), &in_port, context));
    }
    return FP_OK;
}

fp_status api_warn_of_slips(json_t *spec, fp_context *context)
{
    bool warned = false;
    FP_TRY(check_fields(&warned, spec, &in_spec, context));
    FP_TRY(check_fields(&warned, json_object_get(spec, "resources"), &in_resources, context));
    FP_TRY(check_containers(&warned, json_object_get(spec, "containers"), context));
    return check_containers(&warned, json_object_get(spec, "initContainers"), context);
}

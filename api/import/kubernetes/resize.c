#include "resize.h"

#include "import/amounts.h"
#include "pod_rules.h"

#include <stdlib.h>
#include <string.h>

typedef struct named_status {
    const char *name;
    const fp_container_status *status; /* NULL until the kubelet reports resources */
    fp_resources allocated;
} named_status;

typedef struct named_statuses {
    named_status *items;
    size_t count;
} named_statuses;

static const api_field actual_fields[] = {API_RESOURCES("requests", fp_container_status, requests)};
static API_OPEN_SCHEMA(actual_schema, fp_container_status, actual_fields);

static const api_field status_fields[] = {
    API_TEXT("name", named_status, name),
    API_POINTER("resources", named_status, status, actual_schema),
    API_RESOURCES("allocatedResources", named_status, allocated),
};
static const named_status unnamed = {.name = ""};
static API_SCHEMA(status_schema, NULL, named_status, status_fields, .open = true,
                  .defaults = &unnamed);

static int by_name(const void *a, const void *b)
{
    return strcmp(((const named_status *)a)->name, ((const named_status *)b)->name);
}

static bool says(const json_t *object, const char *key, const char *wanted)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text && strcmp(text, wanted) == 0;
}

/* Before Kubernetes 1.33 it was a field of the status, and no condition. */
static bool is_infeasible(const json_t *status)
{
    const json_t *conditions = json_object_get(status, "conditions");
    for (size_t i = 0; i < json_array_size(conditions); i++) {
        if (says(json_array_get(conditions, i), "type", "PodResizePending"))
            return says(json_array_get(conditions, i), "reason", "Infeasible");
    }
    return says(status, "resize", "Infeasible");
}

/* The kubelet lists statuses in an order of its own, so they are found by name. */
static fp_status join_statuses(fp_container *containers, const json_t *specs, json_t *listed,
                               bool only_sidecars, fp_context *context)
{
    static const api_field list = API_OBJECTS("", named_statuses, items, count, status_schema);
    if (json_array_size(listed) == 0)
        return FP_OK;
    named_statuses statuses;
    FP_TRY(api_decode_list(&statuses.items, listed, &list, context));
    qsort(statuses.items, statuses.count, sizeof *statuses.items, by_name);
    for (size_t i = 0; i < json_array_size(specs); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(specs, i), "name"));
        const named_status *found = bsearch(&(named_status){.name = name ? name : ""},
                                            statuses.items, statuses.count, sizeof *found, by_name);
        if (!found || !found->status || (only_sidecars && !containers[i].is_sidecar))
            continue;
        fp_container_status *status;
        FP_TRY(FP_ALLOC(context, status, 1));
        *status = (fp_container_status){found->status->requests, found->allocated};
        containers[i].status = status;
    }
    return FP_OK;
}

/* The decoder allocated the containers, so they may be changed. */
static fp_container *writable(const fp_container *const *containers)
{
    fp_container *items;
    memcpy(&items, containers, sizeof(fp_container *));
    return items;
}

fp_status api_read_resize(fp_pod *pod, const json_t *object, fp_context *context)
{
    const json_t *spec = json_object_get(object, "spec");
    const json_t *status = json_object_get(object, "status");
    pod->resize_infeasible = is_infeasible(status);
    FP_TRY_IN(context, fp_at("status/containerStatuses"),
              join_statuses(writable(&pod->containers), json_object_get(spec, "containers"),
                            json_object_get(status, "containerStatuses"), false, context));
    FP_TRY_IN(context, fp_at("status/initContainerStatuses"),
              join_statuses(writable(&pod->init_containers),
                            json_object_get(spec, "initContainers"),
                            json_object_get(status, "initContainerStatuses"), true, context));
    return FP_OK;
}

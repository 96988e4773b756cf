#include "group.h"

#include "read/decode.h"
#include "resources.h"

#include <fedplan/limits.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct group_spec {
    const char *name;
    int64_t replicas;
    int64_t min_replicas;
    int64_t max_replicas;
    int64_t hosts;
    bool suspended;
    api_kuberay_sources sources;
    json_t *labels;
    json_t *template;
} group_spec;

static fp_status decode_map(void *member, json_t *value, const api_field *field,
                            fp_context *context)
{
    if (!json_is_object(value))
        return api_wrong_type(context, value, "a map");
    return api_decode_json(member, value, field, context);
}

static fp_status decode_size(void *member, json_t *value, const api_field *field,
                             fp_context *context)
{
    FP_TRY(api_decode_count(member, value, field, context));
    const int64_t count = *(int64_t *)member;
    return count >= 0 && count <= INT32_MAX
               ? FP_OK
               : api_wrong_type(context, value, "from 0 to 2147483647");
}

#define MAP(key, type, member, ...) API_TYPED(key, type, member, json_t *, decode_map, __VA_ARGS__)
#define SIZE(key, member) API_TYPED(key, group_spec, member, int64_t, decode_size, )

static const api_field group_fields[] = {
    API_TEXT("groupName", group_spec, name),
    SIZE("replicas", replicas),
    SIZE("minReplicas", min_replicas),
    SIZE("maxReplicas", max_replicas),
    SIZE("numOfHosts", hosts),
    API_FLAG("suspend", group_spec, suspended),
    MAP("resources", group_spec, sources.resources),
    MAP("rayStartParams", group_spec, sources.start_params),
    MAP("labels", group_spec, labels),
    MAP("template", group_spec, template, .required = true),
};
static const group_spec default_group = {.max_replicas = INT32_MAX, .hosts = 1};
static API_SCHEMA(group_schema, NULL, group_spec, group_fields, .defaults = &default_group,
                  .open = true);

static const api_field container_fields[] = {
    MAP("limits", api_kuberay_sources, limits),
    MAP("requests", api_kuberay_sources, requests),
};
static API_SCHEMA(container_schema, NULL, api_kuberay_sources, container_fields, .open = true);

static bool mentions_ray_start(const json_t *words)
{
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        const char *next = json_string_value(json_array_get(words, i + 1));
        if (word && (strstr(word, "ray start") ||
                     (next && strcmp(word, "ray") == 0 && strcmp(next, "start") == 0)))
            return true;
    }
    return false;
}

bool api_kuberay_overwrites_command(const json_t *object)
{
    const json_t *annotations = json_object_get(json_object_get(object, "metadata"), "annotations");
    const json_t *value = json_object_get(annotations, "ray.io/overwrite-container-cmd");
    return json_is_true(value) ||
           (json_is_string(value) && strcasecmp(json_string_value(value), "true") == 0);
}

static fp_status read_container(api_kuberay_group *group, group_spec *spec, fp_context *context)
{
    const json_t *container =
        json_array_get(json_object_get(json_object_get(spec->template, "spec"), "containers"), 0);
    if (!json_is_object(container))
        return fp_fail(context, FP_INVALID, fp_at("template"),
                       "needs spec.containers, whose first entry runs Ray");
    group->starts_ray_itself = mentions_ray_start(json_object_get(container, "command")) ||
                               mentions_ray_start(json_object_get(container, "args"));
    group->overwrites_command = api_kuberay_overwrites_command(spec->template);
    json_t *resources = json_object_get(container, "resources");
    group->claims_devices = json_array_size(json_object_get(resources, "claims")) > 0;
    if (resources && !json_is_null(resources))
        FP_TRY_IN(context, fp_at(API_KUBERAY_CONTAINER_AT "/resources"),
                  api_decode_members(&spec->sources, resources, &container_schema, context));
    return FP_OK;
}

static fp_status count_pods(api_kuberay_group *group, const group_spec *spec, fp_context *context)
{
    if (!spec->name)
        return fp_fail(context, FP_INVALID, fp_at("groupName"), "is required");
    int64_t replicas = spec->replicas < spec->max_replicas ? spec->replicas : spec->max_replicas;
    if (spec->replicas < spec->min_replicas)
        replicas = spec->min_replicas;
    fp_node *node = &group->node;
    node->name = spec->name;
    node->count = spec->suspended ? 0 : replicas * spec->hosts;
    group->can_grow = !spec->suspended && replicas < spec->max_replicas;
    if (spec->suspended)
        node->excluded = "suspended: the group has suspend set to true";
    else if (node->count == 0)
        node->excluded = "no pods: set its replicas and minReplicas above 0";
    if (node->count > FP_MAX_NODES)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("replicas"),
                       "gives %" PRId64 " pods, and the limit is %d", node->count, FP_MAX_NODES);
    return FP_OK;
}

static fp_status round_cpus(api_kuberay_group *group, fp_context *context)
{
    const double cpus = group->node.num_cpus;
    if (cpus < 0 && group->node.count > 0)
        return fp_fail(context, FP_INVALID, fp_at(API_KUBERAY_CONTAINER_AT),
                       "has no limit or request for cpu, so Ray will count the CPUs of whichever "
                       "machine it lands on: set one, or set num-cpus in rayStartParams (\"0\" "
                       "keeps clients off the head)");
    group->node.num_cpus = ceil(fmax(cpus, 0));
    if (cpus > 0 && cpus != group->node.num_cpus)
        group->fractional_cpus = cpus;
    return FP_OK;
}

fp_status api_read_kuberay_group(api_kuberay_group *group, json_t *spec, bool is_head,
                                 const fp_resources *wanted, fp_context *context)
{
    group_spec decoded;
    FP_TRY(api_decode_object(&decoded, spec, &group_schema, context));
    *group = (api_kuberay_group){
        .node = {.name = "head", .count = 1},
        .gpu_model = json_string_value(json_object_get(decoded.labels, "ray.io/accelerator-type"))};
    if (!is_head)
        FP_TRY(count_pods(group, &decoded, context));
    FP_TRY(read_container(group, &decoded, context));
    FP_TRY(api_read_kuberay_resources(&group->node, &decoded.sources, wanted, context));
    const char *mig_type = api_kuberay_mig_type(&decoded.sources);
    if (mig_type)
        group->gpu_model = mig_type;
    group->lists_memory = group->node.memory >= 0;
    group->node.memory = fmax(group->node.memory, 0);
    FP_TRY(round_cpus(group, context));
    /* With GPUs the pod stays in, since Flower counts them even where no actor can start. */
    if (group->node.num_cpus == 0 && group->node.num_gpus == 0 && !group->node.excluded)
        group->node.excluded = "no CPUs: Ray is given none there, which keeps clients off it";
    return FP_OK;
}

#include "resources.h"

#include "import/amounts.h"
#include "import/gpus/models.h"
#include "read/json_heap.h"

#include <fedplan/limits.h>

#include <math.h>
#include <string.h>

#define LIMITS_AT API_KUBERAY_CONTAINER_AT "/resources/limits"
#define REQUESTS_AT API_KUBERAY_CONTAINER_AT "/resources/requests"

static const char mig[] = "nvidia.com/mig-";
static const double unknown = -1;
static const double object_store_share = 0.3;
static const double largest_default_store_bytes = 200e9;

/* Reads map[key] into *amount, unless an earlier place has given it. */
static fp_status fall_back(double *amount, json_t *map, const char *map_at, const char *key,
                           fp_context *context)
{
    json_t *value = key ? json_object_get(map, key) : NULL;
    if (*amount != unknown || !value || json_is_null(value))
        return FP_OK;
    fp_status status = api_decode_amount(amount, value, NULL, context);
    if (status == FP_OK && (*amount < 0 || *amount > FP_MAX_AMOUNT))
        status = fp_fail(context, FP_INVALID, FP_HERE, "must be from 0 to 8Ei");
    FP_TRY_IN(context, fp_at("%s/%.120s", map_at, fp_at_key(key).text), status);
    return FP_OK;
}

/* The same for a container, where KubeRay passes over an amount of 0. */
static fp_status fall_back_above_zero(double *amount, json_t *map, const char *map_at,
                                      const char *key, fp_context *context)
{
    double found = unknown;
    FP_TRY(fall_back(&found, map, map_at, key, context));
    if (*amount == unknown && found > 0)
        *amount = found;
    return FP_OK;
}

static bool is_cpu(const char *key)
{
    return strcasecmp(key, "cpu") == 0;
}

static bool is_memory(const char *key)
{
    return strcasecmp(key, "memory") == 0;
}

static bool is_gpu(const char *key)
{
    const size_t bytes = strlen(key);
    if (bytes >= 3 && strcasecmp(key + bytes - 3, "gpu") == 0)
        return true;
    if (strncasecmp(key, mig, strlen(mig)) != 0)
        return false;
    const char *slices = key + strlen(mig);
    const char *after_slices = slices + strspn(slices, "0123456789");
    if (after_slices == slices || strncasecmp(after_slices, "g.", 2) != 0)
        return false;
    const size_t digits = strspn(after_slices + 2, "0123456789");
    return digits > 0 && strcasecmp(after_slices + 2 + digits, "gb") == 0;
}

static bool is_custom(const char *key)
{
    return !is_cpu(key) && !is_memory(key) && !is_gpu(key);
}

static const char *key_where(json_t *map, bool (*suits)(const char *))
{
    for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at)) {
        if (suits(json_object_iter_key(at)))
            return json_object_iter_key(at);
    }
    return NULL;
}

/* What the group says itself, and not through its container. */
static fp_status read_stated(double *amount, const api_kuberay_sources *sources,
                             bool (*suits)(const char *), const char *param, fp_context *context)
{
    *amount = unknown;
    FP_TRY(fall_back(amount, sources->resources, "resources", key_where(sources->resources, suits),
                     context));
    return fall_back(amount, sources->start_params, "rayStartParams", param, context);
}

static fp_status read_cpus(double *cpus, const api_kuberay_sources *sources, fp_context *context)
{
    FP_TRY(read_stated(cpus, sources, is_cpu, "num-cpus", context));
    FP_TRY(fall_back_above_zero(cpus, sources->limits, LIMITS_AT, "cpu", context));
    return fall_back_above_zero(cpus, sources->requests, REQUESTS_AT, "cpu", context);
}

/* Of several kinds of GPU, KubeRay counts the first in sorted order. */
static fp_status read_gpus(double *gpus, const api_kuberay_sources *sources, fp_context *context)
{
    FP_TRY(read_stated(gpus, sources, is_gpu, "num-gpus", context));
    json_t *limits = *gpus == unknown ? sources->limits : NULL;
    const char *first = NULL;
    for (void *at = json_object_iter(limits); at; at = json_object_iter_next(limits, at)) {
        const char *key = json_object_iter_key(at);
        double count = unknown;
        if (is_gpu(key) && (!first || strcmp(key, first) < 0))
            FP_TRY(fall_back(&count, limits, LIMITS_AT, key, context));
        if (count > 0) {
            first = key;
            *gpus = count;
        }
    }
    *gpus = ceil(fmax(*gpus, 0));
    return FP_OK;
}

const char *api_kuberay_mig_type(const api_kuberay_sources *sources)
{
    const char *smallest = NULL;
    json_t *limits = sources->limits;
    for (void *at = json_object_iter(limits); at; at = json_object_iter_next(limits, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *count = json_object_iter_value(at);
        const bool is_none = json_is_string(count) ? strcmp(json_string_value(count), "0") == 0
                                                   : json_number_value(count) == 0;
        if (is_none || strncasecmp(key, mig, strlen(mig)) != 0 || !is_gpu(key))
            continue;
        if (!smallest || api_mig_memory_bytes(key) < api_mig_memory_bytes(smallest))
            smallest = key + strlen(mig);
    }
    return smallest;
}

/* Ray lists the whole limit as its memory, but the object store comes out of the same limit. */
static fp_status read_memory(double *memory, const api_kuberay_sources *sources,
                             fp_context *context)
{
    double stated, limit = unknown, store = unknown;
    FP_TRY(read_stated(&stated, sources, is_memory, "memory", context));
    FP_TRY(fall_back_above_zero(&limit, sources->limits, LIMITS_AT, "memory", context));
    FP_TRY(
        fall_back(&store, sources->start_params, "rayStartParams", "object-store-memory", context));
    *memory = unknown;
    if (limit == unknown && stated == unknown)
        return FP_OK;
    limit = ceil(limit == unknown ? stated : limit);
    if (store == unknown)
        store = fmin(floor(limit * object_store_share), largest_default_store_bytes);
    *memory = floor(fmax(limit - store, 0));
    if (stated != unknown)
        *memory = fmin(*memory, ceil(stated));
    return FP_OK;
}

typedef struct resources_param {
    char *text;
    json_t *map;
} resources_param;

static fp_status load_param(void *argument)
{
    resources_param *param = argument;
    param->map = json_loads(param->text, JSON_DECODE_INT_AS_REAL, NULL);
    return FP_OK;
}

/* The parameter is JSON that a shell will read, so it comes in quotes: '"{\"NPU\": 2}"'. */
static fp_status read_resources_param(json_t **map, json_t *value, fp_context *context)
{
    *map = NULL;
    if (!value || json_is_null(value))
        return FP_OK;
    const char *text;
    FP_TRY(api_decode_text(&text, value, NULL, context));
    resources_param param = {0};
    FP_TRY(FP_ALLOC(context, param.text, strlen(text) + 1));
    char *end = param.text;
    const char *last = strrchr(text, '}');
    for (const char *at = strchr(text, '{'); at && last && at <= last; at++) {
        if (*at != '\\')
            *end++ = *at;
    }
    FP_TRY(api_build_json(load_param, &param));
    *map = param.map;
    return *map ? FP_OK : api_wrong_type(context, value, "a JSON map of amounts, in quotes");
}

/* KubeRay adds the first of these that the container has, unless the group names either. */
static fp_status read_accelerator(fp_resource *found, json_t *stated, json_t *limits,
                                  fp_context *context)
{
    static const char *const names[][2] = {{"aws.amazon.com/neuroncore", "neuron_cores"},
                                           {"google.com/tpu", "TPU"}};
    *found = (fp_resource){"", unknown};
    if (json_object_get(stated, names[0][1]) || json_object_get(stated, names[1][1]))
        return FP_OK;
    for (size_t i = 0; i < FP_COUNT_OF(names) && found->amount == unknown; i++) {
        found->name = names[i][1];
        FP_TRY(fall_back_above_zero(&found->amount, limits, LIMITS_AT, names[i][0], context));
    }
    return FP_OK;
}

static fp_status read_customs(fp_resources *customs, const api_kuberay_sources *sources,
                              const fp_resources *wanted, fp_context *context)
{
    /* One custom resource in the group's map replaces the whole parameter. */
    const bool in_map = key_where(sources->resources, is_custom) != NULL;
    const char *stated_at = in_map ? "resources" : "rayStartParams/resources";
    json_t *stated = sources->resources;
    if (!in_map)
        FP_TRY_IN(context, fp_at("%s", stated_at),
                  read_resources_param(&stated, json_object_get(sources->start_params, "resources"),
                                       context));
    fp_resource accelerator;
    FP_TRY(read_accelerator(&accelerator, stated, sources->limits, context));

    fp_resource *items;
    FP_TRY(FP_ALLOC(context, items, wanted->count));
    for (size_t i = 0; i < wanted->count; i++) {
        const char *name = wanted->items[i].name;
        double amount = strcmp(name, accelerator.name) == 0 ? accelerator.amount : unknown;
        FP_TRY(fall_back(&amount, stated, stated_at, name, context));
        items[i] = (fp_resource){name, fmax(amount, 0)};
    }
    *customs = (fp_resources){items, wanted->count};
    return FP_OK;
}

fp_status api_read_kuberay_resources(fp_node *node, const api_kuberay_sources *sources,
                                     const fp_resources *wanted, fp_context *context)
{
    FP_TRY(read_cpus(&node->num_cpus, sources, context));
    FP_TRY(read_gpus(&node->num_gpus, sources, context));
    FP_TRY(read_memory(&node->memory, sources, context));
    if (wanted->count == 0 || wanted->count > FP_MAX_CLIENT_RESOURCES)
        return FP_OK;
    return read_customs(&node->resources, sources, wanted, context);
}

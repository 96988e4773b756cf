#include "ray.h"

#include "amounts.h"

#include <fedplan/limits.h>

#include <string.h>

enum {
    DEFAULT_LISTING_LIMIT = 100,
    STEPS_PER_LOOKUP = 10,
};

typedef struct ray_node {
    const char *name;
    json_t *resources;
    json_t *labels;
    bool alive;
    const char *state;
} ray_node;

static const api_field node_fields[] = {
    API_TEXT("NodeName", ray_node, name, .alias = "node_name"),
    API_JSON("Resources", ray_node, resources, .alias = "resources_total"),
    API_JSON("Labels", ray_node, labels, .alias = "labels"),
    API_FLAG("Alive", ray_node, alive),
    API_TEXT("state", ray_node, state),
};
static const ray_node default_node = {.alive = true};
static API_SCHEMA(node_schema, "RayNode", ray_node, node_fields, .defaults = &default_node,
                  .open = true);

static const api_field resource_fields[] = {
    API_AMOUNT("CPU", fp_node, num_cpus),
    API_AMOUNT("GPU", fp_node, num_gpus),
    API_AMOUNT("memory", fp_node, memory),
};
static API_SCHEMA(resource_schema, "RayResources", fp_node, resource_fields, .open = true);

/* Ray lists resources of its own beside the user's, so only those that are asked for are read. */
static fp_status read_resources(fp_node *node, json_t *listed, const fp_resources *wanted,
                                fp_context *context)
{
    FP_TRY(api_decode_object(node, listed, &resource_schema, context));
    const size_t most = wanted->count <= FP_MAX_CLIENT_RESOURCES ? wanted->count : 0;
    fp_resource *customs;
    FP_TRY(FP_ALLOC(context, customs, most));
    size_t count = 0;
    for (size_t i = 0; i < most; i++) {
        const char *name = wanted->items[i].name;
        FP_TRY(fp_spend(context, STEPS_PER_LOOKUP + (int64_t)strlen(name) / 4));
        json_t *amount = json_object_get(listed, name);
        if (!amount)
            continue;
        customs[count].name = name;
        FP_TRY_IN(context, fp_at_key(name),
                  api_decode_amount(&customs[count++].amount, amount, NULL, context));
    }
    node->resources = (fp_resources){customs, count};
    return FP_OK;
}

static const char *gpu_model_of(json_t *resources, const json_t *labels)
{
    static const char prefix[] = "accelerator_type:";
    for (void *at = json_object_iter(resources); at; at = json_object_iter_next(resources, at)) {
        if (strncmp(json_object_iter_key(at), prefix, strlen(prefix)) == 0)
            return json_object_iter_key(at) + strlen(prefix);
    }
    return json_string_value(json_object_get(labels, "ray.io/accelerator-type"));
}

static fp_status read_node(api_cluster *cluster, size_t index, json_t *entry, fp_context *context)
{
    fp_node *node = &cluster->nodes[index];
    ray_node listed;
    FP_TRY(api_decode_object(&listed, entry, &node_schema, context));
    const bool alive = listed.alive && (!listed.state || strcmp(listed.state, "ALIVE") == 0);
    if (alive && !listed.resources)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "has neither \"Resources\" nor \"resources_total\": give Ray's listing "
                       "unchanged, or put nodes that you typed under \"nodes\"");
    if (listed.resources)
        FP_TRY_IN(context,
                  fp_at(json_object_get(entry, "Resources") ? "Resources" : "resources_total"),
                  read_resources(node, listed.resources, &cluster->spec.client.resources, context));
    node->name = listed.name;
    node->count = 1;
    node->excluded = alive ? NULL : "dead: Ray does not list it as alive";
    cluster->gpu_models[index] = gpu_model_of(listed.resources, listed.labels);
    return FP_OK;
}

/* `page` is the dashboard's wrapper, or NULL. The command line gives no total. */
static fp_status warn_if_cut_short(const json_t *page, const json_t *list, fp_context *context)
{
    const double listed = (double)json_array_size(list);
    const double total = json_number_value(json_object_get(page, "total"));
    const json_t *kept = json_object_get(page, "num_after_truncation");
    if (json_number_value(json_object_get(page, "num_filtered")) > listed ||
        total > (kept ? json_number_value(kept) : listed))
        return fp_warn_at(context, fp_at("ray"), FP_CODE(listing_truncated),
                          "Ray listed %.0f of its %.0f nodes, so the pool may be larger. Ask for "
                          "/api/v0/nodes?limit=10000.",
                          listed, total);
    if (!page && listed == DEFAULT_LISTING_LIMIT &&
        json_object_get(json_array_get(list, 0), "state"))
        return fp_warn_at(context, fp_at("ray"), FP_CODE(listing_truncated),
                          "The listing has just %d nodes, which is where `ray list nodes` stops by "
                          "default, so the pool may be larger. Add --limit 10000.",
                          DEFAULT_LISTING_LIMIT);
    return FP_OK;
}

static fp_status import_ray(api_cluster *cluster, const api_cluster_request *request,
                            api_call *call)
{
    fp_context *context = call->context;
    const json_t *listing = request->ray;
    const json_t *page = json_object_get(json_object_get(listing, "data"), "result");
    const json_t *list = page ? json_object_get(page, "result") : listing;
    if (json_is_false(json_object_get(listing, "result"))) {
        const char *reason = json_string_value(json_object_get(listing, "msg"));
        return fp_fail(context, FP_INVALID, fp_at("ray"),
                       "is an error from Ray's dashboard, and no listing: %.200s",
                       reason ? reason : "it gives no reason");
    }
    if (!json_is_array(list))
        FP_TRY_IN(context, fp_at("ray"),
                  api_wrong_type(context, listing,
                                 "the list from ray.nodes() or `ray list nodes --format json`, or "
                                 "the body of /api/v0/nodes"));
    cluster->nodes_at = page ? "ray/data/result/result" : "ray";
    cluster->spec.node_count = json_array_size(list);
    FP_TRY(FP_ALLOC(context, cluster->nodes, cluster->spec.node_count));
    FP_TRY(FP_ALLOC(context, cluster->gpu_models, cluster->spec.node_count));
    for (size_t i = 0; i < cluster->spec.node_count; i++)
        FP_TRY_IN(context, fp_at("%s/%zu", cluster->nodes_at, i),
                  read_node(cluster, i, json_array_get(list, i), context));
    return warn_if_cut_short(page, list, context);
}

const api_importer api_ray_importer = {
    .key = "ray", .import = import_ray, .place_of = api_place_in_list, .runs_ray = true};

#include "cluster.h"

#include "amounts.h"
#include "endpoints/machine.h"

#include <string.h>

static const api_field node_fields[] = {
    API_AMOUNT("num_cpus", fp_node, num_cpus),
    API_AMOUNT("num_gpus", fp_node, num_gpus),
    API_TEXT("name", fp_node, name),
    API_COUNT("count", fp_node, count),
    API_AMOUNT("memory", fp_node, memory),
    API_FIELD("gpu_memory", fp_node, gpu_memory, api_decode_gpu_memory),
    API_RESOURCES("resources", fp_node, resources),
};
static const fp_node default_node = {.count = 1};
const api_schema api_node_schema =
    API_SCHEMA("Node", fp_node, node_fields, .defaults = &default_node);

static const api_field amount_fields[] = {
    API_AMOUNT("num_cpus", fp_amounts, num_cpus),
    API_AMOUNT("num_gpus", fp_amounts, num_gpus),
    API_AMOUNT("memory", fp_amounts, memory),
    API_AMOUNT("gpu_memory", fp_amounts, gpu_memory),
    API_RESOURCES("resources", fp_amounts, resources),
};
static const fp_amounts default_client = {.num_cpus = 1};
const api_schema api_client_schema =
    API_SCHEMA("Client", fp_amounts, amount_fields, .defaults = &default_client);
const api_schema api_reserve_schema = API_SCHEMA("Reserve", fp_amounts, amount_fields);

static fp_status load_this_machine(api_cluster *cluster, api_call *call)
{
    fp_machine machine;
    FP_TRY(api_this_machine(&machine, call));
    FP_TRY(FP_ALLOC(call->context, cluster->nodes, 1));
    cluster->nodes[0] = (fp_node){
        .name = "this-machine",
        .count = 1,
        .num_cpus = machine.num_cpus,
        .num_gpus = machine.num_gpus,
        .memory = machine.memory_bytes,
        .gpu_memory = {.list = machine.gpu_memory_bytes, .count = machine.gpu_memory_count}};
    cluster->spec.node_count = 1;
    cluster->source = "this-machine";
    return FP_OK;
}

static fp_status load_nodes(api_cluster *cluster, const api_cluster_request *request,
                            api_call *call)
{
    if (!!request->nodes + !!request->ray + !!request->kubernetes > 1)
        return fp_fail(call->context, FP_INVALID, fp_at(request->kubernetes ? "kubernetes" : "ray"),
                       "is a second cluster: give one of \"nodes\", \"ray\" and \"kubernetes\"");
    if (request->ray)
        return api_import_ray(cluster, request->ray, call->context);
    if (request->kubernetes)
        return api_import_kubernetes(cluster, request, call->context);
    if (!request->nodes)
        return load_this_machine(cluster, call);
    cluster->nodes = request->nodes;
    cluster->spec.node_count = request->node_count;
    cluster->source = "nodes";
    return FP_OK;
}

/* The map's key for a node: its name, or else its GPU model. NULL if it has neither. */
static const char *key_for(const api_cluster *cluster, size_t index, const json_t *map)
{
    const char *name = cluster->nodes[index].name;
    const char *model = cluster->gpu_models ? cluster->gpu_models[index] : NULL;
    return name && json_object_get(map, name)     ? name
           : model && json_object_get(map, model) ? model
                                                  : NULL;
}

static fp_status map_gpu_memory(api_cluster *cluster, json_t *map, fp_context *context)
{
    json_t *unused = json_copy(map);
    for (size_t i = 0; i < cluster->spec.node_count; i++) {
        const char *key = key_for(cluster, i, map);
        if (!key)
            continue;
        json_object_del(unused, key);
        json_t *amount = json_object_get(map, key);
        if (cluster->nodes[i].num_gpus > 0 && !json_is_null(amount))
            FP_TRY_IN(context, fp_at_key(key),
                      api_decode_amount(&cluster->nodes[i].gpu_memory.each, amount, NULL, context));
        cluster->nodes[i].gpu_memory.list = NULL;
    }
    if (json_object_size(unused) == 0)
        return FP_OK;
    return fp_warn(context, "ignored_field",
                   "\"gpu_memory\" has the key \"%.100s\", which is no node's name or GPU model.",
                   json_object_iter_key(json_object_iter(unused)));
}

/* What a listing says gives way to this. What the user typed on a node does not. */
static fp_status add_gpu_memory(api_cluster *cluster, const api_cluster_request *request,
                                fp_context *context)
{
    if (json_is_object(request->gpu_memory))
        return map_gpu_memory(cluster, request->gpu_memory, context);
    fp_gpu_memory memory;
    FP_TRY(api_decode_gpu_memory(&memory, request->gpu_memory, NULL, context));
    for (fp_node *node = cluster->nodes; node < cluster->nodes + cluster->spec.node_count; node++) {
        const bool typed = request->nodes && (node->gpu_memory.list || node->gpu_memory.each != 0);
        if (node->num_gpus == 0 || typed)
            continue;
        if (memory.list && (memory.count > FP_MAX_GPUS || (double)memory.count != node->num_gpus))
            return fp_fail(
                context, FP_INVALID, FP_HERE,
                "lists %zu amounts, which is not one for each GPU of each node: give one "
                "amount, or a map by node name or GPU model",
                memory.count);
        node->gpu_memory = memory;
    }
    return FP_OK;
}

fp_status api_load_cluster(api_cluster *cluster, const api_cluster_request *request, api_call *call)
{
    *cluster = (api_cluster){.spec.client = request->has_client ? request->client : default_client};
    FP_TRY(load_nodes(cluster, request, call));
    cluster->spec.nodes = cluster->nodes;
    cluster->spec.reserve = request->reserve;
    if (request->gpu_memory)
        FP_TRY_IN(call->context, fp_at("gpu_memory"),
                  add_gpu_memory(cluster, request, call->context));
    return FP_OK;
}

fp_status api_trace_error(fp_status status, const api_cluster *cluster, fp_context *context)
{
    char *pointer = context->error.pointer;
    if (status == FP_OK || strcmp(cluster->source, "nodes") == 0)
        return status;
    if (cluster->client_is_pod && fp_unnest_error(context, "client")) {
        pointer[0] = '\0';
        fp_nest_error(context, fp_at("kubernetes/pod"));
    } else if (fp_unnest_error(context, "nodes")) {
        /* A listing has other names for a node's members, so the pointer stops at the node. */
        const bool added = strstr(pointer, "/gpu_memory") != NULL;
        const bool keeps_index = pointer[0] && cluster->nodes_at && !added;
        pointer[keeps_index ? 1 + strcspn(pointer + 1, "/") : 0] = '\0';
        fp_nest_error(context, fp_at("%s", added               ? "gpu_memory"
                                           : cluster->nodes_at ? cluster->nodes_at
                                                               : ""));
    }
    return status;
}

#include "gpu_memory.h"

#include "amounts.h"
#include "read/json_heap.h"

/* The map's key for a node: its name, or else its GPU model. NULL if it has neither. */
static const char *key_for(const api_cluster *cluster, size_t index, const json_t *map)
{
    const char *name = cluster->nodes[index].name;
    const char *model = cluster->gpu_models ? cluster->gpu_models[index] : NULL;
    return name && json_object_get(map, name)     ? name
           : model && json_object_get(map, model) ? model
                                                  : NULL;
}

static fp_status copy_map(void *map)
{
    *(json_t **)map = json_copy(*(json_t **)map);
    return FP_OK;
}

static fp_status map_gpu_memory(api_cluster *cluster, json_t *map, fp_context *context)
{
    json_t *unused = map;
    FP_TRY(api_build_json(copy_map, &unused));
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
    return fp_warn(context, FP_CODE(ignored_field),
                   "\"gpu_memory\" has the key \"%.100s\", which is no node's name or GPU model.",
                   json_object_iter_key(json_object_iter(unused)));
}

/* What a listing says gives way to this. What the user typed on a node does not. */
fp_status api_add_gpu_memory(api_cluster *cluster, const api_cluster_request *request,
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

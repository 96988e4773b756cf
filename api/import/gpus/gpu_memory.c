/*
 * The value is one amount, a list with one for each GPU, or a map of those by node name or GPU
 * model. It beats what a listing says of a node's GPUs, and gives way to what the user said of
 * them, by typing it on the node or by pasting nvidia-smi's output. A MIG slice has the memory that
 * its type's name says, since an amount for all GPUs is a whole card's.
 */
#include "gpu_memory.h"

#include "import/amounts.h"
#include "models.h"

#include <fedplan/decimal.h>
#include <fedplan/topology.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One value, which is decoded when a node first needs it. */
typedef struct entry {
    const char *key; /* "" if the value is no map's */
    json_t *value;
    bool known; /* the key is some node's name or model */
    bool decoded;
    fp_gpu_memory memory;
} entry;

typedef struct entries {
    entry *items; /* sorted by key */
    size_t count;
} entries;

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const entry *)a)->key, ((const entry *)b)->key);
}

static fp_status list_entries(entries *map, json_t *object, fp_context *context)
{
    map->count = 0;
    FP_TRY(FP_ALLOC(context, map->items, json_object_size(object)));
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        if (!json_is_null(json_object_iter_value(at)))
            map->items[map->count++] =
                (entry){.key = json_object_iter_key(at), .value = json_object_iter_value(at)};
    }
    FP_TRY(fp_spend(context, 100 * (int64_t)map->count));
    qsort(map->items, map->count, sizeof *map->items, compare_keys);
    return FP_OK;
}

/* Marks it as known. NULL if there is none, or `key` is NULL. */
static entry *find_entry(const entries *map, const char *key)
{
    entry *found =
        key ? bsearch(&(entry){.key = key}, map->items, map->count, sizeof *found, compare_keys)
            : NULL;
    if (found)
        found->known = true;
    return found;
}

static fp_status decode_entry(entry *source, fp_context *context)
{
    if (!source->decoded)
        FP_TRY_IN(context, fp_at_key(source->key),
                  api_decode_gpu_memory(&source->memory, source->value, NULL, context));
    source->decoded = true;
    return FP_OK;
}

/* Gives the node a list and cards of its own, which the caller may change. */
static fp_status copy_cards(double **list, fp_gpu_card **cards, fp_node *node, fp_context *context)
{
    const size_t count = (size_t)node->num_gpus;
    FP_TRY(FP_ALLOC(context, *list, count));
    FP_TRY(FP_ALLOC(context, *cards, count));
    for (size_t gpu = 0; gpu < count; gpu++) {
        (*list)[gpu] = node->gpu_cards ? node->gpu_memory.list[gpu] : 0;
        (*cards)[gpu] =
            node->gpu_cards
                ? node->gpu_cards[gpu]
                : (fp_gpu_card){.number = (int64_t)gpu,
                                .why_unknown = "is of a model that gpu_memory does not list"};
    }
    node->gpu_memory = (fp_gpu_memory){.list = *list, .count = count};
    node->gpu_cards = *cards;
    return FP_OK;
}

/* What an amount is said to be about, which decides what it means for a MIG slice. */
typedef enum scope {
    FOR_ALL_NODES, /* it is a whole card's, so a slice keeps its own */
    FOR_ONE_NODE,  /* it may be either's, so a slice has the lesser */
} scope;

static double memory_of(const fp_gpu_memory *given, scope about, const fp_node *node, size_t gpu)
{
    if (given->list)
        return given->list[gpu];
    if (!node->gpu_cards[gpu].mig_type)
        return given->each;
    const double slice_bytes = node->gpu_memory.list[gpu];
    return about == FOR_ALL_NODES ? slice_bytes : fmin(slice_bytes, given->each);
}

static fp_status set_memory(fp_node *node, const fp_gpu_memory *memory, scope about,
                            bool keep_known, fp_context *context)
{
    if (memory->list && (memory->count > FP_MAX_GPUS || (double)memory->count != node->num_gpus))
        return fp_fail(
            context, FP_INVALID, FP_HERE,
            "lists %zu amounts, which is not one for each GPU of a node that has %s: give one "
            "amount, or a map by node name or GPU model",
            memory->count, fp_show_real(node->num_gpus).text);
    if (!node->gpu_cards) {
        node->gpu_memory = *memory;
        return FP_OK;
    }
    double *list;
    fp_gpu_card *cards;
    FP_TRY(copy_cards(&list, &cards, node, context));
    for (size_t gpu = 0; gpu < node->gpu_memory.count; gpu++) {
        if (keep_known && !cards[gpu].why_unknown)
            continue;
        list[gpu] = memory_of(memory, about, node, gpu);
        cards[gpu].why_unknown = NULL;
    }
    return FP_OK;
}

fp_status api_set_gpu_memory(fp_node *node, const fp_gpu_memory *memory, fp_context *context)
{
    return set_memory(node, memory, FOR_ONE_NODE, false, context);
}

static fp_status apply_entry(fp_node *node, entry *source, bool keep_known, fp_context *context)
{
    const bool all_known =
        !node->gpu_cards && (node->gpu_memory.list || node->gpu_memory.each != 0);
    if (node->num_gpus == 0 || (keep_known && all_known))
        return FP_OK;
    FP_TRY(decode_entry(source, context));
    const scope about = source->key[0] ? FOR_ONE_NODE : FOR_ALL_NODES;
    FP_TRY_IN(context, fp_at_key(source->key),
              set_memory(node, &source->memory, about, keep_known, context));
    return FP_OK;
}

/* The model that the listing names for one GPU of a node, or NULL. */
static const char *model_of(const api_cluster *cluster, size_t index, size_t gpu)
{
    const fp_gpu_card *cards = cluster->nodes[index].gpu_cards;
    if (cards && cards[gpu].mig_type)
        return cards[gpu].mig_type;
    if (cluster->mixed_gpu_models && cluster->mixed_gpu_models[index])
        return cluster->mixed_gpu_models[index][gpu];
    return cluster->gpu_models ? cluster->gpu_models[index] : NULL;
}

/* The GPUs to look at one by one. Those of a node with one model and no cards are all alike. */
static size_t count_unlike_gpus(const api_cluster *cluster, size_t index)
{
    const fp_node *node = &cluster->nodes[index];
    const bool mixed = cluster->mixed_gpu_models && cluster->mixed_gpu_models[index];
    return mixed || node->gpu_cards ? (size_t)node->num_gpus : node->num_gpus > 0;
}

static bool has_slices(const api_cluster *cluster, size_t index)
{
    for (size_t gpu = 0; gpu < count_unlike_gpus(cluster, index); gpu++) {
        if (api_mig_memory_bytes(model_of(cluster, index, gpu)) > 0)
            return true;
    }
    return false;
}

fp_status api_apply_gpu_models(api_cluster *cluster, fp_context *context)
{
    for (size_t i = 0; cluster->gpu_models && i < cluster->spec.node_count; i++) {
        fp_node *node = &cluster->nodes[i];
        node->unified_memory |= api_has_unified_memory(cluster->gpu_models[i]);
        FP_TRY(fp_spend(context, 100 * (int64_t)count_unlike_gpus(cluster, i)));
        if (node->gpu_memory.each > 0 || node->num_gpus > FP_MAX_GPUS || !has_slices(cluster, i))
            continue;
        double *list;
        fp_gpu_card *cards;
        FP_TRY(copy_cards(&list, &cards, node, context));
        for (size_t gpu = 0; gpu < node->gpu_memory.count; gpu++) {
            const char *model = model_of(cluster, i, gpu);
            list[gpu] = api_mig_memory_bytes(model);
            if (list[gpu] > 0)
                cards[gpu] = (fp_gpu_card){.number = (int64_t)gpu, .mig_type = model};
        }
    }
    return FP_OK;
}

/* For a node whose GPUs are of several models, or are slices. */
static fp_status apply_models(api_cluster *cluster, size_t index, const entries *map,
                              fp_context *context)
{
    fp_node *node = &cluster->nodes[index];
    double *list;
    fp_gpu_card *cards;
    FP_TRY(copy_cards(&list, &cards, node, context));
    for (size_t gpu = 0; gpu < node->gpu_memory.count; gpu++) {
        entry *source = find_entry(map, model_of(cluster, index, gpu));
        if (!source)
            continue;
        FP_TRY_IN(context, fp_at_key(source->key),
                  api_decode_amount(&list[gpu], source->value, NULL, context));
        cards[gpu].why_unknown = NULL;
    }
    return fp_spend(context, 100 * (int64_t)node->gpu_memory.count);
}

static fp_status apply_map(api_cluster *cluster, json_t *object, bool keep_known,
                           fp_context *context)
{
    entries map;
    FP_TRY(list_entries(&map, object, context));
    for (size_t i = 0; i < cluster->spec.node_count; i++) {
        fp_node *node = &cluster->nodes[i];
        entry *by_name = find_entry(&map, node->name);
        entry *by_model = find_entry(&map, cluster->gpu_models ? cluster->gpu_models[i] : NULL);
        if ((cluster->mixed_gpu_models && cluster->mixed_gpu_models[i]) ||
            (node->gpu_cards && has_slices(cluster, i))) {
            FP_TRY(apply_models(cluster, i, &map, context));
            by_model = NULL;
        }
        if (by_name || by_model)
            FP_TRY(apply_entry(node, by_name ? by_name : by_model, keep_known, context));
    }
    for (size_t i = 0; i < map.count; i++) {
        if (!map.items[i].known)
            return fp_warn_at(
                context, fp_at_key(map.items[i].key), FP_CODE(ignored_field),
                "\"gpu_memory\" has the key \"%.100s\", which is no node's name or GPU model.",
                map.items[i].key);
    }
    return FP_OK;
}

fp_status api_add_gpu_memory(api_cluster *cluster, const api_cluster_request *request,
                             fp_context *context)
{
    const bool keep_known = request->nodes || request->nvidia_smi;
    if (json_is_object(request->gpu_memory))
        return apply_map(cluster, request->gpu_memory, keep_known, context);
    entry only = {.key = "", .value = request->gpu_memory};
    FP_TRY(decode_entry(&only, context));
    for (size_t i = 0; i < cluster->spec.node_count; i++)
        FP_TRY(apply_entry(&cluster->nodes[i], &only, keep_known, context));
    return FP_OK;
}

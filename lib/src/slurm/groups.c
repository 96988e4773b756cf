#include "groups.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

static int compare_types(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : (a != NULL) - (b != NULL);
}

static int compare_shapes(const void *first, const void *second)
{
    const fp_slurm_shape *a = first, *b = second;
    const double differences[] = {compare_types(a->gpu_type, b->gpu_type),
                                  a->gpu_memory - b->gpu_memory,
                                  (double)(a->gpus - b->gpus),
                                  a->memory - b->memory,
                                  (double)(a->cpus - b->cpus),
                                  (double)(a->threads_per_core - b->threads_per_core)};
    for (size_t i = 0; i < FP_COUNT_OF(differences); i++) {
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    }
    return 0;
}

/* The least among the node's GPUs of one type, since Slurm may grant any of them. */
static double gpu_memory_of(const fp_slurm_spec *spec, size_t index, size_t type)
{
    const fp_pool_spec *pool = &spec->search.flower.pool;
    const fp_gpu_memory *memory = &pool->nodes[index].gpu_memory;
    if (pool->client.gpu_memory == 0)
        return 0;
    if (!memory->list)
        return memory->each;
    const fp_slurm_gpus *gpus = spec->layouts[index].gpus;
    const double *first = memory->list;
    for (size_t earlier = 0; earlier < type; earlier++)
        first += gpus[earlier].count;
    double least = first[0];
    for (int64_t i = 1; i < gpus[type].count; i++)
        least = fmin(least, first[i]);
    return least;
}

/* Adds a shape for each type of GPU that the node has, or one if the client uses none. */
static void add_shapes(fp_slurm_shape *shapes, size_t *count, const fp_slurm_spec *spec,
                       const fp_slurm_partition *partition, size_t index)
{
    fp_node node = spec->search.flower.pool.nodes[index];
    const fp_slurm_layout *layout = &spec->layouts[index];
    if (node.excluded || node.num_cpus < 1)
        return;
    fp_slurm_limit_node(&node, partition);
    fp_slurm_shape shape = {.cpus = (int64_t)fmin(node.num_cpus, INT32_MAX),
                            .memory = node.memory,
                            .threads_per_core = FP_MAX(layout->threads_per_core, 1),
                            .nodes = 1};
    if (!fp_slurm_uses_gpus(spec)) {
        shapes[(*count)++] = shape;
        return;
    }
    for (size_t type = 0; type < layout->gpu_type_count; type++) {
        shape.gpu_type = layout->gpus[type].type;
        shape.gpus = layout->gpus[type].count;
        shape.gpu_memory = gpu_memory_of(spec, index, type);
        shapes[(*count)++] = shape;
    }
}

static fp_status list_shapes(fp_slurm_shape **listed, size_t *distinct, const fp_slurm_spec *spec,
                             const fp_slurm_partition *partition, fp_context *context)
{
    size_t room = 0, count = 0;
    for (size_t i = 0; i < partition->node_count; i++)
        room += FP_MAX(spec->layouts[partition->nodes[i]].gpu_type_count, 1);
    FP_TRY(fp_spend(context, 100 * (int64_t)room));
    FP_TRY(FP_ALLOC(context, *listed, room));
    fp_slurm_shape *shapes = *listed;
    for (size_t i = 0; i < partition->node_count && !partition->closed; i++)
        add_shapes(shapes, &count, spec, partition, partition->nodes[i]);
    qsort(shapes, count, sizeof *shapes, compare_shapes);
    *distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (*distinct > 0 && compare_shapes(&shapes[*distinct - 1], &shapes[i]) == 0)
            shapes[*distinct - 1].nodes++;
        else
            shapes[(*distinct)++] = shapes[i];
    }
    return FP_OK;
}

static size_t count_same_gpus(const fp_slurm_shape *shapes, size_t count)
{
    size_t same = 0;
    while (same < count && compare_types(shapes[same].gpu_type, shapes->gpu_type) == 0 &&
           shapes[same].gpu_memory == shapes->gpu_memory)
        same++;
    return same;
}

static const char *why_empty(const fp_slurm_spec *spec, const fp_slurm_partition *partition)
{
    if (partition->closed)
        return partition->closed;
    return fp_slurm_uses_gpus(spec) ? "none of its nodes that take jobs has a GPU"
                                    : "none of its nodes takes jobs";
}

fp_status fp_group_slurm_nodes(fp_slurm_group **first, const fp_slurm_spec *spec,
                               fp_context *context)
{
    const char *untyped = fp_slurm_uses_gpus(spec) ? "gpu" : "cpu";
    fp_slurm_group **end = first;
    for (size_t i = 0; i < spec->partition_count; i++) {
        const fp_slurm_partition *partition = &spec->partitions[i];
        fp_slurm_shape *shapes;
        size_t left;
        FP_TRY(list_shapes(&shapes, &left, spec, partition, context));
        do {
            FP_TRY(FP_ALLOC(context, *end, 1));
            const size_t count = count_same_gpus(shapes, left);
            **end =
                (fp_slurm_group){.partition = partition,
                                 .machine = count && shapes->gpu_type ? shapes->gpu_type : untyped,
                                 .shapes = shapes,
                                 .shape_count = count,
                                 .unfit = count ? NULL : why_empty(spec, partition)};
            end = &(*end)->next;
            shapes += count;
            left -= count;
        } while (left > 0);
    }
    return FP_OK;
}

/* A request for GPUs with no type can be granted any type. */
static bool has_other_gpus(const fp_slurm_spec *spec, size_t index, const fp_slurm_offer *offer)
{
    const fp_slurm_layout *layout = &spec->layouts[index];
    for (size_t type = 0; type < layout->gpu_type_count; type++) {
        const bool same_type = compare_types(layout->gpus[type].type, offer->gpu_type) == 0;
        if (same_type ? gpu_memory_of(spec, index, type) < offer->gpu_memory : !offer->gpu_type)
            return true;
    }
    return false;
}

fp_status fp_find_avoided_nodes(fp_slurm_plan *plan, const fp_slurm_spec *spec, fp_context *context)
{
    const fp_slurm_offer *offer = &plan->offers[plan->search.best.kind];
    const fp_slurm_partition *partition = offer->partition;
    FP_TRY(FP_ALLOC(context, plan->avoided_nodes, partition->node_count));
    for (size_t i = 0; i < partition->node_count && offer->gpus > 0; i++) {
        const size_t index = partition->nodes[i];
        if (has_other_gpus(spec, index, offer))
            plan->avoided_nodes[plan->avoided_count++] = spec->search.flower.pool.nodes[index].name;
    }
    return FP_OK;
}

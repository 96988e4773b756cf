#include "groups.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

int fp_compare_gpu_types(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : (a != NULL) - (b != NULL);
}

static int compare_shapes(const void *first, const void *second)
{
    const fp_slurm_shape *a = first, *b = second;
    const double differences[] = {fp_compare_gpu_types(a->gpu_type, b->gpu_type),
                                  a->gpu_memory - b->gpu_memory,
                                  a->unified_memory - b->unified_memory,
                                  (double)(a->gpus - b->gpus),
                                  a->memory - b->memory,
                                  (double)(a->cpus - b->cpus),
                                  (double)(a->threads_per_core - b->threads_per_core),
                                  (double)(a->all_gpus - b->all_gpus)};
    for (size_t i = 0; i < FP_COUNT_OF(differences); i++) {
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    }
    return 0;
}

static void add_gpus(fp_slurm_shape *shape, const fp_slurm_spec *spec, size_t index, size_t type)
{
    const fp_pool_spec *pool = &spec->search.flower.pool;
    const fp_node *node = &pool->nodes[index];
    const fp_slurm_gpus *gpus = spec->layouts[index].gpus;
    size_t first = 0;
    for (size_t earlier = 0; earlier < type; earlier++)
        first += (size_t)gpus[earlier].count;
    shape->gpu_type = gpus[type].type;
    shape->gpus = gpus[type].count;
    shape->has_slices = node->gpu_cards && node->gpu_cards[first].mig_type;
    shape->unified_memory = node->unified_memory;
    if (pool->client.gpu_memory == 0)
        return;
    /* The least among the GPUs of the type, since Slurm may grant any of them. */
    shape->gpu_memory = fp_gpu_memory_of(node, first);
    for (size_t i = 1; node->gpu_memory.list && i < (size_t)shape->gpus; i++)
        shape->gpu_memory = fmin(shape->gpu_memory, fp_gpu_memory_of(node, first + i));
}

fp_slurm_shape fp_slurm_shape_of(const fp_slurm_spec *spec, const fp_slurm_partition *partition,
                                 size_t node_index, size_t type)
{
    fp_node node = spec->search.flower.pool.nodes[node_index];
    fp_slurm_limit_node(&node, partition);
    fp_slurm_shape shape = {.all_gpus = partition->exclusive ? (int64_t)node.num_gpus : 0,
                            .cpus = (int64_t)fmin(node.num_cpus, INT32_MAX),
                            .memory = node.memory,
                            .threads_per_core =
                                FP_MAX(spec->layouts[node_index].threads_per_core, 1),
                            .nodes = 1};
    if (fp_slurm_uses_gpus(spec))
        add_gpus(&shape, spec, node_index, type);
    return shape;
}

/* Adds a shape for each type of GPU that the node has, or one if the client uses none. */
static void add_shapes(fp_slurm_shape *shapes, size_t *count, const fp_slurm_spec *spec,
                       const fp_slurm_partition *partition, size_t index)
{
    const fp_node *node = &spec->search.flower.pool.nodes[index];
    if (node->excluded || node->num_cpus < 1)
        return;
    const size_t types = fp_slurm_uses_gpus(spec) ? spec->layouts[index].gpu_type_count : 1;
    for (size_t type = 0; type < types; type++)
        shapes[(*count)++] = fp_slurm_shape_of(spec, partition, index, type);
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
    for (size_t i = 0; i < partition->node_count; i++)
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
    while (same < count && fp_compare_gpu_types(shapes[same].gpu_type, shapes->gpu_type) == 0 &&
           shapes[same].gpu_memory == shapes->gpu_memory &&
           shapes[same].unified_memory == shapes->unified_memory)
        same++;
    return same;
}

typedef struct group_lister {
    fp_slurm_group **end;
    bool *is_unfit; /* for each partition: its one unfit group has been listed */
    const fp_slurm_spec *spec;
    fp_context *context;
} group_lister;

static fp_status append(group_lister *lister, const fp_slurm_group *group)
{
    FP_TRY(FP_ALLOC(lister->context, *lister->end, 1));
    **lister->end = *group;
    lister->end = &(*lister->end)->next;
    return FP_OK;
}

/* Adds a group of the same shapes for each access to their partition, from `access` on. */
static fp_status add_for_each_access(group_lister *lister, fp_slurm_group group,
                                     const fp_slurm_access *access)
{
    for (; access && access->partition == group.partition; access = access->next) {
        group.access = access;
        FP_TRY(fp_find_slurm_bounds(&group.bounds, access, lister->spec, group.shapes->gpu_type,
                                    lister->context));
        FP_TRY(append(lister, &group));
    }
    return FP_OK;
}

static fp_status group_partition(group_lister *lister, const fp_slurm_access *first)
{
    const bool uses_gpus = fp_slurm_uses_gpus(lister->spec);
    const fp_slurm_group blank = {.partition = first->partition,
                                  .machine = uses_gpus ? "gpu" : "cpu"};
    fp_slurm_shape *shapes;
    size_t left;
    FP_TRY(list_shapes(&shapes, &left, lister->spec, first->partition, lister->context));
    if (first->barred || left == 0) {
        fp_slurm_group group = blank;
        group.is_barred = left > 0;
        group.unfit = uses_gpus ? "none of its nodes that take jobs has a GPU"
                                : "none of its nodes takes jobs";
        lister->is_unfit[first->partition - lister->spec->partitions] = true;
        group.unfit = first->barred ? first->barred : group.unfit;
        return append(lister, &group);
    }
    while (left > 0) {
        fp_slurm_group group = blank;
        group.machine = shapes->gpu_type ? shapes->gpu_type : blank.machine;
        group.shapes = shapes;
        group.shape_count = count_same_gpus(shapes, left);
        FP_TRY(add_for_each_access(lister, group, first));
        shapes += group.shape_count;
        left -= group.shape_count;
    }
    return FP_OK;
}

fp_status fp_group_slurm_nodes(fp_slurm_group **first, const fp_slurm_access *accesses,
                               const fp_slurm_spec *spec, fp_context *context)
{
    group_lister lister = {.end = first, .spec = spec, .context = context};
    FP_TRY(FP_ALLOC(context, lister.is_unfit, spec->partition_count));
    const fp_slurm_partition *previous = NULL;
    for (const fp_slurm_access *access = accesses; access; access = access->next) {
        if (access->partition != previous && !lister.is_unfit[access->partition - spec->partitions])
            FP_TRY(group_partition(&lister, access));
        previous = access->partition;
    }
    return FP_OK;
}

#include "slurm_check.h"

#include "base/check.h"
#include "pool/pool_check.h"

#include <math.h>

static fp_status check_rates(const fp_resources *rates, fp_context *context)
{
    FP_TRY(fp_check_resources(rates, FP_MAX_KINDS, context));
    for (size_t i = 0; i < rates->count; i++)
        FP_TRY_IN(context, fp_at_key(rates->items[i].name),
                  fp_check_real(context, "", rates->items[i].amount, 0, 1e6));
    return FP_OK;
}

static fp_status check_layout(const fp_slurm_layout *layout, const fp_node *node,
                              fp_context *context)
{
    FP_TRY(fp_check_list(context, "gpus", layout->gpus, layout->gpu_type_count, 0, FP_MAX_KINDS));
    int64_t gpus = 0;
    for (size_t i = 0; i < layout->gpu_type_count; i++) {
        FP_TRY(fp_check_count(context, "gpus", layout->gpus[i].count, 1, INT32_MAX));
        gpus += layout->gpus[i].count;
    }
    if ((double)gpus != node->num_gpus || !node->name)
        return fp_fail(context, FP_INVALID, FP_HERE, "must be of a named node with as many GPUs");
    return FP_OK;
}

static fp_status check_partition(const fp_slurm_partition *partition, size_t node_count,
                                 fp_context *context)
{
    if (!partition->name)
        return fp_fail(context, FP_INVALID, fp_at("name"), "is required");
    FP_TRY(fp_check_list(context, "nodes", partition->nodes, partition->node_count, 0, node_count));
    for (size_t i = 0; i < partition->node_count; i++)
        FP_TRY(fp_check_count(context, "nodes", partition->nodes[i], 0, (int64_t)node_count - 1));
    return fp_check_stop(context);
}

static fp_status check_cluster(const fp_slurm_spec *spec, fp_context *context)
{
    const fp_pool_spec *pool = &spec->search.flower.pool;
    FP_TRY(fp_check_pool_spec(pool, context));
    FP_TRY(fp_check_list(context, "layouts", spec->layouts, pool->node_count, 1, FP_MAX_NODES));
    for (size_t i = 0; i < pool->node_count; i++)
        FP_TRY_IN(context, fp_at("layouts/%zu", i),
                  check_layout(&spec->layouts[i], &pool->nodes[i], context));
    FP_TRY(fp_check_list(context, "partitions", spec->partitions, spec->partition_count, 1,
                         FP_MAX_KINDS));
    for (size_t i = 0; i < spec->partition_count; i++)
        FP_TRY_IN(context, fp_at("partitions/%zu", i),
                  check_partition(&spec->partitions[i], pool->node_count, context));
    return FP_OK;
}

static fp_status check_limits(const fp_slurm_limits *limits, fp_context *context)
{
    FP_TRY(fp_check_list(context, "limits", limits->items, limits->count, 0, FP_MAX_SLURM_LIMITS));
    for (const fp_slurm_limit *limit = limits->items;
         limit && limit < limits->items + limits->count; limit++) {
        FP_TRY(fp_check_choice(context, "limits", limit->kind, FP_SLURM_OTHER_LIMIT));
        FP_TRY(fp_check_real(context, "limits", limit->amount, 0, INFINITY));
        if (!limit->text)
            return fp_fail(context, FP_INVALID, fp_at("limits"), "must each have a text");
    }
    return FP_OK;
}

static fp_status check_accounting(const fp_slurm_accounting *accounting, fp_context *context)
{
    FP_TRY(
        fp_check_list(context, "qos", accounting->qos, accounting->qos_count, 0, FP_MAX_SLURM_QOS));
    FP_TRY(fp_check_list(context, "associations", accounting->associations,
                         accounting->association_count, 0, FP_MAX_SLURM_ASSOCIATIONS));
    for (size_t i = 0; i < accounting->qos_count; i++) {
        if (!accounting->qos[i].name)
            return fp_fail(context, FP_INVALID, fp_at("qos/%zu/name", i), "is required");
        FP_TRY_IN(context, fp_at("qos/%zu", i), check_limits(&accounting->qos[i].limits, context));
    }
    for (size_t i = 0; i < accounting->association_count; i++) {
        const fp_slurm_association *row = &accounting->associations[i];
        if (!row->account)
            return fp_fail(context, FP_INVALID, fp_at("associations/%zu/account", i),
                           "is required");
        FP_TRY_IN(context, fp_at("associations/%zu", i), check_limits(&row->limits, context));
    }
    return FP_OK;
}

fp_status fp_check_slurm_spec(const fp_slurm_spec *spec, fp_context *context)
{
    const fp_pool_spec *pool = &spec->search.flower.pool;
    FP_TRY(fp_check_real(context, "time_margin", spec->time_margin, 0, 10));
    FP_TRY(fp_check_real(context, "max_time_ms", spec->max_time_ms, 0, FP_MAX_MS));
    FP_TRY_IN(context, fp_at("accounting"), check_accounting(&spec->accounting, context));
    FP_TRY_IN(context, fp_at("prices"), check_rates(&spec->prices, context));
    FP_TRY_IN(context, fp_at("speeds"), check_rates(&spec->speeds, context));
    for (size_t i = 0; i < spec->speeds.count; i++)
        FP_TRY_IN(context, fp_at("speeds/%.150s", fp_at_key(spec->speeds.items[i].name).text),
                  fp_check_real(context, "", spec->speeds.items[i].amount, 1e-6, 1e6));
    if (pool->gpu_reserve_count > 0)
        return fp_fail(context, FP_INVALID, fp_at("reserve/gpu_memory"),
                       "cannot be a list here, since Slurm chooses the GPUs: give one amount");
    return check_cluster(spec, context);
}

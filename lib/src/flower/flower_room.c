/*
 * A single machine always runs the driver. On several, only ray_overhead says where it runs: on the
 * first. Equal machines then all keep the driver's memory free, since Ray cannot tell them apart
 * and may fill any one of them with actors.
 */
#include "flower_room.h"

#include "pool/wording.h"

static fp_status check_room(const fp_flower_cluster *cluster, size_t index, bool runs_driver,
                            fp_context *context)
{
    const fp_workload *workload = cluster->workload;
    const fp_node *node = &cluster->pool.nodes[index];
    const double free_bytes =
        round((double)fp_free_units(&cluster->demand, node, FP_NEED_MEMORY) / FP_UNITS);
    const double needed_bytes = runs_driver ? workload->overhead_memory : workload->ray_memory;
    if (fp_memory_of(node) == 0 || free_bytes >= needed_bytes)
        return FP_OK;
    const fp_path driver = runs_driver && workload->driver_memory > 0
                               ? fp_at("Flower's driver needs %s, and ",
                                       fp_show_bytes_up(workload->driver_memory).text)
                               : FP_HERE;
    return fp_fail(context, FP_NO_SAFE_SETTINGS, fp_at("nodes/%zu", index),
                   "node %s has %s of memory%s, but %sRay with its object store needs %s. Take a "
                   "larger machine%s",
                   fp_node_label(&cluster->pool, index).text,
                   fp_show_need(FP_NEED_MEMORY, free_bytes).text,
                   free_bytes < fp_memory_of(node) ? " after the reserve" : "", driver.text,
                   fp_show_bytes_up(workload->ray_memory).text,
                   workload->model_bytes > 0 ? ", or lower clients_per_round" : "");
}

/* A reserve is the same on each node, so the first one's copy lists less memory instead. */
static fp_status keep_driver_on_first(fp_flower_cluster *cluster, size_t first, fp_context *context)
{
    fp_pool_spec *pool = &cluster->pool;
    fp_node *nodes;
    FP_TRY(FP_ALLOC(context, nodes, pool->node_count));
    for (size_t i = 0; i < pool->node_count; i++)
        nodes[i] = pool->nodes[i];
    /* A reserve in percent shrinks with what is listed, which this makes up for. */
    const double taken_bytes =
        ceil(cluster->workload->driver_memory * 100 / (100 - pool->reserve_percent.memory));
    nodes[first].memory = fmax(fp_memory_of(&nodes[first]) - taken_bytes, 0);
    pool->nodes = nodes;
    cluster->driver_node = &nodes[first];
    return FP_OK;
}

fp_status fp_keep_room(fp_flower_cluster *cluster, fp_context *context)
{
    fp_pool_spec *pool = &cluster->pool;
    const bool for_ray = cluster->spec->ray_overhead;
    fp_demand_of(&cluster->demand, pool);
    size_t first = 0, usable_nodes = 0;
    for (size_t i = 0; i < pool->node_count; i++) {
        if (!fp_takes_clients(&pool->nodes[i]))
            continue;
        if (usable_nodes++ == 0)
            first = i;
        if (for_ray)
            FP_TRY(check_room(cluster, i, i == first, context));
    }
    cluster->kept_memory = for_ray ? cluster->workload->ray_memory : 0;
    if (cluster->machines == 1 || (for_ray && usable_nodes == 1)) {
        cluster->kept_memory += cluster->workload->driver_memory;
        cluster->driver_node = &pool->nodes[first];
    } else if (for_ray && usable_nodes > 1) {
        FP_TRY(keep_driver_on_first(cluster, first, context));
    }
    pool->reserve.memory = fmin(pool->reserve.memory + cluster->kept_memory, FP_MAX_AMOUNT);
    fp_demand_of(&cluster->demand, pool);
    return FP_OK;
}

void fp_explain_room(const fp_flower_cluster *cluster, fp_context *context)
{
    if (cluster->kept_memory == 0 || cluster->pool.client.memory == 0)
        return;
    const char *kept_for = "the driver";
    if (cluster->spec->ray_overhead)
        kept_for =
            cluster->kept_memory > cluster->workload->ray_memory ? "Ray and the driver" : "Ray";
    const fp_pool_spec *typed = &cluster->spec->pool;
    const fp_error error = context->error;
    const bool blames_untyped_reserve = typed->reserve.memory == 0 &&
                                        typed->reserve_percent.memory == 0 &&
                                        fp_unnest_error(context, "reserve/memory");
    fp_set_error(context, fp_at("%s", blames_untyped_reserve ? "client/memory" : error.pointer + 1),
                 "%.600s. The reserve includes %s for %s%s", error.message,
                 fp_show_bytes_up(cluster->kept_memory).text, kept_for,
                 cluster->workload->model_bytes > 0 ? ", which a lower clients_per_round would cut"
                                                    : "");
}

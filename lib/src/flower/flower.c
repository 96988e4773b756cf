/*
 * Flower sizes its pool from two numbers, a client's num_cpus and num_gpus, and never looks at
 * memory. So this planner counts what each node really holds, groups the nodes that Flower cannot
 * tell apart (flower_shapes.c), and searches for the two numbers that give the largest pool within
 * those counts (flower_search.c). This file checks the spec, and turns the result into a plan.
 */
#include "base/check.h"
#include "flower_culprits.h"
#include "flower_driver.h"
#include "flower_room.h"
#include "flower_settle.h"
#include "flower_warnings.h"
#include "pool/node_plan.h"
#include "pool/pool_check.h"
#include "pool/pool_count.h"
#include "pool/wording.h"
#include "workload/build.h"

static fp_status prepare(fp_flower_cluster *cluster, fp_context *context)
{
    const fp_flower_spec *spec = cluster->spec;
    FP_TRY(fp_check_count(context, "driver_cpus", spec->driver_cpus, 0, FP_MAX_INTEGER));
    FP_TRY(fp_check_choice(context, "ray_start", spec->ray_start, FP_RAY_STARTED_BY_SCRIPT));
    fp_pool_spec *pool = &cluster->pool;
    *pool = spec->pool;
    pool->client = cluster->workload->client;
    pool->scheduler = FP_SCHEDULER_RAY;
    if (pool->client.num_cpus == 0)
        pool->client.num_cpus = 1.0 / FP_UNITS; /* Flower divides by it, so an actor has some */
    FP_TRY(fp_check_pool_spec(pool, context));
    cluster->least_cpus = (int64_t)fmin(ceil(pool->client.num_cpus), FP_MAX_INTEGER);
    for (size_t i = 0; i < pool->node_count; i++)
        cluster->machines += fp_takes_clients(&pool->nodes[i]) ? pool->nodes[i].count : 0;
    return fp_keep_room(cluster, context);
}

static fp_status count_capacity(fp_pool_plan *capacity, const fp_flower_cluster *cluster,
                                fp_context *context)
{
    const fp_status status = fp_count_pool(capacity, &cluster->pool, &cluster->demand, context);
    if (status != FP_POOL_EMPTY)
        return status;
    fp_explain_room(cluster, context);
    return FP_NO_SAFE_SETTINGS;
}

static const fp_node *first_usable_node(const fp_pool_spec *pool)
{
    const fp_node *node = pool->nodes;
    while (!fp_takes_clients(node))
        node++;
    return node;
}

/*
 * A script can hide the reserved CPUs on each of several equal machines. The pool stays the one
 * that is safe without hiding them, so that one forecast holds however Ray is started.
 */
static fp_status hide_cpus_by_script(fp_flower_settings *settings, fp_flower_problem *problem,
                                     int64_t usable_cpus, fp_context *context)
{
    const int64_t actors = settings->pool_size / problem->shapes->machines;
    if (actors * settings->num_cpus <= usable_cpus) {
        settings->visible_cpus = usable_cpus;
        return FP_OK;
    }
    const int64_t visible_cpus = actors * problem->least_cpus;
    fp_shape shape = *problem->shapes;
    shape.cpus = visible_cpus;
    fp_flower_problem smaller = *problem;
    smaller.shapes = &shape;
    fp_flower_settings found;
    FP_TRY(fp_search_flower_settings(&found, &smaller, context));
    if (found.pool_size == settings->pool_size && visible_cpus <= usable_cpus) {
        *settings = found;
        settings->visible_cpus = visible_cpus;
    }
    return FP_OK;
}

static fp_status choose_settings(fp_flower_plan *plan, const fp_flower_cluster *cluster,
                                 fp_context *context)
{
    if (fp_uses_gpus(&cluster->demand) && fp_is_reserved(&cluster->demand.needs[FP_NEED_GPUS]))
        return fp_fail(context, FP_NO_SAFE_SETTINGS, fp_at("reserve/num_gpus"),
                       "cannot be kept, since Flower uses each GPU that Ray sees: hide them with "
                       "CUDA_VISIBLE_DEVICES, and list only the rest");
    fp_flower_problem problem;
    fp_flower_settings settings;
    FP_TRY(fp_pose_flower_problem(&problem, cluster, FP_NO_CUTOFF, context));
    FP_TRY(fp_search_flower_settings(&settings, &problem, context));
    if (settings.pool_size == 0)
        return fp_refuse_unsafe_cluster(cluster, context);

    const fp_node *node = first_usable_node(&cluster->pool);
    const fp_ray_start start = cluster->spec->ray_start;
    if (start == FP_RAY_STARTED_BY_SCRIPT && problem.shape_count == 1 && cluster->machines > 1)
        FP_TRY(hide_cpus_by_script(&settings, &problem, fp_usable_cpus(cluster, node), context));
    plan->pool_size = settings.pool_size;
    plan->num_cpus = settings.num_cpus;
    plan->num_gpus = settings.num_gpus;
    if (problem.shape_count == 1)
        plan->ray_cpus = settings.visible_cpus ? settings.visible_cpus : problem.shapes->cpus;
    const double ray_would_count =
        floor(fmin(fmax(node->num_cpus, node->host_cpus), FP_MAX_INTEGER));
    if (start == FP_RAY_STARTED_BY_FLOWER && cluster->machines == 1 &&
        (double)plan->ray_cpus < ray_would_count)
        plan->init_num_cpus = plan->ray_cpus;
    return FP_OK;
}

static int64_t fewest_cpus(const fp_pool_spec *pool)
{
    double fewest = FP_MAX_INTEGER;
    for (const fp_node *node = pool->nodes; node < pool->nodes + pool->node_count; node++) {
        if (fp_takes_clients(node) && node->num_cpus > 0)
            fewest = fmin(fewest, node->num_cpus);
    }
    return (int64_t)fmax(fewest, 1);
}

/* Rewrites a node's plan, from the clients that it holds to the actors that Ray may put there. */
static fp_status place_actors(fp_flower_plan *plan, const fp_flower_cluster *cluster, size_t index,
                              fp_context *context)
{
    const fp_node *node = &cluster->pool.nodes[index];
    fp_node_plan *placed = &plan->nodes[index];
    if (placed->excluded)
        return FP_OK;
    const int64_t cpus =
        plan->ray_cpus ? plan->ray_cpus : (int64_t)fmin(node->num_cpus, FP_MAX_INTEGER);
    const fp_gpu_room room =
        fp_gpu_room_of((int64_t)fmin(node->num_gpus, FP_MAX_INTEGER), plan->num_gpus);
    placed->clients =
        node->count ? FP_MIN(FP_MIN(cpus / plan->num_cpus, room.placed), plan->pool_size) : 0;
    FP_TRY(fp_describe_node(placed, &cluster->demand, node, context));
    int64_t unplaced = placed->clients * (int64_t)fmax(plan->num_gpus, 1);
    for (size_t gpu = 0; gpu < placed->gpu_count; gpu++) {
        placed->gpu_clients[gpu] = FP_MIN(room.per_gpu, unplaced);
        unplaced -= placed->gpu_clients[gpu];
    }
    if (placed->clients > 0)
        plan->shared_cpus += (double)node->count * fp_free_cpus(&cluster->demand, node);
    const int64_t on_one_gpu = FP_MIN(FP_MIN(room.per_gpu, placed->clients), plan->at_once);
    plan->clients_per_gpu = FP_MAX(plan->clients_per_gpu, on_one_gpu);
    return fp_check_stop(context);
}

static fp_status write_line(fp_flower_plan *plan, int64_t clients, fp_context *context)
{
    const fp_path init =
        plan->init_num_cpus ? fp_at(" init-args-num-cpus=%" PRId64, plan->init_num_cpus) : FP_HERE;
    return fp_format(&plan->federation_config, context,
                     "num-supernodes=%" PRId64 " client-resources-num-cpus=%" PRId64
                     " client-resources-num-gpus=%s%s",
                     clients, plan->num_cpus, fp_show_real(plan->num_gpus).text, init.text);
}

static fp_status find_settings(fp_flower_plan *plan, fp_flower_cluster *cluster,
                               fp_context *context)
{
    const fp_flower_spec *spec = cluster->spec;
    const fp_workload *workload = cluster->workload;
    fp_pool_plan capacity;
    FP_TRY(prepare(cluster, context));
    FP_TRY(count_capacity(&capacity, cluster, context));
    *plan = (fp_flower_plan){.capacity = capacity.pool_size,
                             .nodes = capacity.nodes,
                             .driver_memory = workload->driver_memory,
                             .workload = workload};
    FP_TRY(choose_settings(plan, cluster, context));
    plan->driver_cpus = spec->driver_cpus ? spec->driver_cpus : fewest_cpus(&cluster->pool);
    plan->concurrency_cap = spec->uncapped ? 0 : fp_driver_threads(plan->driver_cpus);
    plan->at_once =
        spec->uncapped ? plan->pool_size : FP_MIN(plan->pool_size, plan->concurrency_cap);
    for (size_t i = 0; i < cluster->pool.node_count; i++)
        FP_TRY(place_actors(plan, cluster, i, context));
    return write_line(plan, workload->clients, context);
}

fp_status fp_settle_flower_quietly(fp_flower_plan *plan, const fp_flower_spec *spec,
                                   const fp_workload *workload, fp_context *context)
{
    fp_flower_cluster cluster = {.spec = spec, .workload = workload};
    return find_settings(plan, &cluster, context);
}

fp_status fp_settle_flower(fp_flower_plan *plan, const fp_flower_spec *spec,
                           const fp_workload *workload, fp_context *context)
{
    fp_flower_cluster cluster = {.spec = spec, .workload = workload};
    FP_TRY(find_settings(plan, &cluster, context));
    return fp_warn_of_flower_plan(plan, &cluster, context);
}

fp_status fp_plan_flower(fp_flower_plan *plan, const fp_flower_spec *spec, fp_context *context)
{
    fp_workload *workload;
    FP_TRY(fp_build_workload(&workload, &(fp_workload_spec){NULL, spec, "", ""}, context));
    return fp_settle_flower(plan, spec, workload, context);
}

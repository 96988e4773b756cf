#include "flower_search.h"

#include "base/check.h"

static fp_shape shape_of(const fp_demand *demand, const fp_node *node)
{
    fp_shape shape = {.cpus = (int64_t)fmin(node->num_cpus, FP_MAX_INTEGER),
                      .gpus = (int64_t)fmin(node->num_gpus, FP_MAX_INTEGER),
                      .machines = node->count,
                      .node_holds = node->max_clients > 0 ? node->max_clients : FP_MANY,
                      .gpu_holds = FP_MANY};
    for (size_t need = 0; need < demand->need_count; need++) {
        const bool of_gpus = need == FP_NEED_GPUS || need == FP_NEED_GPU_MEMORY;
        const int64_t holds = of_gpus ? FP_MANY : fp_node_holds(demand, node, need);
        shape.node_holds = FP_MIN(shape.node_holds, holds);
    }
    const fp_wide memory = demand->needs[FP_NEED_GPU_MEMORY].units;
    const fp_gpu_runs gpus = fp_gpu_runs_of(demand, node);
    for (size_t i = 0; memory > 0 && i < gpus.run_count; i++) {
        const int64_t holds = fp_at_most_many(fp_gpu_free_units(demand, gpus.memory[i]) / memory);
        shape.gpu_holds = FP_MIN(shape.gpu_holds, holds);
    }
    return shape;
}

static fp_status group_nodes(fp_flower_problem *problem, const fp_pool_spec *spec,
                             const fp_demand *demand, fp_context *context)
{
    fp_shape *shapes;
    FP_TRY(FP_ALLOC(context, shapes, FP_MIN(spec->node_count, FP_MAX_NODE_SHAPES)));
    size_t count = 0;
    for (const fp_node *node = spec->nodes; node < spec->nodes + spec->node_count; node++) {
        if (!fp_takes_clients(node))
            continue;
        const fp_shape own = shape_of(demand, node);
        fp_shape *shape = shapes;
        while (shape < shapes + count && (shape->cpus != own.cpus || shape->gpus != own.gpus))
            shape++;
        if (shape < shapes + count) {
            shape->machines += own.machines;
            shape->node_holds = FP_MIN(shape->node_holds, own.node_holds);
            shape->gpu_holds = FP_MIN(shape->gpu_holds, own.gpu_holds);
        } else if (count < FP_MAX_NODE_SHAPES) {
            shapes[count++] = own;
        } else {
            return fp_fail(
                context, FP_OVER_LIMIT, fp_at("nodes"),
                "has more than %d different pairs of num_cpus and num_gpus, which is the limit",
                FP_MAX_NODE_SHAPES);
        }
    }
    problem->shapes = shapes;
    problem->shape_count = count;
    return FP_OK;
}

/* Settings shut out only the smaller nodes, so the largest that holds no client is to blame. */
static fp_status refuse_unsafe(const fp_pool_spec *spec, const fp_demand *demand,
                               const fp_flower_problem *problem, fp_context *context)
{
    size_t culprit = 0;
    fp_shape worst = {.cpus = -1};
    for (size_t i = 0; i < spec->node_count; i++) {
        const fp_shape shape = shape_of(demand, &spec->nodes[i]);
        const bool attracts =
            shape.cpus >= problem->least_cpus && (shape.gpus > 0 || !problem->least_gpu_units);
        if (fp_takes_clients(&spec->nodes[i]) && attracts && shape.cpus > worst.cpus &&
            (shape.node_holds == 0 || shape.gpu_holds == 0)) {
            culprit = i;
            worst = shape;
        }
    }
    if (worst.cpus < 0)
        return fp_fail(context, FP_NO_SAFE_SETTINGS, fp_at("client/num_cpus"),
                       "counts as %" PRId64 " in Flower, which takes whole CPUs, and no node that "
                       "suits a client has that many: add CPUs to a node",
                       problem->least_cpus);
    return fp_fail(
        context, FP_NO_SAFE_SETTINGS, fp_at("nodes/%zu", culprit),
        "node %s %s for one client, and no num_cpus or num_gpus keeps Ray from putting one "
        "there: %s, or make the client smaller",
        fp_node_label(spec, culprit).text,
        worst.gpu_holds == 0 ? "has a GPU that lists too little gpu_memory"
                             : "lists too little memory, or another resource,",
        worst.gpu_holds == 0 ? "hide that GPU with CUDA_VISIBLE_DEVICES"
                             : "take the node out of the cluster");
}

static fp_status find_capacity(int64_t *capacity, const fp_pool_spec *spec, fp_context *context)
{
    /* Its warnings are about the client's own amounts, which the settings replace. */
    fp_warning *const warnings = context->warnings;
    context->warnings = NULL;
    fp_pool_plan pool;
    const fp_status status = fp_plan_pool(&pool, spec, context);
    context->warnings = warnings;
    *capacity = status == FP_OK ? pool.pool_size : 0;
    return status == FP_POOL_EMPTY ? FP_NO_SAFE_SETTINGS : status;
}

static fp_status describe(fp_flower_plan *plan, int64_t clients, fp_context *context)
{
    const fp_path init = fp_at(" init-args-num-cpus=%" PRId64, plan->init_num_cpus);
    FP_TRY(fp_format(&plan->federation_config, context,
                     "num-supernodes=%" PRId64 " client-resources-num-cpus=%" PRId64
                     " client-resources-num-gpus=%s%s",
                     clients, plan->num_cpus, fp_show_real(plan->num_gpus).text,
                     plan->init_num_cpus ? init.text : ""));
    if (plan->pool_size <= clients)
        return FP_OK;
    return fp_warn(context, FP_CODE(pool_exceeds_clients),
                   "The pool has %" PRId64 " actors for %" PRId64
                   " client%s, so some stay idle. Less "
                   "hardware would be as fast.",
                   plan->pool_size, clients, fp_plural(clients));
}

fp_status fp_plan_flower(fp_flower_plan *plan, const fp_flower_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_count(context, "clients", spec->clients, 1, FP_MAX_CLIENTS));
    fp_pool_spec pool = spec->pool;
    pool.scheduler = FP_SCHEDULER_RAY;
    if (pool.client.num_cpus == 0)
        pool.client.num_cpus = 1.0 / FP_UNITS; /* Flower divides by it, so an actor has some */
    int64_t capacity;
    FP_TRY(find_capacity(&capacity, &pool, context));
    fp_demand demand;
    fp_demand_of(&demand, &pool);

    const bool uses_gpus = pool.client.num_gpus > 0 || pool.client.gpu_memory > 0;
    if (uses_gpus && pool.reserve.num_gpus > 0)
        return fp_fail(context, FP_NO_SAFE_SETTINGS, fp_at("reserve/num_gpus"),
                       "cannot be kept, since Flower uses each GPU that Ray sees: hide them with "
                       "CUDA_VISIBLE_DEVICES, and list only the rest");
    fp_flower_problem problem = {
        .least_cpus = (int64_t)fmin(ceil(pool.client.num_cpus), FP_MAX_INTEGER),
        .least_gpu_units =
            uses_gpus ? fp_at_most_many(FP_MAX(demand.needs[FP_NEED_GPUS].units, 1)) : 0};
    FP_TRY(group_nodes(&problem, &pool, &demand, context));
    FP_TRY(fp_search_flower_settings(plan, &problem, context));
    if (plan->pool_size == 0)
        return refuse_unsafe(&pool, &demand, &problem, context);
    plan->capacity = capacity;
    return describe(plan, spec->clients, context);
}

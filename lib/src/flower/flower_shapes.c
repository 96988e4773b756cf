#include "flower_shapes.h"

enum {
    STEPS_PER_NEED = 10,
    STEPS_PER_GPU = 10,
};

static void add_gpus(fp_shape *shape, const fp_demand *demand, const fp_node *node,
                     fp_cutoff cutoff)
{
    const fp_gpu_runs gpus = fp_gpu_runs_of(demand, node);
    for (size_t i = 0; i < gpus.run_count; i++) {
        const int64_t served = fp_gpu_serves(&gpus, i);
        if ((double)served <= cutoff.clients_per_gpu)
            continue;
        shape->gpus += FP_MIN(gpus.run_length, FP_MAX_INTEGER);
        shape->gpu_holds = FP_MIN(shape->gpu_holds, served);
    }
    if (gpus.run_count > 0 && shape->gpus == 0)
        shape->machines = 0;
}

fp_shape fp_shape_of(const fp_flower_cluster *cluster, const fp_node *node, fp_cutoff cutoff)
{
    if (!fp_takes_clients(node))
        return (fp_shape){0};
    const fp_demand *demand = &cluster->demand;
    fp_shape shape = {.cpus = (int64_t)fmin(node->num_cpus, FP_MAX_INTEGER),
                      .machines = node->count,
                      .node_holds = node->max_clients > 0 ? node->max_clients : FP_MANY,
                      .gpu_holds = FP_MANY};
    const int64_t holds = fp_node_holds_apart_from_gpus(demand, node);
    shape.node_holds = FP_MIN(shape.node_holds, holds);
    if (fp_uses_gpus(demand))
        add_gpus(&shape, demand, node, cutoff);
    if (fp_attracts_actors(cluster, &shape) && fp_clients_per_cpu(&shape) <= cutoff.clients_per_cpu)
        shape.machines = 0;
    return shape;
}

int64_t fp_usable_cpus(const fp_flower_cluster *cluster, const fp_node *node)
{
    const fp_wide cpus = fp_free_units(&cluster->demand, node, FP_NEED_CPUS) / FP_UNITS;
    return (int64_t)FP_MIN(cpus, FP_MAX_INTEGER);
}

static fp_status add_shape(fp_flower_problem *problem, fp_shape own, fp_context *context)
{
    for (fp_shape *shape = problem->shapes; shape < problem->shapes + problem->shape_count;
         shape++) {
        if (shape->cpus == own.cpus && shape->gpus == own.gpus) {
            shape->machines += own.machines;
            shape->node_holds = FP_MIN(shape->node_holds, own.node_holds);
            shape->gpu_holds = FP_MIN(shape->gpu_holds, own.gpu_holds);
            return FP_OK;
        }
    }
    if (problem->shape_count == FP_MAX_NODE_SHAPES)
        return fp_fail(
            context, FP_OVER_LIMIT, fp_at("nodes"),
            "has more than %d different pairs of num_cpus and num_gpus, which is the limit",
            FP_MAX_NODE_SHAPES);
    problem->shapes[problem->shape_count++] = own;
    return FP_OK;
}

/* A single machine runs the driver too, and Ray can be told how many CPUs to count there. */
static void make_single(fp_flower_problem *problem, const fp_flower_cluster *cluster,
                        const fp_node *node)
{
    fp_shape *shape = problem->shapes;
    const fp_wide memory = fp_request_units(&cluster->demand, node, FP_NEED_MEMORY);
    /* Where a cutoff has left only this machine of several, the driver has yet to move in. */
    if (node != cluster->driver_node && memory > 0) {
        const fp_wide spare = fp_free_units(&cluster->demand, node, FP_NEED_MEMORY) -
                              fp_wide_of(cluster->workload->driver_memory * FP_UNITS);
        shape->node_holds = (int64_t)FP_MIN(shape->node_holds, FP_MAX(spare, 0) / memory);
    }
    problem->may_hide_cpus = cluster->spec->ray_start != FP_RAY_RUNNING;
    if (problem->may_hide_cpus)
        shape->cpus = fp_usable_cpus(cluster, node);
}

fp_status fp_pose_flower_problem(fp_flower_problem *problem, const fp_flower_cluster *cluster,
                                 fp_cutoff cutoff, fp_context *context)
{
    const fp_pool_spec *pool = &cluster->pool;
    const fp_demand *demand = &cluster->demand;
    *problem = (fp_flower_problem){.least_cpus = cluster->least_cpus};
    if (fp_uses_gpus(demand))
        problem->least_gpu_units = fp_at_most_many(FP_MAX(demand->needs[FP_NEED_GPUS].units, 1));
    FP_TRY(FP_ALLOC(context, problem->shapes, FP_MIN(pool->node_count, FP_MAX_NODE_SHAPES)));
    const fp_node *last = NULL;
    for (const fp_node *node = pool->nodes; node < pool->nodes + pool->node_count; node++) {
        const size_t steps = problem->shape_count + STEPS_PER_NEED * demand->need_count +
                             STEPS_PER_GPU * fp_gpu_runs_of(demand, node).run_count;
        FP_TRY(fp_spend(context, (int64_t)steps));
        const fp_shape shape = fp_shape_of(cluster, node, cutoff);
        if (shape.machines == 0)
            continue;
        FP_TRY(add_shape(problem, shape, context));
        last = node;
    }
    if (last && problem->shape_count == 1 && problem->shapes->machines == 1)
        make_single(problem, cluster, last);
    return FP_OK;
}

/*
 * One num_cpus and one num_gpus hold for the whole cluster, so its weakest node or GPU sets the
 * pace for all. To find that out, this file plans again without the weakest: the nodes that hold
 * the fewest clients for their CPUs, and the GPUs that hold the fewest. Those that are equally weak
 * go together, since leaving out one of them alone would change nothing.
 */
#include "flower_culprits.h"

#include "flower_advice.h"
#include "pool/wording.h"

enum {
    LEVELS = 5,             /* of weakness that are tried. The first leaves nothing out. */
    MOST_STEPS = 200000000, /* after which no further plan is tried */
};

/* The least values that were seen, each once, in rising order. */
typedef struct levels {
    double values[LEVELS];
    size_t count;
} levels;

static void note_level(levels *seen, double value)
{
    for (size_t i = 0; i < seen->count; i++) {
        if (value == seen->values[i])
            return;
        if (value < seen->values[i])
            FP_SWAP(value, seen->values[i]);
    }
    if (seen->count < LEVELS)
        seen->values[seen->count++] = value;
}

static fp_status find_levels(levels *of_nodes, levels *of_gpus, const fp_flower_cluster *cluster,
                             fp_context *context)
{
    *of_nodes = (levels){{FP_NO_CUTOFF.clients_per_cpu}, 1};
    *of_gpus = (levels){{FP_NO_CUTOFF.clients_per_gpu}, 1};
    const fp_pool_spec *pool = &cluster->pool;
    for (const fp_node *node = pool->nodes; node < pool->nodes + pool->node_count; node++) {
        FP_TRY(fp_check_stop(context));
        const fp_shape shape = fp_shape_of(cluster, node, FP_NO_CUTOFF);
        if (!fp_attracts_actors(cluster, &shape))
            continue;
        note_level(of_nodes, fp_clients_per_cpu(&shape));
        const fp_gpu_runs gpus = fp_gpu_runs_of(&cluster->demand, node);
        for (size_t i = 0; shape.gpus > 0 && i < gpus.run_count; i++)
            note_level(of_gpus, (double)fp_gpu_serves(&gpus, i));
    }
    /* To cut off the last level may be to leave nothing. */
    of_nodes->count -= of_nodes->count > 1 ? 1 : 0;
    of_gpus->count -= of_gpus->count > 1 ? 1 : 0;
    return FP_OK;
}

typedef struct remedy {
    fp_cutoff cutoff;
    int64_t pool_size; /* 0 if there is no remedy */
} remedy;

static fp_status try_cutoff(remedy *best, fp_cutoff cutoff, const fp_flower_cluster *cluster,
                            fp_context *context)
{
    const fp_arena before = context->arena;
    fp_flower_problem problem;
    fp_flower_settings settings = {0};
    fp_status status = fp_pose_flower_problem(&problem, cluster, cutoff, context);
    if (status == FP_OK)
        status = fp_search_flower_settings(&settings, &problem, context);
    fp_arena_rewind(&context->arena, &before);
    if (settings.pool_size > best->pool_size)
        *best = (remedy){cutoff, settings.pool_size};
    /* Hiding GPUs can add shapes, and a remedy that passes their limit is just not offered. */
    return status == FP_OVER_LIMIT ? FP_OK : status;
}

static fp_status find_remedy(remedy *best, const fp_flower_cluster *cluster, fp_context *context)
{
    *best = (remedy){FP_NO_CUTOFF, 0};
    levels of_nodes, of_gpus;
    FP_TRY(find_levels(&of_nodes, &of_gpus, cluster, context));
    const int64_t steps_before = context->steps;
    for (size_t node = 0; node < of_nodes.count; node++) {
        for (size_t gpu = node == 0 ? 1 : 0; gpu < of_gpus.count; gpu++) {
            if (context->steps - steps_before < MOST_STEPS)
                FP_TRY(try_cutoff(best, (fp_cutoff){of_nodes.values[node], of_gpus.values[gpu]},
                                  cluster, context));
        }
    }
    return FP_OK;
}

fp_status fp_warn_of_culprits(const fp_flower_plan *plan, const fp_flower_cluster *cluster,
                              fp_context *context)
{
    if (4 * plan->pool_size >= 3 * plan->capacity)
        return FP_OK;
    remedy best;
    FP_TRY(find_remedy(&best, cluster, context));
    if (best.pool_size < plan->pool_size)
        return FP_OK;
    const char *advice;
    FP_TRY(fp_advise_cutoff(&advice, cluster, best.cutoff, context));
    return fp_warn_at(
        context, fp_at("nodes"), FP_CODE(pool_below_capacity),
        "The pool is %" PRId64 " where %" PRId64
        " clients fit, since Flower gives each actor the same settings, and they must "
        "suit the weakest node and GPU. It is %s%" PRId64
        " if you %s. Then ask again with what is left.",
        plan->pool_size, plan->capacity, best.pool_size == plan->pool_size ? "still " : "",
        best.pool_size, advice);
}

/* Settings shut out only the smaller nodes, so the largest that holds no client is to blame. */
static size_t find_unfit_node(fp_shape *worst, const fp_flower_cluster *cluster)
{
    size_t culprit = SIZE_MAX;
    *worst = (fp_shape){0};
    for (size_t i = 0; i < cluster->pool.node_count; i++) {
        const fp_shape shape = fp_shape_of(cluster, &cluster->pool.nodes[i], FP_NO_CUTOFF);
        if (fp_attracts_actors(cluster, &shape) && shape.cpus > worst->cpus &&
            (shape.node_holds == 0 || shape.gpu_holds == 0)) {
            culprit = i;
            *worst = shape;
        }
    }
    return culprit;
}

static bool has_prohibited_gpu(const fp_node *node)
{
    for (size_t i = 0; node->gpu_cards && i < node->gpu_memory.count; i++) {
        if (node->gpu_cards[i].mode == FP_COMPUTE_PROHIBITED)
            return true;
    }
    return false;
}

fp_status fp_refuse_unsafe_cluster(const fp_flower_cluster *cluster, fp_context *context)
{
    fp_shape worst;
    const size_t culprit = find_unfit_node(&worst, cluster);
    if (culprit == SIZE_MAX)
        return fp_fail(context, FP_NO_SAFE_SETTINGS, fp_at("client/num_cpus"),
                       "counts as %" PRId64 " in Flower, which takes whole CPUs, and no node that "
                       "suits a client has that many%s: add CPUs to a node",
                       cluster->least_cpus,
                       fp_is_reserved(&cluster->demand.needs[FP_NEED_CPUS]) ? " after the reserve"
                                                                            : "");
    const char *advice;
    FP_TRY(fp_advise_cutoff(&advice, cluster, (fp_cutoff){0, 0}, context));
    const char *lack = "lists too little memory, or another resource,";
    if (worst.gpu_holds == 0)
        lack = has_prohibited_gpu(&cluster->pool.nodes[culprit])
                   ? "has a GPU whose compute mode leaves no room"
                   : "has a GPU that lists too little gpu_memory";
    return fp_fail(context, FP_NO_SAFE_SETTINGS, fp_at("nodes/%zu", culprit),
                   "node %s %s for one client, and no num_cpus or num_gpus keeps Ray from putting "
                   "one there. Make the client smaller, or %s and ask again with what is left",
                   fp_node_label(&cluster->pool, culprit).text, lack, advice);
}

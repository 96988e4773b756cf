/*
 * One num_cpus and one num_gpus hold for the whole cluster, so its weakest node or GPU sets the
 * pace for all. To find that out, this file plans again without the weakest: the nodes that hold
 * the fewest clients for their CPUs, and the GPUs that hold the fewest. Those that are equally weak
 * go together, since leaving out one of them alone would change nothing.
 */
#include "flower_culprits.h"

#include "pool/wording.h"

#include <string.h>

enum {
    LEVELS = 5,             /* of weakness that are tried. The first leaves nothing out. */
    MOST_STEPS = 200000000, /* after which no further plan is tried */
    MOST_NAMED_NODES = 3,
    MOST_NAMED_GPUS = 64,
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

/* The numbers of the node's GPUs that the cutoff keeps, or of those that it does not. */
static fp_status list_gpus(const char **list, const fp_gpu_runs *gpus, fp_cutoff cutoff, bool kept,
                           fp_context *context)
{
    char *end;
    FP_TRY(FP_ALLOC(context, end, (MOST_NAMED_GPUS + 1) * FP_NUMBER_BYTES));
    *list = end;
    for (size_t i = 0, named = 0; i < gpus->run_count && named <= MOST_NAMED_GPUS; i++) {
        if (((double)fp_gpu_serves(gpus, i) > cutoff.clients_per_gpu) != kept)
            continue;
        end = stpcpy(end, named > 0 ? "," : "");
        end = stpcpy(end, named++ < MOST_NAMED_GPUS
                              ? fp_show_real((double)fp_gpu_card_of(gpus, i).number).text
                              : "...");
    }
    return FP_OK;
}

/* What the cutoff asks the user to do about one node, or NULL if nothing. */
static fp_status advise_on_node(const char **advice, const fp_flower_cluster *cluster, size_t index,
                                fp_cutoff cutoff, fp_context *context)
{
    *advice = NULL;
    const fp_node *node = &cluster->pool.nodes[index];
    const fp_shape whole = fp_shape_of(cluster, node, FP_NO_CUTOFF);
    const fp_shape cut = fp_shape_of(cluster, node, cutoff);
    if (!fp_attracts_actors(cluster, &whole) || (cut.machines > 0 && cut.gpus == whole.gpus))
        return FP_OK;
    const fp_path label = fp_node_label(&cluster->pool, index);
    if (cut.machines == 0)
        return fp_format(advice, context, "take node %s out of the cluster", label.text);
    const fp_gpu_runs gpus = fp_gpu_runs_of(&cluster->demand, node);
    const char *hidden, *kept;
    FP_TRY(list_gpus(&hidden, &gpus, cutoff, false, context));
    FP_TRY(list_gpus(&kept, &gpus, cutoff, true, context));
    return fp_format(advice, context, "hide GPU%s %s of node %s with CUDA_VISIBLE_DEVICES=%s",
                     fp_plural(whole.gpus - cut.gpus), hidden, label.text, kept);
}

static fp_status advise(const char **advice, const fp_flower_cluster *cluster, fp_cutoff cutoff,
                        fp_context *context)
{
    *advice = "";
    size_t culprits = 0;
    for (size_t i = 0; i < cluster->pool.node_count; i++) {
        FP_TRY(fp_check_stop(context));
        const fp_arena before = context->arena;
        const char *step;
        FP_TRY(advise_on_node(&step, cluster, i, cutoff, context));
        if (step && ++culprits <= MOST_NAMED_NODES)
            FP_TRY(
                fp_format(advice, context, "%s%s%s", *advice, culprits > 1 ? " and " : "", step));
        else
            fp_arena_rewind(&context->arena, &before);
    }
    if (culprits <= MOST_NAMED_NODES)
        return FP_OK;
    return fp_format(advice, context, "%s, and do likewise with %zu more", *advice,
                     culprits - MOST_NAMED_NODES);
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
    FP_TRY(advise(&advice, cluster, best.cutoff, context));
    return fp_warn(context, FP_CODE(pool_below_capacity),
                   "The pool is %" PRId64 " where %" PRId64 " clients fit, since Flower gives each "
                   "actor the same settings, and they must suit the weakest node and GPU. It is "
                   "%s%" PRId64 " if you %s and then ask again with what is left.",
                   plan->pool_size, plan->capacity,
                   best.pool_size == plan->pool_size ? "still " : "", best.pool_size, advice);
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
    FP_TRY(advise(&advice, cluster, (fp_cutoff){0, 0}, context));
    return fp_fail(context, FP_NO_SAFE_SETTINGS, fp_at("nodes/%zu", culprit),
                   "node %s %s for one client, and no num_cpus or num_gpus keeps Ray from putting "
                   "one there: %s and then ask again with what is left, or make the client smaller",
                   fp_node_label(&cluster->pool, culprit).text,
                   worst.gpu_holds == 0
                       ? "has a GPU with too little gpu_memory, or the wrong compute mode,"
                       : "lists too little memory, or another resource,",
                   advice);
}

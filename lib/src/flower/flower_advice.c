#include "flower_advice.h"

#include "pool/wording.h"

#include <string.h>

enum {
    MOST_NAMED_NODES = 3,
    MOST_NAMED_GPUS = 64,
};

/* The first few of the nodes that one kind of advice is for, in words, and how many there are. */
typedef struct mentions {
    const char *text;
    size_t count;
} mentions;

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

static fp_status mention_node(mentions *nodes, const fp_flower_cluster *cluster, size_t index,
                              fp_context *context)
{
    if (++nodes->count > MOST_NAMED_NODES)
        return FP_OK;
    return fp_format(&nodes->text, context, "%s%s%s", nodes->text, nodes->count > 1 ? ", " : "",
                     fp_node_label(&cluster->pool, index).text);
}

static fp_status mention_gpus(mentions *nodes, const fp_flower_cluster *cluster, size_t index,
                              fp_cutoff cutoff, fp_context *context)
{
    if (++nodes->count > MOST_NAMED_NODES)
        return FP_OK;
    const fp_gpu_runs gpus = fp_gpu_runs_of(&cluster->demand, &cluster->pool.nodes[index]);
    const char *hidden, *kept;
    FP_TRY(list_gpus(&hidden, &gpus, cutoff, false, context));
    FP_TRY(list_gpus(&kept, &gpus, cutoff, true, context));
    return fp_format(&nodes->text, context, "%s%sGPU%s %s of node %s (CUDA_VISIBLE_DEVICES=%s)",
                     nodes->text, nodes->count > 1 ? ", " : "", strchr(hidden, ',') ? "s" : "",
                     hidden, fp_node_label(&cluster->pool, index).text, kept);
}

static fp_path the_rest(const mentions *nodes, const char *lead_in)
{
    return nodes->count > MOST_NAMED_NODES
               ? fp_at(" and %s%zu more", lead_in, nodes->count - MOST_NAMED_NODES)
               : FP_HERE;
}

fp_status fp_advise_cutoff(const char **advice, const fp_flower_cluster *cluster, fp_cutoff cutoff,
                           fp_context *context)
{
    mentions removed = {"", 0}, thinned = {"", 0};
    for (size_t i = 0; i < cluster->pool.node_count; i++) {
        FP_TRY(fp_check_stop(context));
        const fp_shape whole = fp_shape_of(cluster, &cluster->pool.nodes[i], FP_NO_CUTOFF);
        const fp_shape cut = fp_shape_of(cluster, &cluster->pool.nodes[i], cutoff);
        if (!fp_attracts_actors(cluster, &whole))
            continue;
        if (cut.machines == 0)
            FP_TRY(mention_node(&removed, cluster, i, context));
        else if (cut.gpus < whole.gpus)
            FP_TRY(mention_gpus(&thinned, cluster, i, cutoff, context));
    }
    *advice = "";
    if (removed.count > 0)
        FP_TRY(fp_format(advice, context, "take node%s %s%s out of the cluster",
                         fp_plural((int64_t)removed.count), removed.text,
                         the_rest(&removed, "").text));
    if (thinned.count > 0)
        FP_TRY(fp_format(advice, context, "%s%shide %s%s", *advice,
                         removed.count > 0 ? " and " : "", thinned.text,
                         the_rest(&thinned, "the like on ").text));
    return FP_OK;
}

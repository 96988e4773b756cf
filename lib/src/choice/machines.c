/* fp_plan_cluster: the search, on whole machines that Ray and Flower's driver need room on too. */
#include "base/check.h"
#include "cluster_search.h"
#include "pool/capacity.h"

static fp_status list_as_nodes(fp_cluster_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_list(context, "machines", spec->kinds, spec->kind_count, 1, FP_MAX_KINDS));
    fp_node *nodes;
    FP_TRY(FP_ALLOC(context, nodes, spec->kind_count));
    for (size_t i = 0; i < spec->kind_count; i++) {
        nodes[i] = spec->kinds[i].node;
        nodes[i].count = 1;
    }
    spec->flower.pool.nodes = nodes;
    spec->flower.pool.node_count = spec->kind_count;
    return FP_OK;
}

static fp_status price_by_size(fp_cluster_spec *spec, bool uses_gpus, fp_context *context)
{
    fp_machine_kind *kinds;
    FP_TRY(FP_ALLOC(context, kinds, spec->kind_count));
    for (size_t i = 0; i < spec->kind_count; i++) {
        kinds[i] = spec->kinds[i];
        kinds[i].price_per_hour = uses_gpus ? kinds[i].node.num_gpus : kinds[i].node.num_cpus;
    }
    spec->kinds = kinds;
    return fp_note(context, fp_at("machines/0/price_per_hour"), FP_CODE(prices_assumed),
                   "No machine has a price, so they are ranked by %s-hours, as if each %s cost the "
                   "same. Give each its price_per_hour.",
                   uses_gpus ? "GPU" : "CPU", uses_gpus ? "GPU" : "CPU");
}

static fp_status note_hidden_cpus(const fp_cluster_choice *best, const fp_node *node,
                                  fp_context *context)
{
    if ((double)best->settings.ray_cpus >= floor(node->num_cpus))
        return FP_OK;
    return fp_note(context, fp_at("machines/%zu/num_cpus", best->kind), FP_CODE(ray_cpus_needed),
                   "The line for Flower holds only if Ray is started with --num-cpus=%" PRId64
                   " on each machine, as the script does. With all %.0f, Flower may create more "
                   "actors than fit.",
                   best->settings.ray_cpus, floor(node->num_cpus));
}

fp_status fp_plan_cluster(fp_cluster_plan *plan, const fp_cluster_spec *spec, fp_context *context)
{
    *plan = (fp_cluster_plan){0};
    fp_cluster_spec whole = *spec;
    whole.flower.ray_overhead = true;
    FP_TRY(list_as_nodes(&whole, context));
    const size_t mark = fp_mark_remarks(context);
    fp_run run;
    FP_TRY(fp_prepare_cluster_run(&run, &whole, context));
    fp_move_remarks(context, mark, "nodes", fp_at("machines"));
    const bool uses_gpus = fp_client_uses_gpus(&run.workload->client);
    if (spec->unpriced)
        FP_TRY(price_by_size(&whole, uses_gpus, context));
    FP_TRY(fp_search_clusters(plan, &whole, &run, context));
    plan->uses_gpus = uses_gpus;
    return note_hidden_cpus(&plan->best, &spec->kinds[plan->best.kind].node, context);
}

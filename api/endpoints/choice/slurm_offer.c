#include "slurm_offer.h"

#include "import/slurm/accounting.h"
#include "sbatch_options.h"

#include <string.h>

enum {
    DEFAULT_MAX_ARRAY_SIZE = 1001
};

/* fedplan cannot know the user's groups, so a partition for some of them must be named. */
static fp_status close_if_restricted(fp_slurm_partition *partition,
                                     const api_slurm_partition *listed, bool named,
                                     fp_context *context)
{
    partition->is_named = named;
    if (!partition->closed)
        partition->closed = listed->restricted;
    if (partition->closed || !listed->allowed_groups || named)
        return FP_OK;
    return fp_format(
        &partition->closed, context,
        "it is only for AllowGroups=%.100s: if that includes you, name it as \"partition\"",
        listed->allowed_groups);
}

/* `scratch` has room for each node of the cluster. */
static fp_status describe_partition(fp_slurm_partition *partition, uint32_t *scratch,
                                    const api_slurm_partition *listed, const api_cluster *cluster,
                                    fp_context *context)
{
    const api_slurm_cluster *slurm = cluster->details;
    *partition = listed->limits;
    for (uint32_t i = 0; i < cluster->spec.node_count; i++) {
        bool inside;
        FP_TRY(api_slurm_partition_has(&inside, listed, &slurm->nodes[i], context));
        if (inside)
            scratch[partition->node_count++] = i;
    }
    uint32_t *nodes;
    FP_TRY(FP_ALLOC(context, nodes, partition->node_count));
    partition->nodes = memcpy(nodes, scratch, partition->node_count * sizeof *nodes);
    return close_if_restricted(partition, listed, listed == slurm->chosen, context);
}

/* The default partition comes first, so that it wins a tie. */
static fp_status list_partitions(fp_slurm_spec *spec, const api_cluster *cluster,
                                 fp_context *context)
{
    const api_slurm_cluster *slurm = cluster->details;
    const api_slurm_partition *listed = slurm->chosen ? slurm->chosen : slurm->partitions;
    const size_t count = slurm->chosen ? 1 : slurm->partition_count;
    if (count == 0)
        return fp_fail(context, FP_INVALID, fp_at("slurm/partitions"),
                       "is required: give the output of `scontrol show partitions`");
    fp_slurm_partition *partitions;
    uint32_t *scratch;
    FP_TRY(FP_ALLOC(context, partitions, count));
    FP_TRY(FP_ALLOC(context, scratch, cluster->spec.node_count));
    spec->partitions = partitions;
    spec->partition_count = count;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count; i++) {
            if (listed[i].is_default == (pass == 0))
                FP_TRY(describe_partition(partitions++, scratch, &listed[i], cluster, context));
        }
    }
    return FP_OK;
}

static fp_status warn_of_unknown_limits(const api_choice_request *request, fp_context *context)
{
    if (!request->flower.cluster.slurm->partitions)
        FP_TRY(fp_warn_at(context, fp_at("slurm/partitions"), FP_CODE(constraint_not_applied),
                          "No partition's limits on time, nodes or memory are known, so sbatch may "
                          "refuse the job. Add the output of `scontrol show partitions`."));
    if (request->search.runs <= DEFAULT_MAX_ARRAY_SIZE)
        return FP_OK;
    return fp_warn_at(
        context, fp_at("runs"), FP_CODE(constraint_not_applied),
        "By default a job array may have %d jobs. Check MaxArraySize in `scontrol show "
        "config`.",
        DEFAULT_MAX_ARRAY_SIZE);
}

fp_status api_choose_on_slurm(api_choice_answer *answer, const fp_cluster_spec *search,
                              const api_cluster *cluster, fp_context *context)
{
    const api_choice_request *request = answer->request;
    const api_slurm_cluster *slurm = cluster->details;
    fp_slurm_layout *layouts;
    FP_TRY(FP_ALLOC(context, layouts, cluster->spec.node_count));
    fp_slurm_spec spec = {.search = *search,
                          .layouts = layouts,
                          .time_margin = request->time_margin,
                          .prices = request->prices,
                          .speeds = request->speeds,
                          .max_time_ms = request->max_time_ms,
                          .resume = request->resume};
    for (size_t i = 0; i < cluster->spec.node_count; i++) {
        layouts[i] = slurm->nodes[i].layout;
        /* No node is newer than the controller, which applies the rules. */
        if (slurm->nodes[i].version > spec.accounting.version)
            spec.accounting.version = slurm->nodes[i].version;
    }
    FP_TRY_IN(context, fp_at("slurm"),
              api_read_slurm_accounting(&spec.accounting, request->flower.cluster.slurm, context));
    FP_TRY(list_partitions(&spec, cluster, context));

    fp_slurm_plan *plan;
    FP_TRY(FP_ALLOC(context, plan, 1));
    FP_TRY(api_place_error(fp_plan_slurm(plan, &spec, context), cluster, context));
    answer->plan = plan->search;
    answer->kinds = plan->kinds;
    answer->slurm = plan;
    if (request->prices.count == 0)
        answer->price_unit = plan->uses_gpus ? "gpu-hours" : "cpu-hours";
    FP_TRY(api_check_sbatch_options(answer, context));
    return warn_of_unknown_limits(request, context);
}

/* Runs the search on a cluster's offers, and puts its answer into Slurm's terms. */
#include "base/numbers.h"
#include "offers.h"
#include "pool/wording.h"
#include "reasons.h"
#include "sizes.h"
#include "slurm_check.h"

#include <string.h>

static fp_status warn_of_unused(const fp_resources *rates, const char *field,
                                const fp_slurm_group *groups, fp_context *context)
{
    for (size_t i = 0; i < rates->count; i++) {
        const char *name = rates->items[i].name;
        const fp_slurm_group *group = groups;
        for (; group && strcmp(name, group->machine) != 0 &&
               strcmp(name, group->partition->name) != 0;
             group = group->next)
            FP_TRY(fp_spend(context, 8));
        if (!group)
            return fp_warn(context, FP_CODE(ignored_field),
                           "\"%s\" has the key \"%.100s\", which is no GPU type or partition that "
                           "the client can use.",
                           field, name);
    }
    return FP_OK;
}

static fp_status warn_of_best(const fp_slurm_plan *plan, const fp_flower_spec *flower,
                              fp_context *context)
{
    const fp_cluster_choice *best = &plan->search.best;
    const double memory = plan->offers[best->kind].memory;
    if (flower->pool.client.memory == 0 && memory > 0)
        FP_TRY(fp_warn(context, FP_CODE(memory_not_counted),
                       "The client gives no memory, so the job asks for its share of a node's: %s. "
                       "Slurm kills a job that passes that. Give client.memory, or a pilot.",
                       fp_show_bytes_up(memory).text));
    /* No offer is larger than the cap, so the search cannot have seen what it rules out. */
    const int64_t useful = fp_slurm_useful_clients(flower);
    if (flower->uncapped || best->settings.at_once < useful ||
        useful == flower->clients_per_round ||
        fp_has_warned(context, FP_CODE(flower_concurrency_cap)))
        return FP_OK;
    return fp_warn(context, FP_CODE(flower_concurrency_cap),
                   "Flower runs at most %" PRId64 " clients at once, so no larger job was "
                   "considered. Call fedplan.flower.lift_concurrency_cap(), and set \"uncapped\".",
                   useful);
}

static fp_status complete_flower(fp_cluster_spec *search, fp_context *context)
{
    fp_run_spec run = search->run;
    run.flower = &search->flower;
    fp_flower_spec flower;
    FP_TRY_IN(context, fp_at("run"), fp_complete_flower_spec(&flower, &run, context));
    search->flower = flower;
    return FP_OK;
}

/* A second search, with no deadline, tells whether that or the time limits are to blame. */
static fp_status refuse_late(fp_slurm_plan *plan, fp_cluster_spec search,
                             const fp_slurm_group *groups, const fp_slurm_spec *spec,
                             fp_context *context)
{
    fp_status status = FP_DEADLINE_UNREACHABLE;
    if (search.has_deadline) {
        search.has_deadline = false;
        status = fp_plan_cluster(&plan->search, &search, context);
    }
    if (status == FP_OK)
        return fp_refuse_slurm_deadline(plan, spec, context);
    if (status == FP_DEADLINE_UNREACHABLE)
        return fp_refuse_short_partitions(plan, groups, spec, context);
    return status;
}

fp_status fp_plan_slurm(fp_slurm_plan *plan, const fp_slurm_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_slurm_spec(spec, context));
    fp_slurm_spec whole = *spec;
    FP_TRY(complete_flower(&whole.search, context));
    fp_slurm_group *groups;
    fp_slurm_offers list;
    FP_TRY(fp_group_slurm_nodes(&groups, &whole, context));
    FP_TRY(fp_list_slurm_offers(&list, groups, &whole, context));
    if (list.count == 0)
        return fp_refuse_unfit_groups(groups, context);

    *plan = (fp_slurm_plan){
        .kinds = list.kinds, .offers = list.offers, .uses_gpus = fp_slurm_uses_gpus(&whole)};
    fp_cluster_spec search = whole.search;
    search.kinds = list.kinds;
    search.kind_count = list.count;
    search.flower.pool = fp_without_slurm_reserve(search.flower.pool);
    const fp_status status = fp_plan_cluster(&plan->search, &search, context);
    if (status != FP_OK && fp_unnest_error(context, "machines"))
        memcpy(context->error.pointer, "/slurm", sizeof "/slurm");
    if (status == FP_DEADLINE_UNREACHABLE)
        return refuse_late(plan, search, groups, &whole, context);
    FP_TRY(status);

    FP_TRY(fp_list_slurm_rejections(plan, groups, &whole, context));
    FP_TRY(fp_find_avoided_nodes(plan, &whole, context));
    FP_TRY(warn_of_unused(&whole.prices, "prices", groups, context));
    FP_TRY(warn_of_unused(&whole.speeds, "speeds", groups, context));
    return warn_of_best(plan, &whole.search.flower, context);
}

/*
 * The steps of a plan on Slurm. The accesses are the partitions, accounts and QOS that the user may
 * use. Each has groups of nodes that are alike, and each group offers some sizes of job. The search
 * takes those offers for kinds of machine, and its answer is then put into Slurm's terms.
 */
#include "answer.h"
#include "choice/cluster_search.h"
#include "sizes.h"
#include "slurm_check.h"

#include <string.h>

/* A second search, with no deadline, tells whether that or the time limits are to blame. */
static fp_status refuse_late(const fp_slurm_answer *answer, fp_cluster_spec search)
{
    fp_status status = FP_DEADLINE_UNREACHABLE;
    if (search.has_deadline) {
        search.has_deadline = false;
        status = fp_search_clusters(&answer->plan->search, &search, answer->run, answer->context);
    }
    if (status == FP_OK)
        return fp_refuse_slurm_deadline(answer);
    return status == FP_DEADLINE_UNREACHABLE ? fp_refuse_short_jobs(answer) : status;
}

static fp_status search_offers(fp_slurm_answer *answer, bool takes_doubtful)
{
    fp_context *context = answer->context;
    fp_slurm_offers *list = &answer->list;
    FP_TRY(fp_list_slurm_offers(list, answer->spec, answer->run, takes_doubtful));
    if (list->count == 0)
        return fp_refuse_unfit_groups(answer);
    *answer->plan = (fp_slurm_plan){.kinds = list->kinds,
                                    .offers = list->offers,
                                    .uses_gpus = fp_slurm_uses_gpus(answer->spec)};
    fp_cluster_spec search = answer->spec->search;
    search.kinds = list->kinds;
    search.kind_count = list->count;
    search.flower.pool = fp_without_slurm_reserve(search.flower.pool);
    search.flower.ray_overhead = false;
    const fp_status status =
        fp_search_clusters(&answer->plan->search, &search, answer->run, context);
    if (status != FP_OK && fp_unnest_error(context, "machines"))
        memcpy(context->error.pointer, "/slurm", sizeof "/slurm");
    return status == FP_DEADLINE_UNREACHABLE ? refuse_late(answer, search) : status;
}

/* A partition that may not let the user in is tried only if nothing else serves. */
static fp_status search_surest_first(fp_slurm_answer *answer)
{
    bool has_doubts = false;
    for (const fp_slurm_group *group = answer->list.groups; group; group = group->next)
        has_doubts |= group->access && group->access->doubt;
    const size_t mark = fp_mark_remarks(answer->context);
    const fp_status status = search_offers(answer, false);
    if (!has_doubts || (status != FP_NO_SAFE_SETTINGS && status != FP_DEADLINE_UNREACHABLE))
        return status;
    fp_drop_remarks(answer->context, mark);
    return search_offers(answer, true);
}

/* The search knows nodes and kinds of machine, of which a request for Slurm has neither. */
static void point_at_slurm(fp_context *context, size_t mark)
{
    for (fp_warning *warning = context->warnings; warning; warning = warning->next) {
        if (warning->serial >= mark && strcmp(warning->code, FP_CODE(speed_assumed)) == 0 &&
            strncmp(warning->pointer, "/machines", strlen("/machines")) == 0)
            memcpy(warning->pointer, "/speeds", sizeof "/speeds");
    }
    fp_point_remarks(context, mark, "machines", fp_at("slurm"));
    fp_point_remarks(context, mark, "nodes", fp_at("slurm/nodes"));
}

/* Each part of a sweep is whole turns of the runs side by side, so that the plan's time holds. */
static void size_array(fp_slurm_plan *plan, const fp_slurm_bounds *bounds, int64_t runs)
{
    plan->array_tasks = runs;
    if ((double)runs <= bounds->submitted.amount)
        return;
    const int64_t most = (int64_t)bounds->submitted.amount;
    plan->array_tasks = most - most % plan->search.best.side_by_side;
    plan->array_limit = bounds->submitted.source;
}

fp_status fp_plan_slurm(fp_slurm_plan *plan, const fp_slurm_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_slurm_spec(spec, context));
    const size_t mark = fp_mark_remarks(context);
    fp_run run;
    FP_TRY(fp_prepare_cluster_run(&run, &spec->search, context));
    fp_slurm_spec whole = *spec;
    whole.search.flower.pool.client = run.workload->client;
    fp_slurm_answer answer = {.plan = plan, .spec = &whole, .run = &run, .context = context};
    fp_slurm_access *accesses;
    FP_TRY(fp_list_slurm_accesses(&accesses, &whole, context));
    FP_TRY(fp_group_slurm_nodes(&answer.list.groups, accesses, &whole, context));
    FP_TRY(search_surest_first(&answer));
    point_at_slurm(context, mark);
    size_array(plan, &answer.list.origins[plan->search.best.kind].group->bounds, spec->search.runs);
    FP_TRY(fp_list_slurm_rejections(&answer));
    FP_TRY(fp_remark_on_slurm_plan(&answer));
    return fp_place_best_choice(&answer);
}

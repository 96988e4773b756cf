#include "answer.h"
#include "choice/bottleneck.h"
#include "choice/chain.h"

#include <fedplan/duration.h>

#include <string.h>

static fp_path place_of(const fp_slurm_group *group)
{
    return group->access ? fp_describe_access(group->access)
                         : fp_at("\"%.60s\"", group->partition->name);
}

/* The most telling group is one that has nodes, or else one whose nodes the user may not use. */
fp_status fp_refuse_unfit_groups(const fp_slurm_answer *answer)
{
    const fp_slurm_group *telling = answer->list.groups;
    for (const fp_slurm_group *group = telling->next; group && !telling->access;
         group = group->next) {
        if (group->access || (group->is_barred && !telling->is_barred))
            telling = group;
    }
    return fp_fail(answer->context, FP_NO_SAFE_SETTINGS, fp_at("slurm"),
                   "has no partition that can run a client. In %s, for %.60s: %s",
                   place_of(telling).text, telling->machine, telling->unfit);
}

/* Of a group's rejected kinds, the one that came nearest to being chosen. NULL if one was. */
static const fp_rejected_kind *nearest_of(const fp_slurm_group *group,
                                          const fp_cluster_plan *search)
{
    const fp_rejected_kind *nearest = NULL;
    size_t count = 0;
    for (size_t i = 0; i < search->rejected_count; i++) {
        const fp_rejected_kind *kind = &search->rejected[i];
        if (kind->kind < group->first_offer ||
            kind->kind >= group->first_offer + group->offer_count)
            continue;
        count++;
        if (!nearest || kind->why > nearest->why ||
            (kind->why == nearest->why && kind->shortest_ms < nearest->shortest_ms))
            nearest = kind;
    }
    return count == group->offer_count ? nearest : NULL;
}

/* The time limit that the kind's fastest job needs. In a chain, a job need only last for a round.
 */
static double needed_ms(const fp_slurm_answer *answer, const fp_rejected_kind *kind)
{
    const fp_run *run = answer->run;
    const double work_ms = answer->spec->resume
                               ? run->startup_ms + fp_mean_round_ms(run, kind->shortest_ms)
                               : kind->shortest_ms;
    return fp_slurm_time_limit_ms(work_ms, answer->spec->time_margin);
}

static double allowed_ms(const fp_slurm_answer *answer, const fp_rejected_kind *kind)
{
    return answer->list.offers[kind->kind].max_time_ms;
}

static fp_status describe_excess(const char **text, const fp_slurm_answer *answer,
                                 const fp_rejected_kind *kind)
{
    const double needs_ms = needed_ms(answer, kind);
    return fp_format(text, answer->context, "%s needs a time limit of %s, which is %s over %s",
                     answer->spec->resume ? "a single round" : "its fastest job",
                     fp_show_duration(needs_ms).text,
                     fp_show_duration(round(needs_ms - allowed_ms(answer, kind))).text,
                     answer->list.origins[kind->kind].time_limit);
}

static fp_path remedy_for_length(const fp_slurm_answer *answer, const fp_rejected_kind *kind)
{
    const fp_slurm_spec *spec = answer->spec;
    const fp_workload *workload = answer->run->workload;
    const bool is_capped = !spec->search.flower.uncapped &&
                           fp_slurm_useful_clients(spec, workload) < workload->most_at_once;
    const char *or_lift = is_capped ? ", or lift Flower's cap on the clients at once with "
                                      "\"uncapped\""
                                    : "";
    const fp_machine_kind chained = {.job_ms = allowed_ms(answer, kind) - FP_SLURM_START_MS};
    const double run_ms = kind->shortest_ms * (1 + spec->time_margin);
    if (spec->resume ||
        answer->run->startup_ms + fp_mean_round_ms(answer->run, run_ms) > chained.job_ms)
        return fp_at("Make a round shorter%s", or_lift);
    return fp_at("Lower the rounds, or set \"resume\" to split them over %" PRId64
                 " jobs that go on from a checkpoint%s",
                 fp_jobs_in_chain(answer->run, &chained, run_ms), or_lift);
}

fp_status fp_refuse_short_jobs(const fp_slurm_answer *answer)
{
    const fp_rejected_kind *kind = NULL;
    for (const fp_slurm_group *group = answer->list.groups; group; group = group->next) {
        FP_TRY(fp_spend(answer->context, (int64_t)answer->plan->search.rejected_count));
        const fp_rejected_kind *own = nearest_of(group, &answer->plan->search);
        if (own && own->why == FP_REJECTED_TOO_LONG &&
            (!kind || needed_ms(answer, own) / allowed_ms(answer, own) <
                          needed_ms(answer, kind) / allowed_ms(answer, kind)))
            kind = own;
    }
    if (!kind)
        return FP_DEADLINE_UNREACHABLE;
    const fp_slurm_group *group = answer->list.origins[kind->kind].group;
    const double own_cap_ms = answer->spec->max_time_ms;
    const bool is_own_cap =
        own_cap_ms > 0 && group->bounds.time_ms.amount == own_cap_ms &&
        answer->list.origins[kind->kind].time_limit == group->bounds.time_ms.source;
    const char *excess;
    FP_TRY(describe_excess(&excess, answer, kind));
    return fp_fail(
        answer->context, FP_DEADLINE_UNREACHABLE, fp_at(is_own_cap ? "max_time_ms" : "slurm"),
        "%s. %s comes nearest, on %.60s: %s. The run has a p95 of %s, and a job adds "
        "time_margin and %s to start.%s %s",
        is_own_cap ? "is too short" : "has no partition that is long enough", place_of(group).text,
        group->machine, excess, fp_show_duration(kind->shortest_ms).text,
        fp_show_duration(FP_SLURM_START_MS).text,
        group->size_limit ? fp_at(" A larger job would pass %s.", group->size_limit).text : "",
        remedy_for_length(answer, kind).text);
}

static fp_path what_limits_runs(const fp_slurm_answer *answer, const fp_cluster_choice *choice)
{
    const fp_slurm_origin *origin = &answer->list.origins[choice->kind];
    const fp_slurm_bound *running = &origin->group->bounds.running;
    const int64_t room = answer->list.kinds[choice->kind].max_count / choice->machines_per_run;
    fp_slurm_bound most = {(double)room, origin->count_limit};
    fp_tighten(&most, running->amount, running->source);
    const int64_t own_cap = answer->spec->search.max_side_by_side;
    if (own_cap > 0 && (double)own_cap <= most.amount)
        return fp_at(FP_OWN_CAP_ON_RUNS);
    if (most.source)
        return fp_at("%s allows no more side by side: make fewer runs", most.source);
    return fp_at("The partition has room for no more runs side by side: make fewer runs");
}

static fp_path what_limits_size(const fp_slurm_answer *answer, const fp_cluster_choice *choice)
{
    const fp_slurm_origin *origin = &answer->list.origins[choice->kind];
    const int64_t taken = choice->machines_per_run * choice->side_by_side;
    /* Where the runs together leave no room to double, they hold each other back. */
    if (choice->side_by_side > 1 && origin->count_limit &&
        answer->list.kinds[choice->kind].max_count < 2 * taken)
        return fp_at("%s allows no larger jobs side by side: make fewer runs", origin->count_limit);
    if (origin->group->size_limit)
        return fp_at("A larger job would pass %s: train less", origin->group->size_limit);
    return fp_at("The partition has no more such nodes: train less, or make the client smaller");
}

fp_status fp_refuse_slurm_deadline(const fp_slurm_answer *answer)
{
    const fp_cluster_plan *search = &answer->plan->search;
    const fp_cluster_choice *soonest = &search->choices[search->choice_count - 1];
    const fp_slurm_group *group = answer->list.origins[soonest->kind].group;
    const fp_bottleneck bottleneck = {
        .workers = soonest->settings.at_once,
        .useful_workers = answer->run->workload->most_at_once,
        .is_capped = soonest->settings.at_once == soonest->settings.concurrency_cap,
        .takes_turns = soonest->side_by_side < answer->spec->search.runs,
        .for_more_runs = what_limits_runs(answer, soonest),
        .for_more_machines = what_limits_size(answer, soonest)};
    return fp_fail(answer->context, FP_DEADLINE_UNREACHABLE, fp_at("deadline_ms"),
                   "is %s, and the soonest finish is %s, in %s, on %" PRId64
                   " %.60s node%s for each run and %" PRId64 " side by side. %s",
                   fp_show_duration(answer->spec->search.deadline_ms).text,
                   fp_show_duration(soonest->total_ms.p95).text, place_of(group).text,
                   soonest->machines_per_run, group->machine, fp_plural(soonest->machines_per_run),
                   soonest->side_by_side, fp_describe_bottleneck(&bottleneck).text);
}

fp_status fp_list_slurm_rejections(const fp_slurm_answer *answer)
{
    fp_slurm_plan *plan = answer->plan;
    size_t count = 0;
    for (const fp_slurm_group *group = answer->list.groups; group; group = group->next)
        count++;
    FP_TRY(FP_ALLOC(answer->context, plan->rejected, count));
    for (const fp_slurm_group *group = answer->list.groups; group; group = group->next) {
        FP_TRY(fp_spend(answer->context, (int64_t)plan->search.rejected_count));
        const fp_rejected_kind *kind = group->unfit ? NULL : nearest_of(group, &plan->search);
        const char *reason = kind ? kind->reason : group->unfit;
        if (kind && kind->why == FP_REJECTED_TOO_LONG)
            FP_TRY(describe_excess(&reason, answer, kind));
        if (reason)
            plan->rejected[plan->rejected_count++] =
                (fp_slurm_rejection){.partition = group->partition,
                                     .machine = group->machine,
                                     .reason = reason,
                                     .account = group->access ? group->access->account : NULL,
                                     .qos = group->access ? group->access->qos : NULL};
    }
    return FP_OK;
}

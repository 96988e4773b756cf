#include "reasons.h"

#include "base/numbers.h"
#include "offers.h"

#include <fedplan/duration.h>

/* Where no group makes an offer, the first that has nodes is the one to explain. */
fp_status fp_refuse_unfit_groups(const fp_slurm_group *groups, fp_context *context)
{
    const fp_slurm_group *group = groups;
    while (group->shape_count == 0 && group->next)
        group = group->next;
    group = group->shape_count ? group : groups;
    return fp_fail(context, FP_NO_SAFE_SETTINGS, fp_at("slurm"),
                   "has no partition that can run a client. In \"%.60s\", for %.60s: %s",
                   group->partition->name, group->machine, group->unfit);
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

static double needed_ms(const fp_rejected_kind *kind, const fp_slurm_spec *spec)
{
    return fp_slurm_time_limit_ms(kind->shortest_ms, spec->time_margin);
}

static fp_path describe_excess(const fp_slurm_group *group, const fp_rejected_kind *kind,
                               const fp_slurm_spec *spec)
{
    const double limit_ms = group->partition->max_time_ms;
    return fp_at("its fastest job needs a time limit of %s, which is %s over the MaxTime of %s",
                 fp_show_duration(needed_ms(kind, spec)).text,
                 fp_show_duration(needed_ms(kind, spec) - limit_ms).text,
                 fp_show_duration(limit_ms).text);
}

static const char lift_cap[] = "lift Flower's cap on the clients at once, and set \"uncapped\"";

/* Whether the cap kept the offers smaller than the cohort. */
static bool is_capped(const fp_slurm_spec *spec)
{
    const fp_flower_spec *flower = &spec->search.flower;
    return !flower->uncapped && fp_slurm_useful_clients(flower) < flower->clients_per_round;
}

fp_status fp_refuse_short_partitions(const fp_slurm_plan *plan, const fp_slurm_group *groups,
                                     const fp_slurm_spec *spec, fp_context *context)
{
    const fp_slurm_group *closest = NULL;
    const fp_rejected_kind *kind = NULL;
    double least_ratio = INFINITY;
    for (const fp_slurm_group *group = groups; group; group = group->next) {
        const fp_rejected_kind *own = nearest_of(group, &plan->search);
        if (own && own->why == FP_REJECTED_TOO_LONG &&
            needed_ms(own, spec) / group->partition->max_time_ms < least_ratio) {
            least_ratio = needed_ms(own, spec) / group->partition->max_time_ms;
            closest = group;
            kind = own;
        }
    }
    if (!closest)
        return FP_DEADLINE_UNREACHABLE;
    const double room_ms = fmax(closest->partition->max_time_ms - FP_SLURM_START_MS, 1);
    return fp_fail(
        context, FP_DEADLINE_UNREACHABLE, fp_at("slurm"),
        "has no partition that is long enough. \"%.60s\" comes nearest, on %.60s: %s. That is a "
        "p95 of %s, plus time_margin and %s to start. Lower the rounds, or split them over %.0f "
        "jobs that resume from a checkpoint%s%s",
        closest->partition->name, closest->machine, describe_excess(closest, kind, spec).text,
        fp_show_duration(kind->shortest_ms).text, fp_show_duration(FP_SLURM_START_MS).text,
        ceil((needed_ms(kind, spec) - FP_SLURM_START_MS) / room_ms), is_capped(spec) ? ", or " : "",
        is_capped(spec) ? lift_cap : "");
}

static fp_path what_limits(const fp_cluster_choice *soonest, const fp_slurm_partition *partition,
                           const fp_slurm_spec *spec)
{
    const fp_flower_plan *settings = &soonest->settings;
    if (soonest->side_by_side < spec->search.runs)
        return fp_at("The partition has room for no more runs side by side: make fewer runs");
    if (settings->at_once >= spec->search.flower.clients_per_round)
        return fp_at("Each client of a round has a worker already: train less");
    if (settings->at_once == settings->concurrency_cap)
        return fp_at("To go faster, %s", lift_cap);
    return fp_at("%s: train less, or make the client smaller",
                 soonest->machines_per_run == partition->max_nodes
                     ? "A job may have no more nodes there (MaxNodes)"
                     : "The partition has no more such nodes");
}

fp_status fp_refuse_slurm_deadline(const fp_slurm_plan *plan, const fp_slurm_spec *spec,
                                   fp_context *context)
{
    const fp_cluster_choice *soonest = &plan->search.choices[plan->search.choice_count - 1];
    const fp_slurm_offer *offer = &plan->offers[soonest->kind];
    return fp_fail(context, FP_DEADLINE_UNREACHABLE, fp_at("deadline_ms"),
                   "is %s, and the soonest finish is %s, in \"%.60s\" with %" PRId64
                   " %.60s node%s for each run and %" PRId64 " side by side. %s",
                   fp_show_duration(spec->search.deadline_ms).text,
                   fp_show_duration(soonest->total_ms.p95).text, offer->partition->name,
                   soonest->machines_per_run, offer->machine, fp_plural(soonest->machines_per_run),
                   soonest->side_by_side, what_limits(soonest, offer->partition, spec).text);
}

fp_status fp_list_slurm_rejections(fp_slurm_plan *plan, const fp_slurm_group *groups,
                                   const fp_slurm_spec *spec, fp_context *context)
{
    size_t count = 0;
    for (const fp_slurm_group *group = groups; group; group = group->next)
        count++;
    FP_TRY(FP_ALLOC(context, plan->rejected, count));
    for (const fp_slurm_group *group = groups; group; group = group->next) {
        FP_TRY(fp_spend(context, (int64_t)plan->search.rejected_count));
        const fp_rejected_kind *kind = group->unfit ? NULL : nearest_of(group, &plan->search);
        const char *reason = kind ? kind->reason : group->unfit;
        if (kind && kind->why == FP_REJECTED_TOO_LONG)
            FP_TRY(fp_format(&reason, context, "%s", describe_excess(group, kind, spec).text));
        if (reason)
            plan->rejected[plan->rejected_count++] =
                (fp_slurm_rejection){group->partition, group->machine, reason};
    }
    return FP_OK;
}

/* Why a kind is of no use, why no choice will do, and what the answer takes on trust. */
#include "bottleneck.h"
#include "search.h"

#include <fedplan/duration.h>

static fp_path name_of(const fp_cluster_search *search, size_t kind)
{
    const char *name = search->spec->kinds[kind].node.name;
    return name ? fp_at("\"%.100s\"", name) : fp_at("kind %zu", kind);
}

static fp_status reject_unusable(fp_rejected_kind *rejected, const fp_cluster_search *search)
{
    const fp_machine_kind *kind = &search->spec->kinds[rejected->kind];
    rejected->reason = search->refusals[rejected->kind];
    rejected->why = rejected->reason ? FP_REJECTED_NO_SETTINGS : FP_REJECTED_TOO_FEW;
    if (rejected->reason)
        return FP_OK;
    return fp_format(&rejected->reason, search->context,
                     "a run must take at least %" PRId64 " machines, and cannot have so many",
                     kind->min_per_run);
}

/*
 * The cheapest choice that ends no later than the option. That choice costs no more than the
 * option, since an option that was cheaper than all choices as early would be a choice itself.
 */
static const fp_option *rival_of(const fp_option *option, const fp_cluster_search *search)
{
    size_t first = 0, last = search->frontier_count - 1;
    while (first < last) {
        const size_t middle = (first + last) / 2;
        if (fp_soonest_ms(search, &search->options[search->frontier[middle]]) <=
            fp_soonest_ms(search, option))
            last = middle;
        else
            first = middle + 1;
    }
    return &search->options[search->frontier[first]];
}

static fp_status reject_usable(fp_rejected_kind *rejected, const fp_option *shortest,
                               const fp_cluster_search *search)
{
    if (fp_is_too_long(search, shortest)) {
        rejected->why = FP_REJECTED_TOO_LONG;
        rejected->shortest_ms = shortest->own_ms;
        return fp_format(&rejected->reason, search->context,
                         "a run takes at least %s there, on %" PRId64 " machine%s, and may take %s",
                         fp_show_duration(shortest->own_ms).text, shortest->machines,
                         fp_plural(shortest->machines),
                         fp_show_duration(fp_kind_of(search, shortest)->max_run_ms).text);
    }
    const fp_option *rival = rival_of(shortest, search);
    rejected->why = FP_REJECTED_BEATEN;
    return fp_format(&rejected->reason, search->context,
                     "at each size, another choice costs no more and ends no later. Its fastest "
                     "run is beaten by %" PRId64 " of %s",
                     rival->machines, name_of(search, rival->kind).text);
}

fp_status fp_reject_kinds(fp_cluster_plan *plan, const fp_cluster_search *search)
{
    const size_t kind_count = search->spec->kind_count;
    bool *chosen;
    FP_TRY(FP_ALLOC(search->context, chosen, kind_count));
    FP_TRY(FP_ALLOC(search->context, plan->rejected, kind_count));
    for (size_t i = 0; i < search->frontier_count; i++)
        chosen[search->options[search->frontier[i]].kind] = true;
    if (search->best)
        chosen[search->best->kind] = true;
    const fp_option *next = search->options;
    for (size_t kind = 0; kind < kind_count; kind++) {
        const bool usable = next < search->options + search->option_count && next->kind == kind;
        const fp_option *shortest = usable ? fp_shortest_of_kind(&next, next, search) : NULL;
        if (chosen[kind])
            continue;
        fp_rejected_kind *rejected = &plan->rejected[plan->rejected_count++];
        rejected->kind = kind;
        FP_TRY(shortest ? reject_usable(rejected, shortest, search)
                        : reject_unusable(rejected, search));
    }
    return FP_OK;
}

/* The first size of the kind at which the cap binds, or NULL. */
static const fp_option *first_capped(const fp_cluster_search *search, const fp_option *of_kind)
{
    const fp_option *option = of_kind;
    while (option > search->options && option[-1].kind == of_kind->kind)
        option--;
    for (; option < search->options + search->option_count && option->kind == of_kind->kind;
         option++) {
        if (option->capped)
            return option;
    }
    return NULL;
}

static fp_bottleneck bottleneck_of(const fp_option *soonest, const fp_cluster_search *search)
{
    const int64_t max_count = fp_kind_of(search, soonest)->max_count;
    const int64_t own_cap = search->spec->max_side_by_side;
    const fp_option *capped = first_capped(search, soonest);
    const fp_path allow_more =
        fp_at("The number of machines limits it (max_count is %" PRId64 "): allow more", max_count);
    return (fp_bottleneck){.workers = soonest->pool.workers,
                           .useful_workers = fp_most_useful_workers(&search->run),
                           .is_capped = capped && capped->pool.workers <= soonest->pool.workers,
                           .takes_turns = fp_fewest_turns(search, soonest) > 1,
                           .for_more_runs = own_cap > 0 && own_cap <= max_count / soonest->machines
                                                ? fp_at(FP_OWN_CAP_ON_RUNS)
                                                : allow_more,
                           .for_more_machines = allow_more};
}

fp_status fp_refuse_choice(const fp_cluster_plan *plan, const fp_cluster_search *search)
{
    fp_context *context = search->context;
    if (search->frontier_count > 0) {
        const fp_option *soonest = &search->options[search->frontier[search->frontier_count - 1]];
        const fp_bottleneck bottleneck = bottleneck_of(soonest, search);
        return fp_fail(context, FP_DEADLINE_UNREACHABLE, fp_at("deadline_ms"),
                       "is %s, and the soonest finish is %s, with %" PRId64
                       " of %s for each run and %" PRId64 " side by side. %s",
                       fp_show_duration(search->spec->deadline_ms).text,
                       fp_show_duration(fp_soonest_ms(search, soonest)).text, soonest->machines,
                       name_of(search, soonest->kind).text,
                       fp_divide_up(search->spec->runs, fp_fewest_turns(search, soonest)),
                       fp_describe_bottleneck(&bottleneck).text);
    }
    const fp_rejected_kind *nearest = plan->rejected;
    double least_overrun = INFINITY;
    for (const fp_rejected_kind *rejected = plan->rejected;
         rejected < plan->rejected + plan->rejected_count; rejected++) {
        const double most_ms = search->spec->kinds[rejected->kind].max_run_ms;
        if (rejected->why == FP_REJECTED_TOO_LONG &&
            rejected->shortest_ms / most_ms < least_overrun) {
            least_overrun = rejected->shortest_ms / most_ms;
            nearest = rejected;
        }
    }
    const bool too_long = nearest->why == FP_REJECTED_TOO_LONG;
    return fp_fail(context, too_long ? FP_DEADLINE_UNREACHABLE : FP_NO_SAFE_SETTINGS,
                   fp_at("machines"), "%s. As for %s: %s",
                   too_long ? "all have time limits that are too short" : "cannot run a client",
                   name_of(search, nearest->kind).text, nearest->reason);
}

static fp_status warn_of_cap(const fp_cluster_search *search)
{
    const fp_option *capped = first_capped(search, search->best);
    if (!capped)
        capped =
            first_capped(search, &search->options[search->frontier[search->frontier_count - 1]]);
    if (!capped || fp_has_warned(search->context, FP_CODE(flower_concurrency_cap)))
        return FP_OK;
    return fp_warn_at(search->context, fp_at("uncapped"), FP_CODE(flower_concurrency_cap),
                      "More than %" PRId64
                      " of %s would not shorten a run, since Flower runs at most %" PRId64
                      " clients at once there: min(32, the driver's CPUs + 4). Set "
                      "\"uncapped\", and the script lifts the cap.",
                      capped->machines, name_of(search, capped->kind).text, capped->pool.workers);
}

/* All that a trace says of its hardware is its CPUs, and whether its jobs used a GPU. */
static bool is_like_the_pilots(const fp_node *node, const fp_pilot *pilot)
{
    return node->num_cpus * (double)pilot->hosts == pilot->cores && node->num_gpus == 0 &&
           pilot->clients_per_gpu == 0;
}

static fp_status warn_of_speeds(const fp_cluster_search *search)
{
    const fp_cluster_spec *spec = search->spec;
    const fp_pilot *pilot = spec->run.pilot;
    size_t count = 0, first = 0;
    for (size_t i = 0; pilot && i < search->option_count; i++) {
        const size_t kind = search->options[i].kind;
        const bool starts_kind = i == 0 || search->options[i - 1].kind != kind;
        if (!starts_kind || spec->kinds[kind].has_speed ||
            is_like_the_pilots(&spec->kinds[kind].node, pilot))
            continue;
        if (count++ == 0 || kind == search->best->kind)
            first = kind;
    }
    if (count == 0)
        return FP_OK;
    return fp_warn_at(
        search->context, fp_at("machines/%zu/speed", first), FP_CODE(speed_assumed),
        "The pilot may have run on other hardware than %s%s, whose \"speed\" is left at 1. Record "
        "a pilot there, or give each kind's speed against the pilot's machine.",
        name_of(search, first).text, count > 1 ? " and other kinds" : "");
}

fp_status fp_warn_of_choice(const fp_cluster_search *search)
{
    FP_TRY(warn_of_cap(search));
    return warn_of_speeds(search);
}

#include "kinds.h"

typedef struct whole_kind {
    fp_slurm_offer offer;
    fp_machine_kind kind;
    fp_slurm_origin origin;
} whole_kind;

/* How many nodes, or parts of nodes, the runs that go side by side may take in all. */
static fp_slurm_bound most_at_once(const fp_slurm_bounds *bounds, const fp_slurm_tier *tier,
                                   bool on_one_node)
{
    /* The nodes of one job differ, so only jobs on one node can be counted as sharing it. */
    fp_slurm_bound most = {(double)FP_MIN(on_one_node ? tier->jobs : tier->nodes, FP_MAX_NODES),
                           NULL};
    fp_slurm_grant grant = tier->grant;
    /* Slurm counts a node once, however many of the user's jobs run on it. */
    grant.amounts[FP_TRES_NODES] = 0;
    const fp_slurm_bound by_amounts = fp_grants_within(bounds->together, &grant);
    fp_tighten(&most, by_amounts.amount, by_amounts.source);
    const fp_slurm_bound *nodes = &bounds->together[FP_TRES_NODES];
    fp_tighten(&most, floor(nodes->amount) * (double)(on_one_node ? tier->fewest_on_a_node : 1),
               nodes->source);
    return most;
}

static void limit_time(whole_kind *whole, const fp_kind_maker *maker)
{
    const fp_slurm_spec *spec = maker->spec;
    fp_machine_kind *kind = &whole->kind;
    const fp_slurm_bound longest =
        fp_longest_job_ms(&whole->origin.group->bounds, &whole->origin.grant, kind->max_per_run);
    if (!longest.source)
        return;
    /* To the search, a limit of 0 would be none. */
    const double next_to_no_ms = 1e-9;
    whole->origin.time_limit = longest.source;
    whole->offer.max_time_ms = fmax(longest.amount, next_to_no_ms);
    const double working_ms = fmax(longest.amount - FP_SLURM_START_MS, next_to_no_ms);
    kind->max_run_ms = working_ms / (1 + spec->time_margin);
    const double startup_ms = maker->run->startup_ms;
    if (!spec->resume || kind->max_run_ms <= startup_ms)
        return;
    /* A chain of any length will do, as long as each job gets through a round. */
    kind->max_run_ms =
        startup_ms + (kind->max_run_ms - startup_ms) * (double)fp_run_length(maker->run);
    kind->job_ms = working_ms;
    kind->restart_ms = FP_SLURM_START_MS;
    kind->job_margin = spec->time_margin;
}

static whole_kind make_kind(const fp_kind_maker *maker, const fp_slurm_tier *tier, int64_t clients,
                            int64_t least_nodes, int64_t most_nodes)
{
    const fp_slurm_sizer *sizer = &maker->sizer;
    const fp_slurm_bounds *bounds = &sizer->group->bounds;
    const fp_slurm_bound at_once = most_at_once(bounds, tier, most_nodes == 1);
    whole_kind whole = {
        .offer = tier->offer,
        .kind = maker->common,
        .origin = {.group = sizer->group, .grant = tier->grant, .count_limit = at_once.source}};
    fp_machine_kind *kind = &whole.kind;
    kind->price_per_hour *= (double)tier->charged;
    kind->max_count = (int64_t)at_once.amount;
    kind->max_side_by_side = (int64_t)fmin(bounds->running.amount, FP_MAX_RUNS);
    kind->min_per_run = least_nodes;
    kind->max_per_run = most_nodes;
    kind->node.num_cpus = (double)(clients * sizer->client_cpus);
    kind->node.num_gpus = (double)tier->offer.gpus;
    kind->node.memory = fp_slurm_free_memory(sizer, tier->offer.memory);
    kind->node.gpu_memory.each = tier->offer.gpu_memory;
    if (most_nodes > 1) {
        /* The search keeps the driver's memory free only on a single machine. */
        kind->node.max_clients = clients;
        kind->node.capped_by = "memory";
    }
    limit_time(&whole, maker);
    return whole;
}

/* Whether the rival is the same job at the same price, and can run all that this kind can. */
static bool is_covered(const whole_kind *whole, const fp_kind_maker *maker, size_t rival_index)
{
    const fp_slurm_offer *offer = &whole->offer, *rival_offer = &maker->list->offers[rival_index];
    const fp_machine_kind *kind = &whole->kind, *rival = &maker->list->kinds[rival_index];
    const int64_t runs = maker->spec->search.runs;
    return rival->node.num_cpus == kind->node.num_cpus && rival_offer->cpus == offer->cpus &&
           rival_offer->gpus == offer->gpus && rival_offer->memory == offer->memory &&
           rival->node.max_clients == kind->node.max_clients &&
           rival->price_per_hour == kind->price_per_hour &&
           rival->min_per_run <= kind->min_per_run && rival->max_per_run >= kind->max_per_run &&
           rival->max_count >= FP_MIN(kind->max_count, runs * kind->max_per_run) &&
           rival->max_side_by_side >= FP_MIN(kind->max_side_by_side, runs) &&
           (rival_offer->max_time_ms == 0 ||
            (offer->max_time_ms > 0 && rival_offer->max_time_ms >= offer->max_time_ms));
}

static fp_status add_kind(const fp_kind_maker *maker, const whole_kind *whole)
{
    fp_slurm_offers *list = maker->list;
    const size_t end = FP_MIN(whole->origin.group->first_offer, FP_MAX_KINDS);
    FP_TRY(fp_spend(maker->run->context, 50 + 2 * (int64_t)(end - maker->first_rival)));
    if (whole->kind.max_count < whole->kind.min_per_run)
        return FP_OK;
    for (size_t i = maker->first_rival; i < end; i++) {
        if (is_covered(whole, maker, i))
            return FP_OK;
    }
    if (list->count < FP_MAX_KINDS) {
        list->offers[list->count] = whole->offer;
        list->kinds[list->count] = whole->kind;
        list->origins[list->count] = whole->origin;
    }
    list->count++;
    return FP_OK;
}

fp_status fp_add_slurm_kinds(const fp_kind_maker *maker, const fp_slurm_tier *tier, int64_t clients,
                             int64_t least_nodes, int64_t most_nodes)
{
    /* A kind has one time limit. Where that falls as a job grows, each few sizes are a kind. */
    const bool time_varies = fp_has_bound(maker->sizer.group->bounds.minutes);
    for (int64_t first = least_nodes, last; first <= most_nodes; first = last + 1) {
        last = time_varies ? FP_MIN(first + first / 8, most_nodes) : most_nodes;
        const whole_kind whole = make_kind(maker, tier, clients, first, last);
        FP_TRY(add_kind(maker, &whole));
    }
    return FP_OK;
}

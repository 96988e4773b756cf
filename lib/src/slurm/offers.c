#include "offers.h"

#include "flower/flower_driver.h"
#include "kinds.h"
#include "ladder.h"

#include <string.h>

enum {
    FINEST_RUNGS = 64,
    STEPS_FOR_EACH_SHAPE = 120,
};

typedef struct offer_lister {
    fp_kind_maker maker;
    fp_slurm_ladder ladder;
    fp_slurm_group *group; /* the present one */
    bool made_any;         /* offer for it, be it one that an earlier group has made */
    fp_context *context;
} offer_lister;

int64_t fp_slurm_useful_clients(const fp_slurm_spec *spec, const fp_workload *workload)
{
    const bool uncapped = spec->search.flower.uncapped;
    return FP_MIN(workload->most_at_once,
                  uncapped ? FP_MAX_WORKERS : fp_driver_threads(FP_MAX_WORKERS));
}

/* The fewest nodes of the tier that make up the least that a job must ask for. */
static int64_t least_nodes_of(const fp_slurm_bounds *bounds, const fp_slurm_offer *offer)
{
    const double asked[] = {[FP_TRES_CPUS] = (double)offer->cpus,
                            [FP_TRES_MEMORY] = offer->memory,
                            [FP_TRES_GPUS] = (double)offer->gpus,
                            [FP_TRES_NODES] = 1};
    double nodes = 1;
    for (int tres = 0; tres < FP_TRES_COUNT; tres++) {
        if (bounds->least[tres].amount > 0)
            nodes = fmax(nodes, ceil(bounds->least[tres].amount / asked[tres]));
    }
    return (int64_t)fmin(nodes, INT32_MAX);
}

/* Offers so many clients on each of `least_nodes` to `useful_nodes` nodes, as the limits allow. */
static fp_status add_tiers(offer_lister *lister, int64_t clients, int64_t least_nodes,
                           int64_t useful_nodes)
{
    fp_slurm_group *group = lister->group;
    const int64_t runs = lister->maker.spec->search.runs;
    for (fp_slurm_tier tier = {0}; fp_next_slurm_tier(&tier, &lister->maker.sizer, clients);) {
        FP_TRY(fp_spend(lister->context, STEPS_FOR_EACH_SHAPE * (int64_t)group->shape_count));
        /* The coarsest ladder offers only the last tier, which has all the nodes. */
        fp_slurm_tier after = tier;
        if (lister->ladder.rungs == 1 && fp_next_slurm_tier(&after, &lister->maker.sizer, clients))
            continue;
        const int64_t least = FP_MAX(least_nodes, least_nodes_of(&group->bounds, &tier.offer));
        const int64_t wanted = FP_MAX(useful_nodes, least);
        fp_slurm_bound most = {(double)FP_MIN(wanted, tier.nodes), NULL};
        const fp_slurm_bound allowed = fp_grants_within(group->bounds.per_job, &tier.grant);
        fp_tighten(&most, allowed.amount, allowed.source);
        group->size_limit = most.source ? most.source : group->size_limit;
        lister->made_any |= (double)least <= most.amount;
        FP_TRY(fp_add_slurm_kinds(&lister->maker, &tier, clients, least, (int64_t)most.amount));
        /* With room for all the runs at once, dearer nodes have nothing to add. */
        const bool is_free_of_burdens = !fp_slurm_has_burdens(&lister->maker.sizer);
        if (is_free_of_burdens && (wanted == 1 ? tier.jobs : tier.nodes) >= runs * wanted)
            break;
    }
    return FP_OK;
}

/*
 * Flower's cap goes by the first node's CPUs, so a few clients on each of many nodes need more CPUs
 * to all run. Each such step is offered for the sizes that the step before it leaves capped.
 */
static fp_status add_with_more_cpus(offer_lister *lister, int64_t clients)
{
    fp_slurm_sizer *sizer = &lister->maker.sizer;
    const int64_t wanted = lister->ladder.most_clients;
    const int64_t stride = FINEST_RUNGS / lister->ladder.rungs;
    for (int64_t cap; (cap = fp_driver_threads(clients * sizer->client_cpus)) < wanted;) {
        sizer->client_cpus += FP_MIN(stride, fp_divide_up(wanted - cap, clients));
        const int64_t lifted = FP_MIN(fp_driver_threads(clients * sizer->client_cpus), wanted);
        FP_TRY(add_tiers(lister, clients, FP_MAX(cap / clients + 1, 2),
                         fp_divide_up(lifted, clients)));
    }
    return FP_OK;
}

static fp_status add_across_nodes(offer_lister *lister, int64_t clients, int64_t span)
{
    const fp_slurm_sizer on_one_node = lister->maker.sizer;
    lister->maker.sizer.span = span;
    FP_TRY(add_tiers(lister, clients, 2, fp_divide_up(lister->ladder.most_clients, clients)));
    const char *size_limit = lister->group->size_limit;
    if (!lister->maker.spec->search.flower.uncapped)
        FP_TRY(add_with_more_cpus(lister, clients));
    /* CPUs that only lift Flower's cap are not what the user would take for the job's size. */
    lister->group->size_limit = size_limit;
    lister->maker.sizer = on_one_node;
    return FP_OK;
}

/* By the group's GPU type, or else by its partition. NULL if the map has neither. */
static const fp_resource *rate_for(const fp_resources *rates, const fp_slurm_group *group)
{
    const fp_resource *found = NULL;
    for (size_t i = 0; i < rates->count; i++) {
        const fp_resource *rate = &rates->items[i];
        if (strcmp(rate->name, group->machine) == 0)
            return rate;
        if (strcmp(rate->name, group->partition->name) == 0)
            found = rate;
    }
    return found;
}

static fp_status describe_group(offer_lister *lister, fp_slurm_group *group)
{
    const fp_slurm_spec *spec = lister->maker.spec;
    fp_machine_kind *common = &lister->maker.common;
    FP_TRY(fp_spend(lister->context, 4 * (int64_t)(spec->prices.count + spec->speeds.count)));
    const fp_resource *price = rate_for(&spec->prices, group);
    const fp_resource *speed = rate_for(&spec->speeds, group);
    lister->maker.sizer =
        fp_slurm_sizer_of(group, &spec->search.flower.pool, lister->maker.run->workload);
    if (spec->prices.count > 0 && !price)
        group->unfit = "\"prices\" has no price for it";
    else if (group->shapes->has_slices && lister->maker.sizer.step_gpus > 1)
        group->unfit = "a client needs several GPUs, and a process can use only one slice of MIG";
    else
        group->unfit = group->bounds.impossible;
    *common = (fp_machine_kind){.price_per_hour = price ? price->amount : 1,
                                .has_speed = speed != NULL,
                                .speed = speed ? speed->amount : 1};
    return fp_format(&common->node.name, lister->context, "%s in %s", group->machine,
                     group->partition->name);
}

static fp_status list_group(offer_lister *lister, fp_slurm_group *group)
{
    FP_TRY(describe_group(lister, group));
    if (group->unfit)
        return FP_OK;
    FP_TRY(fp_mark_slurm_sizes(&lister->ladder, &lister->maker.sizer, lister->context));
    lister->group = group;
    lister->made_any = false;
    group->size_limit = lister->ladder.size_limit;
    for (int64_t clients = 1; clients <= lister->ladder.most_clients; clients++) {
        const fp_size_mark mark = lister->ladder.marks[clients];
        if (mark.on_one_node)
            FP_TRY(add_tiers(lister, clients, 1, 1));
        if (mark.span > 0)
            FP_TRY(add_across_nodes(lister, clients, mark.span));
    }
    group->offer_count = lister->maker.list->count - group->first_offer;
    if (!lister->made_any)
        return fp_explain_no_fit(&group->unfit, &lister->maker.sizer, lister->context);
    if (group->offer_count == 0)
        group->unfit = "another account or QOS allows each job that this one does";
    return FP_OK;
}

static fp_status list_groups(offer_lister *lister, bool takes_doubtful)
{
    fp_slurm_offers *list = lister->maker.list;
    const fp_slurm_group *previous = NULL;
    list->count = 0;
    for (fp_slurm_group *group = list->groups; group && list->count <= FP_MAX_KINDS;
         group = group->next) {
        if (!group->access)
            continue;
        if (!previous || group->shapes != previous->shapes)
            lister->maker.first_rival = list->count;
        previous = group;
        group->first_offer = list->count;
        group->offer_count = 0;
        if (takes_doubtful || !group->access->doubt)
            FP_TRY(list_group(lister, group));
        else
            FP_TRY(fp_format(&group->unfit, lister->context,
                             "%s: if you may use it, name it as \"partition\"",
                             group->access->doubt));
    }
    return FP_OK;
}

fp_status fp_list_slurm_offers(fp_slurm_offers *list, const fp_slurm_spec *spec, const fp_run *run,
                               bool takes_doubtful)
{
    fp_context *context = run->context;
    offer_lister lister = {.maker = {.list = list, .spec = spec, .run = run},
                           .ladder.most_clients = fp_slurm_useful_clients(spec, run->workload),
                           .context = context};
    FP_TRY(FP_ALLOC(context, lister.ladder.marks, lister.ladder.most_clients + 1));
    FP_TRY(FP_ALLOC(context, list->offers, FP_MAX_KINDS));
    FP_TRY(FP_ALLOC(context, list->kinds, FP_MAX_KINDS));
    FP_TRY(FP_ALLOC(context, list->origins, FP_MAX_KINDS));
    for (lister.ladder.rungs = FINEST_RUNGS; lister.ladder.rungs > 0; lister.ladder.rungs /= 4) {
        FP_TRY(list_groups(&lister, takes_doubtful));
        if (list->count <= FP_MAX_KINDS)
            return FP_OK;
    }
    return fp_fail(context, FP_OVER_LIMIT, fp_at("slurm"),
                   "has more than %d sizes of job to compare, which is the limit: name a "
                   "partition, an account or a QOS",
                   FP_MAX_KINDS);
}

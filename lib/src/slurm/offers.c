#include "offers.h"

#include "flower/flower_driver.h"
#include "ladder.h"

#include <string.h>

typedef struct offer_lister {
    fp_slurm_offers *list;
    const fp_slurm_spec *spec;
    fp_context *context;
    fp_slurm_ladder ladder;
    fp_slurm_sizer sizer;
    fp_machine_kind common; /* what the kinds of the present group share */
} offer_lister;

typedef struct sized_job {
    fp_slurm_offer offer;
    fp_machine_kind kind;
    int64_t nodes; /* that have room for it */
} sized_job;

int64_t fp_slurm_useful_clients(const fp_flower_spec *flower)
{
    const int64_t cap = flower->uncapped ? FP_MAX_WORKERS : fp_driver_threads(FP_MAX_WORKERS);
    return FP_MIN(flower->clients_per_round, cap);
}

/* Past the limit it only counts, so that the caller can try a coarser ladder. */
static void add_kind(fp_slurm_offers *list, const sized_job *job)
{
    if (list->count < FP_MAX_KINDS) {
        list->offers[list->count] = job->offer;
        list->kinds[list->count] = job->kind;
    }
    list->count++;
}

/* As a kind that takes part of one node for a run. */
static sized_job size_job(const offer_lister *lister, const fp_slurm_sizer *sizer, int64_t clients)
{
    const fp_slurm_offer offer = fp_slurm_offer_for(sizer, clients);
    sized_job job = {.offer = offer, .kind = lister->common};
    int64_t jobs = 0, charged = offer.gpus ? offer.gpus : offer.cpus;
    for (size_t i = 0; i < sizer->group->shape_count; i++) {
        const fp_slurm_shape *shape = &sizer->group->shapes[i];
        const int64_t on_each = fp_slurm_jobs_on(shape, &offer);
        job.nodes += on_each > 0 ? shape->nodes : 0;
        jobs += on_each * shape->nodes;
        if (on_each > 0 && offer.partition->exclusive)
            charged = FP_MAX(charged, offer.gpus ? shape->gpus : shape->cpus);
    }
    job.kind.price_per_hour *= (double)charged;
    job.kind.max_count = FP_MIN(jobs, FP_MAX_NODES);
    job.kind.max_per_run = 1;
    job.kind.node.num_cpus = (double)(clients * sizer->client_cpus);
    job.kind.node.num_gpus = (double)offer.gpus;
    job.kind.node.memory = fp_slurm_free_memory(sizer, offer.memory);
    job.kind.node.gpu_memory.each = offer.gpu_memory;
    return job;
}

/* Gives the most nodes that a run may then take, or 0 if it cannot take several. */
static int64_t add_across_nodes(offer_lister *lister, sized_job job, int64_t clients)
{
    const fp_slurm_partition *partition = job.offer.partition;
    fp_machine_kind *kind = &job.kind;
    /* The nodes of one job differ, so this counts nodes, and not the jobs that fit on them. */
    kind->max_count = job.nodes;
    kind->min_per_run = FP_MAX(partition->min_nodes, 2);
    kind->max_per_run =
        FP_MAX(fp_divide_up(lister->ladder.most_clients, clients), partition->min_nodes);
    kind->max_per_run = FP_MIN(kind->max_per_run, job.nodes);
    if (partition->max_nodes > 0)
        kind->max_per_run = FP_MIN(kind->max_per_run, partition->max_nodes);
    /* The search keeps the driver's memory free only on a single machine. */
    kind->node.max_clients = clients;
    kind->node.capped_by = "memory";
    if (kind->min_per_run > kind->max_per_run)
        return 0;
    add_kind(lister->list, &job);
    return kind->max_per_run;
}

/* Flower's cap goes by the first node's CPUs, so a few clients a node may need more to all run. */
static void add_with_more_cpus(offer_lister *lister, const sized_job *plain, int64_t clients,
                               int64_t most_nodes)
{
    const int64_t wanted = FP_MIN(clients * most_nodes, lister->ladder.most_clients);
    fp_slurm_sizer sizer = lister->sizer;
    sized_job job = *plain;
    while (fp_driver_threads(clients * sizer.client_cpus) < wanted) {
        sizer.client_cpus++;
        const sized_job larger = size_job(lister, &sizer, clients);
        if (larger.nodes < plain->nodes)
            break;
        job = larger;
    }
    if (job.kind.node.num_cpus > plain->kind.node.num_cpus)
        add_across_nodes(lister, job, clients);
}

static void add_offers(offer_lister *lister, int64_t clients)
{
    const sized_job job = size_job(lister, &lister->sizer, clients);
    if (job.offer.partition->min_nodes <= 1)
        add_kind(lister->list, &job);
    if (lister->ladder.marks[clients] != FP_FILLS_NODE)
        return;
    const int64_t most_nodes = add_across_nodes(lister, job, clients);
    if (!lister->spec->search.flower.uncapped)
        add_with_more_cpus(lister, &job, clients, most_nodes);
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
    const fp_slurm_spec *spec = lister->spec;
    FP_TRY(fp_spend(lister->context, 4 * (int64_t)(spec->prices.count + spec->speeds.count)));
    const fp_resource *price = rate_for(&spec->prices, group);
    const fp_resource *speed = rate_for(&spec->speeds, group);
    if (spec->prices.count > 0 && !price)
        group->unfit = "\"prices\" has no price for it";
    lister->common = (fp_machine_kind){.price_per_hour = price ? price->amount : 1,
                                       .has_speed = speed != NULL,
                                       .speed = speed ? speed->amount : 1};
    const double limit_ms = group->partition->max_time_ms;
    if (limit_ms > 0)
        lister->common.max_run_ms =
            fmax((limit_ms - FP_SLURM_START_MS) / (1 + spec->time_margin), 1e-9);
    return fp_format(&lister->common.node.name, lister->context, "%s in %s", group->machine,
                     group->partition->name);
}

static fp_status list_group(offer_lister *lister, fp_slurm_group *group)
{
    FP_TRY(describe_group(lister, group));
    if (group->unfit)
        return FP_OK;
    lister->sizer = fp_slurm_sizer_of(group, &lister->spec->search.flower);
    int64_t largest;
    FP_TRY(fp_mark_slurm_sizes(&largest, &lister->ladder, &lister->sizer, lister->context));
    if (largest == 0)
        return fp_explain_no_fit(&group->unfit, &lister->sizer, lister->context);
    group->first_offer = lister->list->count;
    for (int64_t clients = 1; clients <= largest; clients++) {
        if (lister->ladder.marks[clients] == FP_NOT_OFFERED)
            continue;
        FP_TRY(fp_spend(lister->context, 30 * (int64_t)group->shape_count));
        add_offers(lister, clients);
    }
    group->offer_count = lister->list->count - group->first_offer;
    if (group->offer_count == 0)
        group->unfit = "fewer of its nodes hold a client than a job must take (MinNodes)";
    return FP_OK;
}

fp_status fp_list_slurm_offers(fp_slurm_offers *list, fp_slurm_group *groups,
                               const fp_slurm_spec *spec, fp_context *context)
{
    offer_lister lister = {.list = list,
                           .spec = spec,
                           .context = context,
                           .ladder.most_clients = fp_slurm_useful_clients(&spec->search.flower)};
    FP_TRY(FP_ALLOC(context, lister.ladder.marks, lister.ladder.most_clients + 1));
    FP_TRY(FP_ALLOC(context, list->offers, FP_MAX_KINDS));
    FP_TRY(FP_ALLOC(context, list->kinds, FP_MAX_KINDS));
    for (lister.ladder.rungs = 64; lister.ladder.rungs > 0; lister.ladder.rungs /= 4) {
        list->count = 0;
        for (fp_slurm_group *group = groups; group && list->count <= FP_MAX_KINDS;
             group = group->next) {
            if (!group->unfit)
                FP_TRY(list_group(&lister, group));
        }
        if (list->count <= FP_MAX_KINDS)
            return FP_OK;
    }
    return fp_fail(context, FP_OVER_LIMIT, fp_at("slurm"),
                   "has more than %d sizes of job to compare, which is the limit: name a partition",
                   FP_MAX_KINDS);
}

#include "tiers.h"

#include "base/numbers.h"

/* 0 if the job cannot go on such a node. */
static int64_t charge_on(const fp_slurm_sizer *sizer, const fp_slurm_shape *shape,
                         const fp_slurm_offer *offer)
{
    if (!fp_slurm_has_room(shape, offer) || fp_slurm_limit_passed(sizer, shape, offer))
        return 0;
    if (offer->partition->exclusive && offer->gpus > 0)
        return shape->gpus;
    return (int64_t)fp_slurm_grant_on(shape, offer).amounts[FP_TRES_CPUS];
}

bool fp_slurm_has_burdens(const fp_slurm_sizer *sizer)
{
    const fp_slurm_bounds *bounds = &sizer->group->bounds;
    if (!sizer->group->partition->exclusive)
        return sizer->span == 1 && bounds->together[FP_TRES_NODES].source;
    const fp_tres unpriced = sizer->step_gpus > 0 ? FP_TRES_CPUS : FP_TRES_GPUS;
    return bounds->per_job[unpriced].source || bounds->minutes[unpriced].source;
}

/*
 * A whole node counts against limits with the CPUs or GPUs that its price leaves out. Under a limit
 * on nodes, one that runs fewer jobs is the greater burden.
 */
static int64_t burden_on(const fp_slurm_sizer *sizer, const fp_slurm_shape *shape,
                         const fp_slurm_offer *offer)
{
    if (!fp_slurm_has_burdens(sizer))
        return 0;
    if (!offer->partition->exclusive)
        return -fp_slurm_jobs_on(shape, offer);
    return offer->gpus > 0 ? shape->cpus : shape->all_gpus;
}

static bool is_in_tier(const fp_slurm_tier *tier, const fp_slurm_sizer *sizer,
                       const fp_slurm_shape *shape, const fp_slurm_offer *least)
{
    const int64_t charge = charge_on(sizer, shape, least);
    return charge > 0 && charge <= tier->most_charged &&
           burden_on(sizer, shape, least) <= tier->most_burden;
}

/* Takes the next burden at the same charge, or else the next charge with its least burden. */
static bool step_up(fp_slurm_tier *tier, const fp_slurm_sizer *sizer, const fp_slurm_offer *least)
{
    fp_slurm_tier next = {.most_charged = INT64_MAX, .offer = *least};
    for (size_t i = 0; i < sizer->group->shape_count; i++) {
        const fp_slurm_shape *shape = &sizer->group->shapes[i];
        const int64_t charge = charge_on(sizer, shape, least);
        if (charge == 0 || is_in_tier(tier, sizer, shape, least))
            continue;
        const int64_t at_charge = FP_MAX(charge, tier->most_charged);
        const int64_t burden = burden_on(sizer, shape, least);
        if (at_charge < next.most_charged ||
            (at_charge == next.most_charged && burden < next.most_burden)) {
            next.most_charged = at_charge;
            next.most_burden = burden;
        }
    }
    *tier = next;
    return next.most_charged < INT64_MAX;
}

static void add_shape(fp_slurm_tier *tier, const fp_slurm_shape *shape)
{
    const fp_slurm_grant grant = fp_slurm_grant_on(shape, &tier->offer);
    for (int tres = 0; tres < FP_TRES_COUNT; tres++)
        tier->grant.amounts[tres] = fmax(tier->grant.amounts[tres], grant.amounts[tres]);
    const int64_t on_each = fp_slurm_jobs_on(shape, &tier->offer);
    tier->fewest_on_a_node = tier->nodes ? FP_MIN(tier->fewest_on_a_node, on_each) : on_each;
    tier->nodes += shape->nodes;
    tier->jobs += on_each * shape->nodes;
}

bool fp_next_slurm_tier(fp_slurm_tier *tier, const fp_slurm_sizer *sizer, int64_t clients)
{
    const fp_slurm_shape *shapes = sizer->group->shapes;
    const size_t count = sizer->group->shape_count;
    const fp_slurm_offer least = fp_slurm_offer_for(sizer, clients);
    if (!step_up(tier, sizer, &least))
        return false;
    tier->charged = tier->most_charged;
    if (!least.partition->exclusive) {
        /* The request names the whole cores that it gets, unless that would shut a node out. */
        tier->offer.cpus = tier->most_charged;
        for (size_t i = 0; i < count; i++) {
            if (is_in_tier(tier, sizer, &shapes[i], &least))
                tier->offer.cpus = FP_MIN(tier->offer.cpus, shapes[i].cpus);
        }
        tier->charged = least.gpus > 0 ? least.gpus : tier->offer.cpus;
    }
    for (size_t i = 0; i < count; i++) {
        if (is_in_tier(tier, sizer, &shapes[i], &least))
            add_shape(tier, &shapes[i]);
    }
    return true;
}

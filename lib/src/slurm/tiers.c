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

static bool is_in_tier(const fp_slurm_tier *tier, int64_t charge)
{
    return charge > 0 && charge <= tier->most_charged;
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
    int64_t next = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const int64_t charge = charge_on(sizer, &shapes[i], &least);
        if (charge > tier->most_charged)
            next = FP_MIN(next, charge);
    }
    if (next == INT64_MAX)
        return false;
    *tier = (fp_slurm_tier){.most_charged = next, .charged = next, .offer = least};
    if (!least.partition->exclusive) {
        /* The request names the whole cores that it gets, unless that would shut a node out. */
        tier->offer.cpus = next;
        for (size_t i = 0; i < count; i++) {
            if (is_in_tier(tier, charge_on(sizer, &shapes[i], &least)))
                tier->offer.cpus = FP_MIN(tier->offer.cpus, shapes[i].cpus);
        }
        tier->charged = least.gpus > 0 ? least.gpus : tier->offer.cpus;
    }
    for (size_t i = 0; i < count; i++) {
        if (is_in_tier(tier, charge_on(sizer, &shapes[i], &least)))
            add_shape(tier, &shapes[i]);
    }
    return true;
}

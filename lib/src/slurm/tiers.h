/*
 * One request costs more on some nodes than on others, since Slurm charges for whole cores, and in
 * some partitions for whole nodes. A tier is the nodes on which it costs no more than some amount.
 * Each tier is offered at its own price, so a dearer node that joins the cluster adds a tier and
 * leaves the cheaper ones as they were.
 *
 * Under some limits, a node of the same price can still be worse for a job. The tiers then rise in
 * that burden too, for the same reason.
 */
#ifndef FEDPLAN_SLURM_TIERS_H
#define FEDPLAN_SLURM_TIERS_H

#include "sizes.h"

typedef struct fp_slurm_tier {
    int64_t most_charged; /* the CPUs, or a whole node's GPUs, that its dearest node grants */
    int64_t most_burden;
    int64_t charged; /* the GPUs, or else the CPUs, that the price counts */
    fp_slurm_offer offer;
    fp_slurm_grant grant; /* the most of each resource that any of its nodes grants */
    int64_t nodes;
    int64_t jobs;             /* that its nodes run at once */
    int64_t fewest_on_a_node; /* of those jobs */
} fp_slurm_tier;

/* Moves to the next dearer tier for so many clients on a node. Start from zeros. False at the end.
 */
bool fp_next_slurm_tier(fp_slurm_tier *tier, const fp_slurm_sizer *sizer, int64_t clients);

/* Whether the nodes differ in a burden, so that a later tier may serve where an earlier cannot. */
bool fp_slurm_has_burdens(const fp_slurm_sizer *sizer);

#endif

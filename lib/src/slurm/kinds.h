/* Puts a tier's jobs, and the limits on them, into the terms of the search. */
#ifndef FEDPLAN_SLURM_KINDS_H
#define FEDPLAN_SLURM_KINDS_H

#include "offers.h"
#include "tiers.h"

typedef struct fp_kind_maker {
    fp_slurm_offers *list;
    const fp_slurm_spec *spec;
    const fp_run *run;
    fp_slurm_sizer sizer;
    fp_machine_kind common; /* what the kinds of the sizer's group share */
    /* The kinds from this index up to the group's own have its nodes, with other accounts or QOS.
     */
    size_t first_rival;
} fp_kind_maker;

/*
 * Adds kinds for runs on `least_nodes` to `most_nodes` nodes of the tier, unless an earlier account
 * and QOS allow as much. Past FP_MAX_KINDS it only counts, so that a coarser ladder can be tried.
 */
fp_status fp_add_slurm_kinds(const fp_kind_maker *maker, const fp_slurm_tier *tier, int64_t clients,
                             int64_t least_nodes, int64_t most_nodes);

#endif

/* From groups of nodes to the kinds of machine that the search chooses among. */
#ifndef FEDPLAN_SLURM_OFFERS_H
#define FEDPLAN_SLURM_OFFERS_H

#include "groups.h"

typedef struct fp_slurm_offers {
    fp_slurm_offer *offers;
    fp_machine_kind *kinds; /* one for each offer */
    size_t count;
} fp_slurm_offers;

/*
 * Notes in each group which offers are its own, or why it has none. A kind holds no reserve of
 * CPUs or memory, since the offer asks for that on top. The spec's cohort must be filled in.
 */
fp_status fp_list_slurm_offers(fp_slurm_offers *list, fp_slurm_group *groups,
                               const fp_slurm_spec *spec, fp_context *context);

/* The clients that it is of use to hold at once. */
int64_t fp_slurm_useful_clients(const fp_flower_spec *flower);

#endif

/* From groups of nodes to the kinds of machine that the search chooses among. */
#ifndef FEDPLAN_SLURM_OFFERS_H
#define FEDPLAN_SLURM_OFFERS_H

#include "groups.h"
#include "run/prepared.h"

/* Where an offer comes from, and the sources of the limits on it, or NULL where there are none. */
typedef struct fp_slurm_origin {
    const fp_slurm_group *group;
    fp_slurm_grant grant;    /* the most that any of its nodes grants */
    const char *time_limit;  /* behind the offer's max_time_ms */
    const char *count_limit; /* behind the kind's max_count */
} fp_slurm_origin;

typedef struct fp_slurm_offers {
    fp_slurm_group *groups;
    fp_slurm_offer *offers;
    fp_machine_kind *kinds; /* one for each offer */
    fp_slurm_origin *origins;
    size_t count;
} fp_slurm_offers;

/*
 * Notes in each of the list's groups which offers are its own, or why it has none. A kind holds no
 * reserve of CPUs or memory, since the offer asks for that on top. A group that the user may not be
 * allowed into makes offers only if `takes_doubtful`.
 */
fp_status fp_list_slurm_offers(fp_slurm_offers *list, const fp_slurm_spec *spec, const fp_run *run,
                               bool takes_doubtful);

/* The clients that it is of use to hold at once. */
int64_t fp_slurm_useful_clients(const fp_slurm_spec *spec, const fp_workload *workload);

#endif

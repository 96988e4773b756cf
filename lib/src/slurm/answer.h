/* Puts what the search found into Slurm's own terms. */
#ifndef FEDPLAN_SLURM_ANSWER_H
#define FEDPLAN_SLURM_ANSWER_H

#include "offers.h"

typedef struct fp_slurm_answer {
    fp_slurm_plan *plan;
    const fp_slurm_spec *spec; /* its client is the workload's */
    const fp_run *run;
    fp_slurm_offers list;
    fp_context *context;
} fp_slurm_answer;

/* reasons.c: why a group of nodes is of no use, and why none will do. */
fp_status fp_list_slurm_rejections(const fp_slurm_answer *answer);
/* No group makes an offer. */
fp_status fp_refuse_unfit_groups(const fp_slurm_answer *answer);
/* The plan's search failed, although it had no deadline. */
fp_status fp_refuse_short_jobs(const fp_slurm_answer *answer);
/* The plan's search had no deadline, and none of its choices meets the spec's. */
fp_status fp_refuse_slurm_deadline(const fp_slurm_answer *answer);

/* placement.c: finds the nodes that the best choice must avoid, and says if the rest are busy. */
fp_status fp_place_best_choice(const fp_slurm_answer *answer);

/* remarks.c: the other warnings and notes. */
fp_status fp_remark_on_slurm_plan(const fp_slurm_answer *answer);

#endif

/* Why a group of nodes is of no use, and why none will do, in Slurm's own terms. */
#ifndef FEDPLAN_SLURM_REASONS_H
#define FEDPLAN_SLURM_REASONS_H

#include "groups.h"

fp_status fp_list_slurm_rejections(fp_slurm_plan *plan, const fp_slurm_group *groups,
                                   const fp_slurm_spec *spec, fp_context *context);

/* No group makes an offer. */
fp_status fp_refuse_unfit_groups(const fp_slurm_group *groups, fp_context *context);

/* The plan's search failed, although it had no deadline. */
fp_status fp_refuse_short_partitions(const fp_slurm_plan *plan, const fp_slurm_group *groups,
                                     const fp_slurm_spec *spec, fp_context *context);

/* The plan's search had no deadline, and none of its choices meets the spec's. */
fp_status fp_refuse_slurm_deadline(const fp_slurm_plan *plan, const fp_slurm_spec *spec,
                                   fp_context *context);

#endif

/* Which of the listed limits hold for an access, and whether its jobs can be preempted. */
#ifndef FEDPLAN_ACCESS_RULES_H
#define FEDPLAN_ACCESS_RULES_H

#include "access.h"

/* Fills in the access's rules. */
fp_status fp_find_slurm_rules(fp_slurm_access *access, const fp_slurm_accounting *accounting,
                              fp_context *context);

fp_slurm_preempted fp_find_preemption(const fp_slurm_access *access,
                                      const fp_slurm_accounting *accounting);

#endif

/* What all the limits together leave a job, and whose limit each amount is. */
#ifndef FEDPLAN_ACCESS_BOUNDS_H
#define FEDPLAN_ACCESS_BOUNDS_H

#include "access.h"

typedef enum fp_tres {
    FP_TRES_CPUS,
    FP_TRES_MEMORY,
    FP_TRES_GPUS,
    FP_TRES_NODES,
    FP_TRES_COUNT,
} fp_tres;

/* What Slurm counts for one node of a job. */
typedef struct fp_slurm_grant {
    double amounts[FP_TRES_COUNT];
} fp_slurm_grant;

/* With no limit, the amount is INFINITY, or 0 for a least amount, and the source is NULL. */
typedef struct fp_slurm_bound {
    double amount;
    const char *source; /* such as: MaxTRES=cpu=24 of the QOS "normal" */
} fp_slurm_bound;

typedef struct fp_slurm_bounds {
    fp_slurm_bound per_node[FP_TRES_COUNT];
    fp_slurm_bound per_job[FP_TRES_COUNT];
    fp_slurm_bound least[FP_TRES_COUNT];    /* for a job */
    fp_slurm_bound together[FP_TRES_COUNT]; /* for all the jobs that run at once */
    fp_slurm_bound minutes[FP_TRES_COUNT];  /* for a job's amount times its time limit */
    fp_slurm_bound time_ms;
    fp_slurm_bound running, submitted; /* jobs */
    const char *impossible;            /* why no job of this run can start, or NULL */
    const char *not_applied;           /* the first limit that the plan cannot keep to, or NULL */
    size_t not_applied_count;
} fp_slurm_bounds;

/* For a job that asks for GPUs of `gpu_type`, which is NULL for untyped GPUs or for none. */
fp_status fp_find_slurm_bounds(fp_slurm_bounds *bounds, const fp_slurm_access *access,
                               const fp_slurm_spec *spec, const char *gpu_type,
                               fp_context *context);

/* The source of a bound that a job with this grant on so many nodes would pass, or NULL. */
const char *fp_bound_passed(const fp_slurm_bounds *bounds, const fp_slurm_grant *grant,
                            int64_t nodes);

/* How many nodes with this grant fit into those totals, such as per_job, and which allows fewest.
 */
fp_slurm_bound fp_grants_within(const fp_slurm_bound *totals, const fp_slurm_grant *grant);

/* The longest time limit, in whole minutes, for a job with this grant on so many nodes. */
fp_slurm_bound fp_longest_job_ms(const fp_slurm_bounds *bounds, const fp_slurm_grant *grant,
                                 int64_t nodes);

/* Whether any of those totals is limited. */
bool fp_has_bound(const fp_slurm_bound *totals);

static inline void fp_tighten(fp_slurm_bound *bound, double amount, const char *source)
{
    if (amount < bound->amount)
        *bound = (fp_slurm_bound){amount, source};
}

#endif

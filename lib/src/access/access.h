/*
 * An access is a partition with an account and a QOS that the user may use in it. Slurm never picks
 * another account or QOS when the default one is not allowed, so the plan tries each and names it.
 */
#ifndef FEDPLAN_ACCESS_H
#define FEDPLAN_ACCESS_H

#include "accounts.h"

/* A limit that holds for an access. */
typedef struct fp_slurm_rule {
    const fp_slurm_limit *limit;
    const char *owner_kind; /* such as "QOS" */
    const char *owner;
} fp_slurm_rule;

/* Whether another job may end this one, and what lets it. */
typedef enum fp_slurm_preempted {
    FP_NOT_PREEMPTED,
    FP_PREEMPTED_FOR_QOS,
    FP_PREEMPTED_FOR_PARTITION,
} fp_slurm_preempted;

typedef struct fp_slurm_access {
    const fp_slurm_partition *partition;
    const char *account, *qos;       /* NULL where they are neither known nor named */
    const fp_slurm_lineage *lineage; /* NULL without the associations */
    const fp_slurm_qos *job_qos;     /* NULL where its limits are not listed */
    const char *barred;              /* why the user cannot use the partition at all, or NULL */
    const char *doubt;               /* why the user may not be allowed in, or NULL */
    fp_slurm_preempted preempted;
    fp_slurm_rule *rules;
    size_t rule_count;
    struct fp_slurm_access *next;
} fp_slurm_access;

/*
 * A list in the order in which ties are settled: by the spec's partitions, with the defaults first
 * in each, but with all that can be preempted last. A partition that the user cannot use has one
 * access, which is barred.
 */
fp_status fp_list_slurm_accesses(fp_slurm_access **first, const fp_slurm_spec *spec,
                                 fp_context *context);

/* Such as: "gpu" with the account "lab" and the QOS "long". */
fp_path fp_describe_access(const fp_slurm_access *access);

#endif

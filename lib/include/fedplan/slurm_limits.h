/*
 * What Slurm's database says of one user: the QOS, the associations, and their limits. A TRES is a
 * resource that Slurm counts, such as CPUs. docs/slurm-limits.md has the rules.
 */
#ifndef FEDPLAN_SLURM_LIMITS_H
#define FEDPLAN_SLURM_LIMITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_MAX_SLURM_QOS 10000
#define FP_MAX_SLURM_ASSOCIATIONS 1000000
#define FP_MAX_SLURM_LIMITS 256     /* of one QOS or association */
#define FP_MAX_SLURM_ACCESSES 20000 /* ways to combine a partition, an account and a QOS */

/* Each has sacctmgr's name beside it. Times are in ms. */
typedef enum fp_slurm_limit_kind {
    FP_SLURM_JOB_TIME,                   /* MaxWall */
    FP_SLURM_JOB_TRES,                   /* MaxTRES */
    FP_SLURM_NODE_TRES,                  /* MaxTRESPerNode */
    FP_SLURM_LEAST_TRES,                 /* MinTRES */
    FP_SLURM_JOB_TRES_MINUTES,           /* MaxTRESMins */
    FP_SLURM_USER_TRES,                  /* MaxTRESPU */
    FP_SLURM_USER_JOBS,                  /* MaxJobsPU, or an association's MaxJobs */
    FP_SLURM_USER_SUBMITTED,             /* MaxSubmitPU, or an association's MaxSubmit */
    FP_SLURM_ACCOUNT_TRES,               /* MaxTRESPA */
    FP_SLURM_ACCOUNT_JOBS,               /* MaxJobsPA */
    FP_SLURM_ACCOUNT_SUBMITTED,          /* MaxSubmitPA */
    FP_SLURM_GROUP_TRES,                 /* GrpTRES */
    FP_SLURM_GROUP_JOBS,                 /* GrpJobs */
    FP_SLURM_GROUP_SUBMITTED,            /* GrpSubmit */
    FP_SLURM_GROUP_RUNNING_TRES_MINUTES, /* GrpTRESRunMins */
    FP_SLURM_GROUP_TIME,                 /* GrpWall */
    FP_SLURM_GROUP_TRES_MINUTES,         /* GrpTRESMins */
    FP_SLURM_OTHER_LIMIT,                /* the plan only warns of it */
} fp_slurm_limit_kind;

/* A limit that is not set is left out, so an amount of 0 allows nothing. */
typedef struct fp_slurm_limit {
    fp_slurm_limit_kind kind;
    const char *tres; /* such as "cpu", "mem" (in bytes) or "gres/gpu:a100"; or NULL */
    double amount;
    const char *text; /* for messages, such as "MaxTRES=cpu=24" */
} fp_slurm_limit;

typedef struct fp_slurm_limits {
    const fp_slurm_limit *items;
    size_t count;
} fp_slurm_limits;

typedef enum fp_slurm_preemption {
    FP_SLURM_PREEMPTION_UNSET,
    FP_SLURM_PREEMPTION_KEEPS_JOBS, /* it is off, or only suspends them */
    FP_SLURM_PREEMPTION_ENDS_JOBS,  /* it cancels or requeues them */
} fp_slurm_preemption;

/* Here and below, a list of names is one text with commas, and NULL is a list that is not set. */
typedef struct fp_slurm_qos {
    const char *name;
    fp_slurm_limits limits;
    double usage_factor;  /* multiplies the TRES minutes that a job counts as; 0 is 1 */
    const char *preempts; /* the QOS whose jobs give way to its own */
    fp_slurm_preemption preemption;
    bool overrides_partition_qos; /* the flag OverPartQOS */
    bool lifts_max_time;          /* PartitionTimeLimit */
    bool lifts_max_nodes;         /* PartitionMaxNodes */
    bool lifts_min_nodes;         /* PartitionMinNodes */
    bool needs_reservation;       /* RequiresReservation */
} fp_slurm_qos;

/* The user's membership of an account, or else an account's own row. */
typedef struct fp_slurm_association {
    const char *account;
    bool is_users;
    const char *partition; /* the only one that the user's row holds for, or NULL */
    const char *parent;    /* of an account, or NULL */
    const char *qos;       /* those that it may use */
    const char *default_qos;
    fp_slurm_limits limits;
} fp_slurm_association;

/* Each member may be left out. What is not known limits nothing. */
typedef struct fp_slurm_accounting {
    const fp_slurm_qos *qos;
    size_t qos_count;
    const fp_slurm_association *associations;
    size_t association_count;
    const char *default_account;
    const char *account; /* the only one to try */
    const char *use_qos; /* the only one to try */
    int64_t version;     /* Slurm's, as 2205 for 22.05 */
} fp_slurm_accounting;

#ifdef __cplusplus
}
#endif

#endif

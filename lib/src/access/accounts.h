/* Look-ups among the QOS and the associations. Slurm ignores letter case in their names. */
#ifndef FEDPLAN_ACCESS_ACCOUNTS_H
#define FEDPLAN_ACCESS_ACCOUNTS_H

#include <fedplan/slurm.h>

enum {
    FP_MAX_ACCOUNT_DEPTH = 32
};

/* One of the user's associations, and then the accounts above it, as far up as they are listed. */
typedef struct fp_slurm_lineage {
    const fp_slurm_association *rows[FP_MAX_ACCOUNT_DEPTH];
    size_t count;
    bool reaches_root;
    const char **qos; /* that the user may use there, the default one first */
    size_t qos_count;
} fp_slurm_lineage;

/* One for each association of the user, those of the default account first. */
fp_status fp_list_slurm_lineages(fp_slurm_lineage **lineages, size_t *count,
                                 const fp_slurm_accounting *accounting, fp_context *context);

/* Refuses a named account or QOS that the listings show the user not to have. */
fp_status fp_check_slurm_names(const fp_slurm_lineage *lineages, size_t count,
                               const fp_slurm_accounting *accounting, fp_context *context);

/* NULL if it is not listed, or `name` is NULL. */
const fp_slurm_qos *fp_find_slurm_qos(const fp_slurm_accounting *accounting, const char *name);

/* Whether a list with commas has the name. Either may be NULL. */
bool fp_lists_name(const char *list, const char *name);

/* Either may be NULL, which equals no name. */
bool fp_is_same_name(const char *a, const char *b);

#endif

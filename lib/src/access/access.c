#include "access.h"

#include "rules.h"

#include <string.h>

/* Up to the first, a partition's lists of accounts ignore sub-accounts. From the second they count.
 */
enum {
    LAST_FLAT_VERSION = 2205,
    FIRST_HIERARCHICAL_VERSION = 2311,
};

typedef struct access_lister {
    const fp_slurm_accounting *accounting;
    fp_slurm_lineage *lineages;
    size_t lineage_count;
    fp_slurm_access **end;
    fp_slurm_access **preempted_end; /* of a second list, which goes after the first */
    int64_t preempt_list_bytes;
    size_t count;
    const char *first_bar; /* in the present partition */
    fp_context *context;
} access_lister;

static bool lists_an_account_above(const char *list, const fp_slurm_lineage *lineage)
{
    for (size_t i = 1; lineage && i < lineage->count; i++) {
        if (fp_lists_name(list, lineage->rows[i]->parent))
            return true;
    }
    return false;
}

static fp_status judge_account(fp_slurm_access *access, int64_t version, fp_context *context)
{
    const fp_slurm_partition *partition = access->partition;
    const char *allowed = partition->allowed_accounts, *denied = partition->denied_accounts;
    const bool is_flat = version > 0 && version <= LAST_FLAT_VERSION;
    /* Slurm ignores a list of denied names beside one of allowed names. */
    if (!allowed && (fp_lists_name(denied, access->account) ||
                     (!is_flat && lists_an_account_above(denied, access->lineage))))
        return fp_format(&access->barred, context,
                         "it is not for the account \"%.60s\" (DenyAccounts=%.100s)",
                         access->account, denied);
    if (!allowed || fp_lists_name(allowed, access->account) ||
        (!access->account && partition->is_named))
        return FP_OK;
    if (!access->account)
        return fp_format(&access->barred, context,
                         "it is only for AllowAccounts=%.100s: if that includes you, name it as "
                         "\"partition\"",
                         allowed);
    const bool is_below = lists_an_account_above(allowed, access->lineage);
    if (is_below && version >= FIRST_HIERARCHICAL_VERSION)
        return FP_OK;
    const bool may_be_below = access->lineage && access->lineage->reaches_root
                                  ? is_below
                                  : is_below || partition->is_named;
    if (may_be_below && !is_flat)
        return fp_format(&access->doubt, context,
                         "it is only for AllowAccounts=%.100s, and takes \"%.60s\" only if this "
                         "Slurm counts that as a sub-account",
                         allowed, access->account);
    return fp_format(&access->barred, context,
                     "it is not for the account \"%.60s\" (AllowAccounts=%.100s)", access->account,
                     allowed);
}

/* Where the user's QOS are not known. Most users' default one is "normal". */
static fp_status judge_unknown_qos(fp_slurm_access *access, fp_context *context)
{
    const char *allowed = access->partition->allowed_qos, *denied = access->partition->denied_qos;
    if (!allowed && !fp_lists_name(denied, "normal"))
        return FP_OK;
    if (allowed && !strchr(allowed, ','))
        access->qos = allowed;
    return fp_format(&access->doubt, context,
                     "it takes only some QOS (%s=%.100s), and yours are not known",
                     allowed ? "AllowQos" : "DenyQos", allowed ? allowed : denied);
}

static fp_status judge_qos(fp_slurm_access *access, fp_context *context)
{
    const char *allowed = access->partition->allowed_qos, *denied = access->partition->denied_qos;
    if (!access->qos)
        return judge_unknown_qos(access, context);
    if (allowed ? fp_lists_name(allowed, access->qos) : !fp_lists_name(denied, access->qos))
        return FP_OK;
    return fp_format(&access->barred, context, "it is not for the QOS \"%.60s\" (%s=%.100s)",
                     access->qos, allowed ? "AllowQos" : "DenyQos", allowed ? allowed : denied);
}

static fp_status append(access_lister *lister, const fp_slurm_access *access)
{
    if (++lister->count > FP_MAX_SLURM_ACCESSES)
        return fp_fail(lister->context, FP_OVER_LIMIT, fp_at("slurm"),
                       "has more than %d ways to combine a partition, an account and a QOS, which "
                       "is the limit: name one of the three",
                       FP_MAX_SLURM_ACCESSES);
    fp_slurm_access *kept;
    FP_TRY(FP_ALLOC(lister->context, kept, 1));
    *kept = *access;
    if (access->preempted) {
        *lister->preempted_end = kept;
        lister->preempted_end = &kept->next;
    } else {
        *lister->end = kept;
        lister->end = &kept->next;
    }
    return FP_OK;
}

static int64_t bytes_of(const char *list)
{
    return list ? (int64_t)strlen(list) : 0;
}

static fp_status try_access(access_lister *lister, fp_slurm_access access)
{
    const fp_slurm_accounting *accounting = lister->accounting;
    const fp_slurm_partition *partition = access.partition;
    fp_context *context = lister->context;
    FP_TRY(fp_spend(
        context, 200 + 8 * (int64_t)accounting->qos_count + bytes_of(partition->allowed_qos) +
                     bytes_of(partition->denied_qos) + 8 * bytes_of(partition->allowed_accounts) +
                     8 * bytes_of(partition->denied_accounts)));
    FP_TRY(judge_account(&access, accounting->version, context));
    if (!access.barred)
        FP_TRY(judge_qos(&access, context));
    access.job_qos = fp_find_slurm_qos(accounting, access.qos);
    if (!access.barred && access.job_qos && access.job_qos->needs_reservation)
        FP_TRY(fp_format(&access.barred, context,
                         "the QOS \"%.60s\" needs a reservation (RequiresReservation)",
                         access.qos));
    if (access.barred) {
        lister->first_bar = lister->first_bar ? lister->first_bar : access.barred;
        return FP_OK;
    }
    FP_TRY(fp_spend(context, lister->preempt_list_bytes));
    access.preempted = fp_find_preemption(&access, accounting);
    FP_TRY(fp_find_slurm_rules(&access, accounting, context));
    return append(lister, &access);
}

/* An account's association for one partition replaces its association for all of them. */
static bool holds_in(const access_lister *lister, const fp_slurm_association *own,
                     const fp_slurm_partition *partition)
{
    if (own->partition)
        return fp_is_same_name(own->partition, partition->name);
    for (size_t i = 0; i < lister->lineage_count; i++) {
        const fp_slurm_association *other = lister->lineages[i].rows[0];
        if (fp_is_same_name(other->partition, partition->name) &&
            fp_is_same_name(other->account, own->account))
            return false;
    }
    return true;
}

static bool is_wanted(const char *name, const char *named)
{
    return !named || fp_is_same_name(name, named);
}

static fp_status try_lineage(access_lister *lister, const fp_slurm_partition *partition,
                             const fp_slurm_lineage *lineage)
{
    const fp_slurm_accounting *accounting = lister->accounting;
    fp_slurm_access access = {.partition = partition,
                              .account = lineage->rows[0]->account,
                              .qos = accounting->use_qos,
                              .lineage = lineage};
    FP_TRY(fp_spend(lister->context, 4 * (int64_t)(lister->lineage_count + lineage->qos_count)));
    if (!is_wanted(access.account, accounting->account) ||
        !holds_in(lister, lineage->rows[0], partition))
        return FP_OK;
    if (lineage->qos_count == 0)
        return try_access(lister, access);
    for (size_t i = 0; i < lineage->qos_count; i++) {
        access.qos = lineage->qos[i];
        if (is_wanted(access.qos, accounting->use_qos))
            FP_TRY(try_access(lister, access));
    }
    return FP_OK;
}

static fp_status list_in_partition(access_lister *lister, const fp_slurm_partition *partition)
{
    const fp_slurm_accounting *accounting = lister->accounting;
    fp_slurm_access access = {.partition = partition, .barred = partition->closed};
    if (access.barred)
        return append(lister, &access);
    const size_t count_before = lister->count;
    lister->first_bar = NULL;
    for (size_t i = 0; i < lister->lineage_count; i++)
        FP_TRY(try_lineage(lister, partition, &lister->lineages[i]));
    if (lister->lineage_count == 0) {
        const char *account = accounting->account;
        FP_TRY(try_access(
            lister, (fp_slurm_access){.partition = partition,
                                      .account = account ? account : accounting->default_account,
                                      .qos = accounting->use_qos}));
    }
    if (lister->count > count_before)
        return FP_OK;
    access.barred = lister->first_bar;
    if (!access.barred)
        access.barred = accounting->account || accounting->use_qos
                            ? "you have no association for it with the named account and QOS"
                            : "you have no association for it";
    return append(lister, &access);
}

fp_status fp_list_slurm_accesses(fp_slurm_access **first, const fp_slurm_spec *spec,
                                 fp_context *context)
{
    fp_slurm_access *preempted = NULL;
    access_lister lister = {.accounting = &spec->accounting,
                            .end = first,
                            .preempted_end = &preempted,
                            .context = context};
    for (size_t i = 0; i < spec->accounting.qos_count; i++)
        lister.preempt_list_bytes += bytes_of(spec->accounting.qos[i].preempts);
    FP_TRY(fp_list_slurm_lineages(&lister.lineages, &lister.lineage_count, &spec->accounting,
                                  context));
    FP_TRY(fp_check_slurm_names(lister.lineages, lister.lineage_count, &spec->accounting, context));
    for (size_t i = 0; i < spec->partition_count; i++)
        FP_TRY(list_in_partition(&lister, &spec->partitions[i]));
    *lister.end = preempted;
    return FP_OK;
}

fp_path fp_describe_access(const fp_slurm_access *access)
{
    const char *partition = access->partition->name;
    if (access->account && access->qos)
        return fp_at("\"%.50s\" with the account \"%.50s\" and the QOS \"%.50s\"", partition,
                     access->account, access->qos);
    if (access->account || access->qos)
        return fp_at("\"%.60s\" with the %s \"%.60s\"", partition, access->qos ? "QOS" : "account",
                     access->qos ? access->qos : access->account);
    return fp_at("\"%.60s\"", partition);
}

/*
 * For each kind of limit and each TRES, Slurm takes the first that is set, even if a later one is
 * stricter. The order is the partition's QOS, the job's QOS, the user, and the accounts upward. The
 * group limits of associations are the exception: unless a QOS replaces them, they all hold.
 */
#include "rules.h"

static bool is_of_a_group(const fp_slurm_limit *limit)
{
    return limit->kind >= FP_SLURM_GROUP_TRES && limit->kind <= FP_SLURM_GROUP_TRES_MINUTES;
}

static bool is_set(const fp_slurm_limit *limit, const fp_slurm_rule *rules, size_t count)
{
    for (size_t i = 0; i < count && limit->kind != FP_SLURM_OTHER_LIMIT; i++) {
        const fp_slurm_limit *earlier = rules[i].limit;
        if (earlier->kind == limit->kind &&
            (limit->tres ? fp_is_same_name(earlier->tres, limit->tres) : !earlier->tres))
            return true;
    }
    return false;
}

/* Only the first `group_rivals` rules can replace a group limit. */
static void add_rules(fp_slurm_access *access, const fp_slurm_limits *limits, fp_slurm_rule rule,
                      size_t group_rivals)
{
    for (size_t i = 0; i < limits->count; i++) {
        rule.limit = &limits->items[i];
        if (!is_set(rule.limit, access->rules,
                    is_of_a_group(rule.limit) ? group_rivals : access->rule_count))
            access->rules[access->rule_count++] = rule;
    }
}

static void add_qos_rules(fp_slurm_access *access, const fp_slurm_qos *qos)
{
    if (!qos)
        return;
    const fp_slurm_rule rule = {.owner_kind =
                                    qos == access->job_qos ? "the QOS" : "the partition's QOS",
                                .owner = qos->name};
    add_rules(access, &qos->limits, rule, access->rule_count);
}

static size_t count_limits(const fp_slurm_access *access, const fp_slurm_qos *partition_qos)
{
    size_t count = partition_qos ? partition_qos->limits.count : 0;
    count += access->job_qos ? access->job_qos->limits.count : 0;
    for (size_t i = 0; access->lineage && i < access->lineage->count; i++)
        count += access->lineage->rows[i]->limits.count;
    return count;
}

fp_status fp_find_slurm_rules(fp_slurm_access *access, const fp_slurm_accounting *accounting,
                              fp_context *context)
{
    const fp_slurm_qos *job_qos = access->job_qos;
    const fp_slurm_qos *partition_qos = fp_find_slurm_qos(accounting, access->partition->qos);
    const size_t room = count_limits(access, partition_qos);
    FP_TRY(fp_spend(context, (int64_t)(room * room)));
    FP_TRY(FP_ALLOC(context, access->rules, room));
    const bool job_first = job_qos && job_qos->overrides_partition_qos;
    add_qos_rules(access, job_first ? job_qos : partition_qos);
    if (job_qos != partition_qos)
        add_qos_rules(access, job_first ? partition_qos : job_qos);
    const size_t from_qos = access->rule_count;
    for (size_t i = 0; access->lineage && i < access->lineage->count; i++) {
        const fp_slurm_association *row = access->lineage->rows[i];
        const fp_slurm_rule rule = {
            .owner_kind = row->is_users ? "your association with the account" : "the account",
            .owner = row->account};
        add_rules(access, &row->limits, rule, from_qos);
    }
    return FP_OK;
}

/*
 * Each partition lists the whole cluster's PreemptMode unless it has its own. So where some QOS
 * name those that they preempt, those lists decide, and the partition's mode says nothing of this
 * job.
 */
fp_slurm_preempted fp_find_preemption(const fp_slurm_access *access,
                                      const fp_slurm_accounting *accounting)
{
    const fp_slurm_preemption own =
        access->job_qos ? access->job_qos->preemption : FP_SLURM_PREEMPTION_UNSET;
    bool has_lists = false;
    for (size_t i = 0; access->qos && i < accounting->qos_count; i++) {
        has_lists |= accounting->qos[i].preempts != NULL;
        if (fp_lists_name(accounting->qos[i].preempts, access->qos))
            return own == FP_SLURM_PREEMPTION_KEEPS_JOBS ? FP_NOT_PREEMPTED : FP_PREEMPTED_FOR_QOS;
    }
    if (has_lists)
        return FP_NOT_PREEMPTED;
    if (own == FP_SLURM_PREEMPTION_ENDS_JOBS)
        return FP_PREEMPTED_FOR_QOS;
    return access->partition->preemption == FP_SLURM_PREEMPTION_ENDS_JOBS
               ? FP_PREEMPTED_FOR_PARTITION
               : FP_NOT_PREEMPTED;
}

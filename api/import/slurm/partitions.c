#include "partitions.h"

#include "hostlist.h"
#include "records.h"

#include <string.h>

enum partition_key {
    NAME,
    MAX_TIME,
    STATE,
    MIN_NODES,
    MAX_NODES,
    MAX_CPUS,
    MAX_NODE_MEMORY,
    MAX_CPU_MEMORY,
    NODES,
    DEFAULT,
    ROOT_ONLY,
    NEEDS_RESERVATION,
    OVERSUBSCRIBE,
    EXCLUSIVE,
    WHOLE_SWITCHES,
    GROUPS,
    ALLOWED_ACCOUNTS,
    DENIED_ACCOUNTS,
    ALLOWED_QOS,
    DENIED_QOS,
    QOS,
    PREEMPT_MODE,
    BILLING_WEIGHTS,
};

static const char *const partition_keys[] = {
    [NAME] = "PartitionName",
    [MAX_TIME] = "MaxTime",
    [STATE] = "State",
    [MIN_NODES] = "MinNodes",
    [MAX_NODES] = "MaxNodes",
    [MAX_CPUS] = "MaxCPUsPerNode",
    [MAX_NODE_MEMORY] = "MaxMemPerNode",
    [MAX_CPU_MEMORY] = "MaxMemPerCPU",
    [NODES] = "Nodes",
    [DEFAULT] = "Default",
    [ROOT_ONLY] = "RootOnly",
    [NEEDS_RESERVATION] = "ReqResv",
    [OVERSUBSCRIBE] = "OverSubscribe",
    [EXCLUSIVE] = "Exclusive",
    [WHOLE_SWITCHES] = "ExclusiveTopo",
    [GROUPS] = "AllowGroups",
    [ALLOWED_ACCOUNTS] = "AllowAccounts",
    [DENIED_ACCOUNTS] = "DenyAccounts",
    [ALLOWED_QOS] = "AllowQos",
    [DENIED_QOS] = "DenyQos",
    [QOS] = "QoS",
    [PREEMPT_MODE] = "PreemptMode",
    [BILLING_WEIGHTS] = "TRESBillingWeights",
};

static const api_slurm_layout partition_layout = {.command = "scontrol show partitions",
                                                  .keys = partition_keys,
                                                  .key_count = FP_COUNT_OF(partition_keys),
                                                  .required_count = MAX_TIME + 1,
                                                  .most_records = API_SLURM_MAX_PARTITIONS};

static bool says(const api_slurm_record *record, size_t key, const char *value)
{
    return record->values[key] && strcasecmp(record->values[key], value) == 0;
}

/* NULL where scontrol has one of its words for a list that is not set. */
static const char *names_in(const api_slurm_record *record, size_t key)
{
    const bool unset = says(record, key, "ALL") || says(record, key, "N/A") ||
                       says(record, key, "(null)") || says(record, key, "");
    return unset ? NULL : record->values[key];
}

static fp_status read_limits(fp_slurm_partition *limits, const api_slurm_record *record,
                             fp_context *context)
{
    if (!says(record, MAX_TIME, "UNLIMITED") && !says(record, MAX_TIME, "INFINITE") &&
        !api_parse_slurm_time(&limits->max_time_ms, record->values[MAX_TIME]))
        return api_refuse_slurm_value(record, MAX_TIME, "a time, such as 3-00:00:00", context);
    int64_t node_mib, cpu_mib;
    FP_TRY(api_read_slurm_count(&limits->min_nodes, record, MIN_NODES, context));
    FP_TRY(api_read_slurm_count(&limits->max_nodes, record, MAX_NODES, context));
    FP_TRY(api_read_slurm_count(&limits->max_cpus_per_node, record, MAX_CPUS, context));
    FP_TRY(api_read_slurm_count(&node_mib, record, MAX_NODE_MEMORY, context));
    FP_TRY(api_read_slurm_count(&cpu_mib, record, MAX_CPU_MEMORY, context));
    limits->name = record->values[NAME];
    limits->max_memory_per_node = (double)node_mib * 0x1p20;
    limits->max_memory_per_cpu = (double)cpu_mib * 0x1p20;
    limits->exclusive = says(record, OVERSUBSCRIBE, "EXCLUSIVE") ||
                        says(record, EXCLUSIVE, "NODE") || says(record, EXCLUSIVE, "TOPO") ||
                        says(record, WHOLE_SWITCHES, "YES");
    limits->has_billing_weights = names_in(record, BILLING_WEIGHTS) != NULL;
    limits->preemption = api_slurm_preemption(record->values[PREEMPT_MODE]);
    return FP_OK;
}

static fp_status read_access(api_slurm_partition *partition, const api_slurm_record *record,
                             fp_context *context)
{
    if (says(record, ROOT_ONLY, "YES"))
        partition->restricted = "only root may use it (RootOnly=YES)";
    else if (says(record, NEEDS_RESERVATION, "YES"))
        partition->restricted = "it needs a reservation (ReqResv=YES)";
    partition->allowed_groups = names_in(record, GROUPS);
    partition->limits.allowed_accounts = names_in(record, ALLOWED_ACCOUNTS);
    partition->limits.denied_accounts = names_in(record, DENIED_ACCOUNTS);
    partition->limits.allowed_qos = names_in(record, ALLOWED_QOS);
    partition->limits.denied_qos = names_in(record, DENIED_QOS);
    partition->limits.qos = names_in(record, QOS);
    if (says(record, MAX_NODES, "0"))
        partition->limits.closed = "closed: the partition has MaxNodes=0";
    if (!record->values[STATE] || says(record, STATE, "UP"))
        return FP_OK;
    return fp_format(&partition->limits.closed, context, "closed: the partition has State=%.40s",
                     record->values[STATE]);
}

fp_status api_read_slurm_partitions(api_slurm_partition **partitions, size_t *count,
                                    const char *text, fp_context *context)
{
    api_slurm_record *records;
    FP_TRY(api_read_slurm_records(&records, count, text, &partition_layout, context));
    FP_TRY(FP_ALLOC(context, *partitions, *count));
    for (size_t i = 0; i < *count; i++) {
        api_slurm_partition *partition = &(*partitions)[i];
        partition->hostlist = records[i].values[NODES];
        partition->is_default = says(&records[i], DEFAULT, "YES");
        FP_TRY(read_limits(&partition->limits, &records[i], context));
        FP_TRY(read_access(partition, &records[i], context));
    }
    return FP_OK;
}

static bool is_name(const char *name, const char *entry, size_t entry_bytes)
{
    return strncmp(name, entry, entry_bytes) == 0 && name[entry_bytes] == '\0';
}

static fp_status add_names(api_slurm_partition *partitions, size_t *count,
                           const api_slurm_node *node, fp_context *context)
{
    for (const char *at = node->partitions; *at; at += strcspn(at, ","), at += *at == ',') {
        const size_t bytes = strcspn(at, ",");
        FP_TRY(fp_spend(context, (int64_t)(*count * (2 + bytes / 16))));
        size_t known = 0;
        while (known < *count && !is_name(partitions[known].limits.name, at, bytes))
            known++;
        if (known < *count || bytes == 0)
            continue;
        if (*count == API_SLURM_MAX_PARTITIONS || bytes > API_SLURM_MAX_NAME_BYTES)
            return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                           "line %zu: passes the limit of %d partitions with names of %d bytes",
                           node->line, API_SLURM_MAX_PARTITIONS, API_SLURM_MAX_NAME_BYTES);
        FP_TRY(fp_format(&partitions[(*count)++].limits.name, context, "%.*s", (int)bytes, at));
    }
    return FP_OK;
}

fp_status api_gather_slurm_partitions(api_slurm_partition **partitions, size_t *count,
                                      const api_slurm_node *nodes, size_t node_count,
                                      fp_context *context)
{
    FP_TRY(FP_ALLOC(context, *partitions, API_SLURM_MAX_PARTITIONS));
    *count = 0;
    const char *previous = "";
    for (const api_slurm_node *node = nodes; node < nodes + node_count; node++) {
        if (!node->partitions || strcmp(node->partitions, previous) == 0)
            continue;
        FP_TRY(add_names(*partitions, count, node, context));
        previous = node->partitions;
    }
    return FP_OK;
}

fp_status api_slurm_partition_has(bool *has, const api_slurm_partition *partition,
                                  const api_slurm_node *node, fp_context *context)
{
    *has = false;
    /* Older versions of Slurm list a node's partitions only from the partition's side. */
    if (!node->partitions)
        return partition->hostlist
                   ? api_hostlist_has(has, partition->hostlist, node->node.name, context)
                   : FP_OK;
    FP_TRY(fp_spend(context, (int64_t)strlen(node->partitions)));
    for (const char *at = node->partitions; *at && !*has; at += *at == ',') {
        const size_t bytes = strcspn(at, ",");
        *has = is_name(partition->limits.name, at, bytes);
        at += bytes;
    }
    return FP_OK;
}

#include "nodes.h"

#include "gres.h"

#include <fedplan/limits.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum node_key {
    NAME,
    TOTAL_CPUS,
    REAL_MEMORY,
    STATE,
    EFFECTIVE_CPUS,
    SYSTEM_CORES,
    THREADS_PER_CORE,
    SYSTEM_MEMORY,
    GRES,
    PARTITIONS,
    CPUS_IN_USE,
    MEMORY_IN_USE,
    TRES_IN_USE,
    GRES_IN_USE,
    VERSION,
};

static const char *const node_keys[] = {
    [NAME] = "NodeName",
    [TOTAL_CPUS] = "CPUTot",
    [REAL_MEMORY] = "RealMemory",
    [STATE] = "State",
    [EFFECTIVE_CPUS] = "CPUEfctv",
    [SYSTEM_CORES] = "CoreSpecCount",
    [THREADS_PER_CORE] = "ThreadsPerCore",
    [SYSTEM_MEMORY] = "MemSpecLimit",
    [GRES] = "Gres",
    [PARTITIONS] = "Partitions",
    [CPUS_IN_USE] = "CPUAlloc",
    [MEMORY_IN_USE] = "AllocMem",
    [TRES_IN_USE] = "AllocTRES",
    [GRES_IN_USE] = "GresUsed",
    [VERSION] = "Version",
};

static const api_slurm_layout node_layout = {.command = "scontrol show nodes",
                                             .keys = node_keys,
                                             .key_count = FP_COUNT_OF(node_keys),
                                             .required_count = STATE + 1,
                                             .most_records = FP_MAX_NODES};

static fp_status read_cpus(api_slurm_node *listed, const api_slurm_record *record,
                           fp_context *context)
{
    int64_t total, effective, system_cores;
    FP_TRY(api_read_slurm_count(&total, record, TOTAL_CPUS, context));
    FP_TRY(api_read_slurm_count(&effective, record, EFFECTIVE_CPUS, context));
    FP_TRY(api_read_slurm_count(&system_cores, record, SYSTEM_CORES, context));
    FP_TRY(
        api_read_slurm_count(&listed->layout.threads_per_core, record, THREADS_PER_CORE, context));
    if (listed->layout.threads_per_core == 0)
        listed->layout.threads_per_core = 1;
    const double system_cpus = (double)system_cores * (double)listed->layout.threads_per_core;
    listed->node.host_cpus = (double)total;
    listed->node.num_cpus =
        record->values[EFFECTIVE_CPUS] ? (double)effective : fmax((double)total - system_cpus, 0);
    return FP_OK;
}

static fp_status read_memory(fp_node *node, const api_slurm_record *record, fp_context *context)
{
    int64_t real_mib, system_mib;
    FP_TRY(api_read_slurm_count(&real_mib, record, REAL_MEMORY, context));
    FP_TRY(api_read_slurm_count(&system_mib, record, SYSTEM_MEMORY, context));
    /* Slurm lists 1 for a node whose memory it was not told. */
    node->memory = real_mib == 1 ? 0 : fmax((double)(real_mib - system_mib), 0) * 0x1p20;
    return FP_OK;
}

/* Why a node takes no job, or NULL. Slurm before 21.08 has "*" and "$" for two of the flags. */
static const char *fault_of(const char *state)
{
    static const struct {
        const char *start, *fault;
    } faults[] = {
        {"DOWN", "down"},
        {"DRAIN", "drained"},
        {"FAIL", "failing"},
        {"ERROR", "failing"},
        {"MAINT", "maintenance"},
        {"RESERVED", "reserved"},
        {"FUTURE", "not built"},
        {"INVAL", "invalid"},
        {"NOT_RESPONDING", "not responding"},
        {"UNKNOWN", "not responding"},
    };
    for (const char *part = state; *part; part += strcspn(part, "+"), part += *part == '+') {
        for (size_t i = 0; i < FP_COUNT_OF(faults); i++) {
            if (strncasecmp(part, faults[i].start, strlen(faults[i].start)) == 0)
                return faults[i].fault;
        }
    }
    if (strchr(state, '*'))
        return "not responding";
    return strchr(state, '$') ? "maintenance" : NULL;
}

/* What is in use only decides a note, so a value that is no count is taken for 0. */
static int64_t count_in_use(const char *text)
{
    return text && strspn(text, "0123456789") == strlen(text) ? strtoll(text, NULL, 10) : 0;
}

static void read_use(api_slurm_node *listed, const api_slurm_record *record)
{
    const bool is_full = strncasecmp(record->values[STATE], "ALLOC", strlen("ALLOC")) == 0;
    listed->layout.cpus_in_use =
        is_full ? (int64_t)listed->node.num_cpus : count_in_use(record->values[CPUS_IN_USE]);
    listed->layout.memory_in_use = (double)count_in_use(record->values[MEMORY_IN_USE]) * 0x1p20;
}

/* "22.05.8" gives 2205. */
static int64_t version_of(const char *text)
{
    if (!text || strspn(text, "0123456789") != 2 || text[2] != '.' ||
        strspn(text + 3, "0123456789") != 2)
        return 0;
    return 100 * strtoll(text, NULL, 10) + strtoll(text + 3, NULL, 10);
}

static fp_status read_node(api_slurm_node *listed, const api_slurm_record *record,
                           fp_context *context)
{
    *listed = (api_slurm_node){.node = {.name = record->values[NAME], .count = 1},
                               .partitions = record->values[PARTITIONS],
                               .version = version_of(record->values[VERSION]),
                               .line = record->lines[NAME]};
    FP_TRY(read_cpus(listed, record, context));
    FP_TRY(read_memory(&listed->node, record, context));
    FP_TRY(api_read_slurm_gpus(listed, record, (api_gres_keys){GRES, GRES_IN_USE, TRES_IN_USE},
                               context));
    read_use(listed, record);
    const char *state = record->values[STATE];
    if (!state[0] || strlen(state) > API_SLURM_MAX_NAME_BYTES)
        return api_refuse_slurm_value(record, STATE, "a state, such as IDLE", context);
    const char *fault = fault_of(state);
    return fault ? fp_format(&listed->node.excluded, context, "%s: Slurm lists it as %s", fault,
                             state)
                 : FP_OK;
}

fp_status api_read_slurm_nodes(api_slurm_node **nodes, size_t *count, const char *text,
                               fp_context *context)
{
    api_slurm_record *records;
    FP_TRY(api_read_slurm_records(&records, count, text, &node_layout, context));
    FP_TRY(FP_ALLOC(context, *nodes, *count));
    for (size_t i = 0; i < *count; i++) {
        FP_TRY(fp_check_stop(context));
        FP_TRY(read_node(&(*nodes)[i], &records[i], context));
    }
    return FP_OK;
}

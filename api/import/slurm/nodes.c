#include "nodes.h"

#include "records.h"

#include <fedplan/limits.h>
#include <fedplan/topology.h>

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
};

static const api_slurm_layout node_layout = {.command = "scontrol show nodes",
                                             .keys = node_keys,
                                             .key_count = FP_COUNT_OF(node_keys),
                                             .required_count = STATE + 1,
                                             .most_records = FP_MAX_NODES};

enum {
    MOST_GPU_TYPES = 16
};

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

/* The end of an entry of Gres=. Its sockets may have commas too, as in "gpu:4(S:0,2)". */
static const char *end_of_gres(const char *at)
{
    for (bool in_brackets = false; *at && (*at != ',' || in_brackets); at++) {
        if (*at == '(' || *at == ')')
            in_brackets = *at == '(';
    }
    return at;
}

/* `rest` follows "gpu" in gpu[:TYPE][:no_consume][:COUNT][(SOCKETS)]. False if it is malformed. */
static bool split_gpu_entry(fp_slurm_gpus *gpus, size_t *type_bytes, const char *rest)
{
    *gpus = (fp_slurm_gpus){.count = 1};
    while (*rest == ':') {
        const char *part = rest + 1;
        const bool untyped = strncmp(part, "(null)", 6) == 0;
        const size_t bytes = untyped ? 6 : strcspn(part, ":,(");
        rest = part + bytes;
        if (bytes == 0 || bytes > API_SLURM_MAX_NAME_BYTES)
            return false;
        if (*rest != ':' && strspn(part, "0123456789") == bytes) {
            gpus->count = strtoll(part, NULL, 10);
        } else if (!untyped && strncmp(part, "no_consume", 10) != 0) {
            if (gpus->type)
                return false;
            gpus->type = part;
            *type_bytes = bytes;
        }
    }
    return gpus->count <= FP_MAX_GPUS;
}

static bool is_same_type(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static fp_status read_gpus(api_slurm_node *listed, const api_slurm_record *record,
                           fp_context *context)
{
    fp_slurm_gpus found[MOST_GPU_TYPES];
    size_t count = 0;
    for (const char *at = record->values[GRES]; at && *at; at = end_of_gres(at), at += *at == ',') {
        if (strncmp(at, "gpu", 3) != 0 || !strchr(":,(", at[3]))
            continue;
        size_t type_bytes = 0;
        if (count == MOST_GPU_TYPES || !split_gpu_entry(&found[count], &type_bytes, at + 3) ||
            listed->node.num_gpus + (double)found[count].count > FP_MAX_GPUS)
            return api_refuse_slurm_value(
                record, GRES, "like gpu:a100:4, with at most 16 types and 1024 GPUs", context);
        fp_slurm_gpus *gpus = &found[count];
        if (gpus->type)
            FP_TRY(fp_format(&gpus->type, context, "%.*s", (int)type_bytes, gpus->type));
        listed->node.num_gpus += (double)gpus->count;
        if (count > 0 && is_same_type(gpus[-1].type, gpus->type))
            gpus[-1].count += gpus->count;
        else
            count += gpus->count > 0;
    }
    if (count == 0)
        return FP_OK;
    fp_slurm_gpus *kept;
    FP_TRY(FP_ALLOC(context, kept, count));
    listed->layout.gpus = memcpy(kept, found, count * sizeof *kept);
    listed->layout.gpu_type_count = count;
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

static fp_status read_node(api_slurm_node *listed, const api_slurm_record *record,
                           fp_context *context)
{
    *listed = (api_slurm_node){.node = {.name = record->values[NAME], .count = 1},
                               .partitions = record->values[PARTITIONS],
                               .line = record->lines[NAME]};
    FP_TRY(read_cpus(listed, record, context));
    FP_TRY(read_memory(&listed->node, record, context));
    FP_TRY(read_gpus(listed, record, context));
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

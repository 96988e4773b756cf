#include "gres.h"

#include <fedplan/topology.h>

#include <stdlib.h>
#include <string.h>

enum {
    MOST_GPU_TYPES = 16
};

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

static bool is_gres(const char *entry, const char *name)
{
    return strncmp(entry, name, strlen(name)) == 0 && strchr(":,(", entry[strlen(name)]);
}

static const char *next_gres(const char *entry)
{
    entry = end_of_gres(entry);
    return entry + (*entry == ',');
}

/* The count after `key` in a list such as "cpu=8,gres/gpu=2", or -1. */
static int64_t count_in_tres(const char *list, const char *key)
{
    for (const char *at = list; at && *at; at = next_gres(at)) {
        if (strncasecmp(at, key, strlen(key)) == 0 && at[strlen(key)] == '=')
            return strtoll(at + strlen(key) + 1, NULL, 10);
    }
    return -1;
}

/* `scontrol -d` lists GresUsed. AllocTRES has GPUs only where the cluster accounts for them. */
static int64_t gpus_in_use(const fp_slurm_gpus *gpus, const char *gres, const char *tres)
{
    int64_t count = 0;
    for (const char *at = gres; at && *at; at = next_gres(at)) {
        fp_slurm_gpus used;
        size_t bytes = 0;
        if (is_gres(at, "gpu") && split_gpu_entry(&used, &bytes, at + 3) &&
            (!used.type ||
             (gpus->type && strncmp(gpus->type, used.type, bytes) == 0 && !gpus->type[bytes])))
            count += used.count;
    }
    if (!gres && gpus->type && tres && strstr(tres, "gres/gpu:"))
        count = count_in_tres(tres, fp_at("gres/gpu:%.150s", gpus->type).text);
    else if (!gres)
        count = count_in_tres(tres, "gres/gpu");
    return count < 0 ? 0 : count < gpus->count ? count : gpus->count;
}

fp_status api_read_slurm_gpus(api_slurm_node *listed, const api_slurm_record *record,
                              api_gres_keys keys, fp_context *context)
{
    fp_slurm_gpus found[MOST_GPU_TYPES];
    size_t count = 0;
    for (const char *at = record->values[keys.offered]; at && *at; at = next_gres(at)) {
        if (is_gres(at, "shard") || is_gres(at, "mps"))
            listed->layout.gpu_shares = is_gres(at, "mps") ? "mps" : "shard";
        if (!is_gres(at, "gpu"))
            continue;
        size_t type_bytes = 0;
        if (count == MOST_GPU_TYPES || !split_gpu_entry(&found[count], &type_bytes, at + 3) ||
            listed->node.num_gpus + (double)found[count].count > FP_MAX_GPUS)
            return api_refuse_slurm_value(record, keys.offered,
                                          "like gpu:a100:4, with at most 16 types and 1024 GPUs",
                                          context);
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
    for (size_t i = 0; i < count; i++)
        found[i].in_use =
            gpus_in_use(&found[i], record->values[keys.in_use], record->values[keys.tres_in_use]);
    fp_slurm_gpus *kept;
    FP_TRY(FP_ALLOC(context, kept, count));
    listed->layout.gpus = memcpy(kept, found, count * sizeof *kept);
    listed->layout.gpu_type_count = count;
    return FP_OK;
}

#include "visible_gpus.h"

#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* An entry is a GPU's number, or the start of its UUID. NULL if it names no further GPU. */
static fp_gpu_identity *find_gpu(fp_gpu_identity *gpus, size_t count, const char *entry,
                                 size_t entry_bytes)
{
    char *number_end;
    const long long number = strtoll(entry, &number_end, 10);
    const bool is_uuid = starts_with(entry, "GPU-"), is_slice = starts_with(entry, "MIG-");
    fp_gpu_identity *smallest = NULL;
    for (fp_gpu_identity *gpu = gpus; gpu < gpus + count; gpu++) {
        if (gpu->visible)
            continue;
        if (number_end != entry && gpu->number == number)
            return gpu;
        if ((is_uuid || is_slice) && gpu->uuid && strncmp(gpu->uuid, entry, entry_bytes) == 0)
            return gpu;
        const bool may_be_meant = is_slice || (is_uuid && !gpu->uuid);
        if (may_be_meant && (!smallest || gpu->memory_bytes < smallest->memory_bytes))
            smallest = gpu;
    }
    return smallest;
}

void fp_mark_visible_gpus(fp_gpu_identity *gpus, size_t count, const char *variable)
{
    for (size_t i = 0; i < count; i++)
        gpus[i].visible = variable == NULL;
    for (const char *entry = variable; entry; entry = strchr(entry, ',')) {
        entry += entry == variable ? 0 : 1;
        entry += strspn(entry, " ");
        fp_gpu_identity *gpu = find_gpu(gpus, count, entry, strcspn(entry, ", "));
        if (!gpu)
            return;
        gpu->visible = true;
    }
}

fp_status fp_keep_visible_gpus(fp_topology *topology, const char *variable, fp_context *context)
{
    if (!variable)
        return FP_OK;
    fp_gpu_identity *all;
    fp_gpu *kept;
    int64_t *numbers;
    FP_TRY(FP_ALLOC(context, all, topology->gpu_count));
    FP_TRY(FP_ALLOC(context, kept, topology->gpu_count));
    FP_TRY(FP_ALLOC(context, numbers, topology->gpu_count));
    for (size_t i = 0; i < topology->gpu_count; i++)
        all[i] = (fp_gpu_identity){.number = (int64_t)i,
                                   .memory_bytes = (double)topology->gpus[i].memory_bytes};
    fp_mark_visible_gpus(all, topology->gpu_count, variable);
    size_t count = 0;
    for (size_t i = 0; i < topology->gpu_count; i++) {
        if (!all[i].visible)
            continue;
        kept[count] = topology->gpus[i];
        if (strstr(variable, "MIG-"))
            kept[count].memory_bytes = 0; /* a slice has only some of it */
        numbers[count++] = all[i].number;
    }
    topology->gpus = kept;
    topology->gpu_numbers = numbers;
    topology->gpu_count = count;
    return FP_OK;
}

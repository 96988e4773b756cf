/*
 * Each line after the header is one GPU. A line that is not is an error, since to skip it could
 * hide a card that is too small. The lines of `nvidia-smi -L` may stand beside the table or in its
 * place, and a card that they cut into MIG slices is replaced by those.
 */
#include "listing.h"

#include "devices.h"
#include "import/gpus/models.h"
#include "import/text.h"
#include "table.h"

#include <fedplan/quantity.h>
#include <fedplan/topology.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

enum {
    MOST_BYTES = 4 << 20 /* a query for all that nvidia-smi knows has 2,500 for each GPU */
};

typedef struct listed_gpu {
    const char *cells[COLUMNS];
    fp_gpu_card card;
    double memory_bytes;
} listed_gpu;

/* 0 if the cell has no value. With nounits a value is a bare number, in the header's unit. */
static fp_status read_memory(double *bytes, const listed_gpu *gpu, size_t column,
                             const api_smi_table *listing, fp_context *context)
{
    *bytes = 0;
    const char *cell = gpu->cells[column];
    if (!cell)
        return FP_OK;
    const char *unit = listing->units[column];
    const bool bare = cell[strspn(cell, DIGITS ".")] == '\0';
    const fp_path amount = fp_at("%.60s%s%.*s", cell, bare ? " " : "",
                                 bare ? (int)fmin((double)strcspn(unit, "])"), 8) : 0, unit);
    /* nvidia-smi prints whole MiB, so a point before three digits may mark thousands. */
    const char *point = strchr(cell, '.');
    if (strlen(cell) > 60 || (point && strspn(point + 1, DIGITS) == 3) ||
        fp_parse_amount(bytes, amount.text, context) != FP_OK || (*bytes > 0 && *bytes < 0x1p20))
        return refuse_line(listing, context,
                           "%s cannot be \"%s\": write it as nvidia-smi does, such as 24564 MiB",
                           api_smi_columns[column], amount.text);
    *bytes = floor(*bytes);
    return FP_OK;
}

static fp_status find_free_memory(listed_gpu *gpu, const api_smi_table *listing,
                                  fp_context *context)
{
    double bytes[COLUMNS];
    for (size_t column = TOTAL; column <= FREE; column++)
        FP_TRY(read_memory(&bytes[column], gpu, column, listing, context));
    if (gpu->cells[MIG_MODE] && strcasecmp(gpu->cells[MIG_MODE], "Enabled") == 0)
        gpu->card.why_unknown =
            "is in MIG mode, where a client gets one slice, and only `nvidia-smi -L` lists those";
    else if (gpu->cells[FREE])
        gpu->memory_bytes = bytes[FREE];
    else if (gpu->cells[TOTAL])
        gpu->memory_bytes = fmax(bytes[TOTAL] - bytes[RESERVED] - bytes[USED], 0);
    else
        gpu->card.why_unknown = "has no memory.free or memory.total in nvidia-smi's listing";
    return FP_OK;
}

static fp_status read_card(listed_gpu *gpu, const api_smi_table *listing, fp_context *context)
{
    const char *index = gpu->cells[INDEX], *mode = gpu->cells[COMPUTE_MODE];
    if (index && (index[strspn(index, DIGITS)] != '\0' || strlen(index) > 9))
        return refuse_line(listing, context, "index must be a GPU's number, not \"%.60s\"", index);
    if (index)
        gpu->card.number = strtol(index, NULL, 10);
    if (mode && strcasecmp(mode, "Prohibited") == 0)
        gpu->card.mode = FP_COMPUTE_PROHIBITED;
    else if (mode && strcasecmp(mode, "Default") != 0)
        gpu->card.mode = FP_COMPUTE_EXCLUSIVE;
    return find_free_memory(gpu, listing, context);
}

/* Looks at the first column that tells GPUs apart. `gpu` follows the earlier ones in its list. */
static fp_status check_new(const listed_gpu *first, const listed_gpu *gpu,
                           const api_smi_table *listing, fp_context *context)
{
    size_t column = INDEX;
    while (column < BUS_ID && !gpu->cells[column])
        column++;
    FP_TRY(fp_spend(context, gpu - first));
    for (const listed_gpu *other = first; gpu->cells[column] && other < gpu; other++) {
        if (other->cells[column] && strncmp(other->cells[column], gpu->cells[column], 64) == 0)
            return refuse_line(
                listing, context,
                "repeats the GPU with %s %.60s: list one machine once, without --loop",
                api_smi_columns[column], gpu->cells[column]);
    }
    return FP_OK;
}

static size_t count_lines(const char *text, size_t most)
{
    size_t count = 1;
    for (const char *at = text; at && count < most && (at = strpbrk(at, "\r\n")); at++)
        count++;
    return count;
}

static fp_status read_table(listed_gpu **gpus, size_t *count, api_smi_table listing,
                            fp_context *context)
{
    FP_TRY(FP_ALLOC(context, *gpus, count_lines(listing.rest, FP_MAX_GPUS)));
    *count = 0;
    for (char *line; (line = api_smi_next_line(&listing)); ++*count) {
        if (*count == FP_MAX_GPUS)
            return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                           "lists more than %d GPUs, which is the limit", FP_MAX_GPUS);
        listed_gpu *gpu = &(*gpus)[*count];
        gpu->card.number = (int64_t)*count;
        FP_TRY(api_smi_read_cells(gpu->cells, &listing, line, context));
        FP_TRY(read_card(gpu, &listing, context));
        FP_TRY(check_new(*gpus, gpu, &listing, context));
    }
    return *count > 0 ? FP_OK
                      : fp_fail(context, FP_INVALID, FP_HERE,
                                "has a header but no GPU: send all that " COMMAND " prints");
}

static fp_status list_cards(listed_gpu **gpus, size_t *count, const api_smi_devices *devices,
                            fp_context *context)
{
    FP_TRY(FP_ALLOC(context, *gpus, devices->count));
    *count = 0;
    for (size_t i = 0; i < devices->count; i++) {
        const api_smi_device *device = &devices->items[i];
        if (!device->is_slice)
            (*gpus)[(*count)++] = (listed_gpu){
                .cells = {[UUID] = device->uuid, [NAME] = device->name},
                .card = {.number = device->card,
                         .why_unknown = "has no memory in the output of `nvidia-smi -L`"}};
    }
    return FP_OK;
}

static fp_status cut_into_slices(listed_gpu **gpus, size_t *count, const api_smi_devices *devices,
                                 fp_context *context)
{
    const listed_gpu *cards = *gpus, *end = cards + *count;
    FP_TRY(fp_spend(context, (int64_t)(*count * devices->count)));
    FP_TRY(FP_ALLOC(context, *gpus, *count + devices->count));
    *count = 0;
    bool *taken;
    FP_TRY(FP_ALLOC(context, taken, devices->count));
    for (const listed_gpu *card = cards; card < end; card++) {
        const size_t count_before = *count;
        for (size_t i = 0; i < devices->count; i++) {
            const api_smi_device *slice = &devices->items[i];
            if (!slice->is_slice || slice->card != card->card.number || taken[i])
                continue;
            taken[i] = true;
            (*gpus)[(*count)++] = (listed_gpu){
                .cells[UUID] = slice->uuid,
                .card = {.number = slice->card, .mode = card->card.mode, .mig_type = slice->name},
                .memory_bytes = api_mig_memory_bytes(slice->name)};
        }
        if (*count == count_before)
            (*gpus)[(*count)++] = *card;
    }
    return FP_OK;
}

static fp_status refuse_headless(const char *text, fp_context *context)
{
    text += strspn(text, " \t\r\n");
    return fp_fail(context, FP_INVALID, FP_HERE,
                   "has no header that names its columns: send all that " COMMAND
                   " prints, without noheader. It starts \"%.*s\"",
                   (int)fmin((double)strcspn(text, "\r\n"), 100), text);
}

static fp_status read_gpus(listed_gpu **gpus, size_t *count, const char *text, fp_context *context)
{
    if (strlen(text) > MOST_BYTES)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                       "has %zu bytes, and the limit is %d: send what " COMMAND " prints",
                       strlen(text), MOST_BYTES);
    char *clean;
    api_smi_devices devices;
    api_smi_table listing;
    FP_TRY(api_clean_listing(&clean, text, context));
    FP_TRY(api_smi_take_devices(&devices, clean, context));
    FP_TRY(api_smi_find_header(&listing, clean, context));
    if (listing.cell_count > 0)
        FP_TRY(read_table(gpus, count, listing, context));
    else if (devices.count == 0)
        return refuse_headless(text, context);
    else if (listing.first_line > 0)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "line %zu: is no GPU and no slice: send what `nvidia-smi -L` prints, "
                       "unchanged",
                       listing.first_line);
    else
        FP_TRY(list_cards(gpus, count, &devices, context));
    return devices.count > 0 ? cut_into_slices(gpus, count, &devices, context) : FP_OK;
}

fp_status api_read_nvidia_smi(fp_node *node, const char *text, const char *visible,
                              fp_context *context)
{
    listed_gpu *gpus;
    size_t count;
    FP_TRY(read_gpus(&gpus, &count, text, context));
    fp_gpu_identity *identities;
    double *memory;
    fp_gpu_card *cards;
    FP_TRY(FP_ALLOC(context, identities, count));
    FP_TRY(FP_ALLOC(context, memory, count));
    FP_TRY(FP_ALLOC(context, cards, count));
    for (size_t i = 0; i < count; i++)
        identities[i] = (fp_gpu_identity){.number = gpus[i].card.number,
                                          .uuid = gpus[i].cells[UUID],
                                          .memory_bytes = gpus[i].memory_bytes};
    fp_mark_visible_gpus(identities, count, visible);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (identities[i].visible) {
            memory[kept] = gpus[i].memory_bytes;
            cards[kept++] = gpus[i].card;
        }
    }
    node->num_gpus = (double)kept;
    node->gpu_memory = (fp_gpu_memory){.list = memory, .count = kept};
    node->gpu_cards = cards;
    node->unified_memory = api_has_unified_memory(gpus[0].cells[NAME]);
    return FP_OK;
}

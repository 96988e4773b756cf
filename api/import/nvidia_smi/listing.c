/*
 * The header says which column is which, so a query may ask for any in any order. Lines before it,
 * such as a shell's prompt, are skipped. Each line after it is one GPU, and a line that is not is
 * an error, since to skip it could hide a card that is too small.
 */
#include "listing.h"

#include "csv.h"

#include <fedplan/quantity.h>
#include <fedplan/topology.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define COMMAND \
    "`nvidia-smi --query-gpu=index,name,memory.free,compute_mode,mig.mode.current --format=csv`"
#define DIGITS "0123456789"

enum {
    INDEX,
    UUID,
    BUS_ID,
    NAME,
    TOTAL,
    RESERVED,
    USED,
    FREE,
    COMPUTE_MODE,
    MIG_MODE,
    COLUMNS
};

static const char *const column_names[COLUMNS] = {
    [INDEX] = "index",
    [UUID] = "uuid",
    [BUS_ID] = "pci.bus_id",
    [NAME] = "name",
    [TOTAL] = "memory.total",
    [RESERVED] = "memory.reserved",
    [USED] = "memory.used",
    [FREE] = "memory.free",
    [COMPUTE_MODE] = "compute_mode",
    [MIG_MODE] = "mig.mode.current",
};

typedef struct table {
    char *rest; /* of the text, or NULL at its end */
    size_t line_number;
    char separator;
    size_t cell_count;
    size_t places[COLUMNS];     /* in a line, from 1, or 0 if the header lacks the column */
    const char *units[COLUMNS]; /* what follows the column's name, such as "[MiB]" */
} table;

typedef struct listed_gpu {
    const char *cells[COLUMNS]; /* NULL where there is no value, as for "[N/A]" */
    fp_gpu_card card;
    double memory_bytes;
} listed_gpu;

#define refuse_line(table, context, format, ...) \
    fp_fail(context, FP_INVALID, FP_HERE, "line %zu: " format, (table)->line_number, __VA_ARGS__)

/* Whether it is blank, a comment, or a shell's prompt with or without the command. */
static bool is_chatter(const char *line)
{
    size_t length = strlen(line);
    while (length > 0 && strchr(" \t,;\"\x1A", line[length - 1]))
        length--;
    if (length == 0 || line[0] == '#' || strstr(line, "--query-gpu") || strstr(line, "--format"))
        return true;
    return strchr("$#>%", line[length - 1]) && !strpbrk(line, ",;\t");
}

/* NULL at the end of the text. */
static char *next_line(table *listing)
{
    while (listing->rest) {
        char *line = api_next_line(&listing->rest);
        listing->line_number++;
        if (!is_chatter(line))
            return line;
    }
    return NULL;
}

static bool read_header(table *listing, char *line)
{
    /* A spreadsheet may have saved it with another separator. */
    const char *separator = strpbrk(line, ",;\t");
    listing->separator = (char)(separator ? *separator : ',');
    listing->cell_count = 0;
    bool is_header = false;
    while (line) {
        const char *cell = api_next_cell(&line, listing->separator);
        const size_t name_bytes = strcspn(cell, " [");
        const char *unit = cell + name_bytes + strspn(cell + name_bytes, " ");
        listing->cell_count++;
        for (size_t column = 0; column < COLUMNS && (*unit == '\0' || *unit == '['); column++) {
            if (name_bytes == strlen(column_names[column]) &&
                strncasecmp(cell, column_names[column], name_bytes) == 0) {
                listing->places[column] = listing->cell_count;
                listing->units[column] = unit;
                is_header = true;
            }
        }
    }
    return is_header;
}

static fp_status find_header(table *listing, const char *text, fp_context *context)
{
    for (char *line; (line = next_line(listing));) {
        FP_TRY(fp_check_stop(context));
        if (read_header(listing, line))
            return FP_OK;
    }
    text += strspn(text, " \t\r\n");
    return fp_fail(context, FP_INVALID, FP_HERE,
                   "has no header that names its columns: send all that " COMMAND
                   " prints, without noheader. It starts \"%.*s\"",
                   (int)fmin((double)strcspn(text, "\r\n"), 100), text);
}

static fp_status read_cells(listed_gpu *gpu, const table *listing, char *line, fp_context *context)
{
    size_t count = 0, filled = 0;
    while (line) {
        const char *cell = api_next_cell(&line, listing->separator);
        count++;
        filled = cell[0] ? count : filled;
        for (size_t column = 0; column < COLUMNS; column++) {
            if (listing->places[column] != count)
                continue;
            if (strncasecmp(cell, column_names[column], strlen(column_names[column])) == 0)
                return refuse_line(listing, context, "is a second header: %s",
                                   "give each machine's listing on a node of its own");
            const bool has_value = cell[0] && cell[0] != '[' && strcasecmp(cell, "N/A") != 0;
            gpu->cells[column] = has_value ? cell : NULL;
        }
    }
    if (count < listing->cell_count || filled > listing->cell_count)
        return refuse_line(
            listing, context,
            "has %zu value%s where the header has %zu: send what nvidia-smi prints, unchanged",
            count, count == 1 ? "" : "s", listing->cell_count);
    return FP_OK;
}

/* 0 if the cell has no value. With nounits a value is a bare number, in the header's unit. */
static fp_status read_memory(double *bytes, const listed_gpu *gpu, size_t column,
                             const table *listing, fp_context *context)
{
    *bytes = 0;
    const char *cell = gpu->cells[column];
    if (!cell)
        return FP_OK;
    const char *unit = listing->units[column][0] ? listing->units[column] + 1 : "MiB";
    const bool bare = cell[strspn(cell, DIGITS ".")] == '\0';
    const fp_path amount =
        fp_at("%.60s %.*s", cell, bare ? (int)fmin((double)strcspn(unit, "]"), 8) : 0, unit);
    /* nvidia-smi prints whole MiB, so a point before three digits may be a separator of thousands.
     */
    const char *point = strchr(cell, '.');
    if (strlen(cell) > 60 || (point && strspn(point + 1, DIGITS) == 3) ||
        fp_parse_amount(bytes, amount.text, context) != FP_OK)
        return refuse_line(listing, context,
                           "%s cannot be \"%.60s\": write it as nvidia-smi does, such as 24564 MiB",
                           column_names[column], cell);
    return FP_OK;
}

static fp_status find_free_memory(listed_gpu *gpu, const table *listing, fp_context *context)
{
    double bytes[COLUMNS];
    for (size_t column = TOTAL; column <= FREE; column++)
        FP_TRY(read_memory(&bytes[column], gpu, column, listing, context));
    if (gpu->cells[MIG_MODE] && strcasecmp(gpu->cells[MIG_MODE], "Enabled") == 0)
        gpu->card.why_unknown =
            "is in MIG mode, where a client gets one slice, whose memory nvidia-smi does not list";
    else if (gpu->cells[FREE])
        gpu->memory_bytes = bytes[FREE];
    else if (gpu->cells[TOTAL])
        gpu->memory_bytes = fmax(bytes[TOTAL] - bytes[RESERVED] - bytes[USED], 0);
    else
        gpu->card.why_unknown = "has no memory.free or memory.total in nvidia-smi's listing";
    return FP_OK;
}

static fp_status read_card(listed_gpu *gpu, const table *listing, fp_context *context)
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
static fp_status check_new(const listed_gpu *first, const listed_gpu *gpu, const table *listing,
                           fp_context *context)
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
                column_names[column], gpu->cells[column]);
    }
    return FP_OK;
}

static size_t count_lines(const char *text, size_t most)
{
    size_t count = 1;
    for (const char *at = text; count < most && (at = strpbrk(at, "\r\n")); at++)
        count++;
    return count;
}

static fp_status read_gpus(listed_gpu **gpus, size_t *count, const char *text, fp_context *context)
{
    table listing = {0};
    FP_TRY(FP_ALLOC(context, listing.rest, strlen(text) + 1));
    memcpy(listing.rest, text, strlen(text));
    FP_TRY(find_header(&listing, text, context));
    FP_TRY(FP_ALLOC(context, *gpus, count_lines(text, FP_MAX_GPUS)));
    *count = 0;
    for (char *line; (line = next_line(&listing)); ++*count) {
        if (*count == FP_MAX_GPUS)
            return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                           "lists more than %d GPUs, which is the limit", FP_MAX_GPUS);
        listed_gpu *gpu = &(*gpus)[*count];
        gpu->card.number = (int64_t)*count;
        FP_TRY(read_cells(gpu, &listing, line, context));
        FP_TRY(read_card(gpu, &listing, context));
        FP_TRY(check_new(*gpus, gpu, &listing, context));
    }
    return *count > 0 ? FP_OK
                      : fp_fail(context, FP_INVALID, FP_HERE,
                                "has a header but no GPU: send all that " COMMAND " prints");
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
    return FP_OK;
}

#include "table.h"

#include "csv.h"
#include "import/text.h"

#include <string.h>
#include <strings.h>

enum {
    MOST_COLUMNS = 1024 /* a query for all that nvidia-smi knows has some 240 */
};

const char *const api_smi_columns[COLUMNS] = {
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

/* Whether it is blank, a comment, a code fence, or a shell's prompt with or without the command. */
static bool is_chatter(const char *line)
{
    size_t length = strlen(line);
    while (length > 0 && strchr(" \t,;\"\x1A", line[length - 1]))
        length--;
    if (length == 0 || line[0] == '#' || line[0] == '`' || strstr(line, "--query-gpu") ||
        strstr(line, "--format") || strstr(line, "nvidia-smi -L") || strstr(line, "--list-gpus"))
        return true;
    return strchr("$#>%", line[length - 1]) && !strpbrk(line, ",;\t");
}

char *api_smi_next_line(api_smi_table *listing)
{
    while (listing->rest) {
        char *line = api_next_line(&listing->rest);
        listing->line_number++;
        if (!is_chatter(line))
            return line;
    }
    return NULL;
}

/* By their letters alone, so that a retyped "Memory used" is not dropped as an unknown column. */
static bool names_column(const char *cell, size_t column)
{
    const char *name = api_smi_columns[column];
    for (;; cell++, name++) {
        cell += strspn(cell, " ._-");
        name += strspn(name, "._");
        if (*name == '\0' || strncasecmp(cell, name, 1) != 0)
            return *name == '\0' && (*cell == '\0' || *cell == '[' || *cell == '(');
    }
}

static bool read_header(api_smi_table *listing, char *line)
{
    /* A spreadsheet may have saved it with another separator. */
    const char *separator = strpbrk(line, ",;\t");
    listing->separator = (char)(separator ? *separator : ',');
    listing->cell_count = 0;
    bool is_header = false;
    while (line && listing->cell_count < MOST_COLUMNS) {
        const char *cell = api_next_cell(&line, listing->separator);
        const char *bracket = strpbrk(cell, "[(");
        listing->cell_count++;
        for (size_t column = 0; column < COLUMNS; column++) {
            if (names_column(cell, column)) {
                listing->places[column] = listing->cell_count;
                listing->units[column] = bracket ? bracket + 1 : "MiB";
                is_header = true;
            }
        }
    }
    return is_header;
}

fp_status api_smi_find_header(api_smi_table *listing, char *text, fp_context *context)
{
    *listing = (api_smi_table){.rest = text};
    for (char *line; (line = api_smi_next_line(listing));) {
        FP_TRY(fp_check_stop(context));
        if (listing->first_line == 0)
            listing->first_line = listing->line_number;
        if (read_header(listing, line))
            return FP_OK;
    }
    listing->cell_count = 0;
    return FP_OK;
}

fp_status api_smi_read_cells(const char *cells[COLUMNS], const api_smi_table *listing, char *line,
                             fp_context *context)
{
    size_t count = 0, filled = 0;
    while (line) {
        const char *cell = api_next_cell(&line, listing->separator);
        count++;
        filled = cell[0] ? count : filled;
        for (size_t column = 0; column < COLUMNS; column++) {
            if (listing->places[column] != count)
                continue;
            if (names_column(cell, column))
                return refuse_line(listing, context, "is a second header: %s",
                                   "give each machine's listing on a node of its own");
            const bool has_value = cell[0] && cell[0] != '[' && strcasecmp(cell, "N/A") != 0;
            cells[column] = has_value ? cell : NULL;
        }
    }
    if (count < listing->cell_count || filled > listing->cell_count)
        return refuse_line(
            listing, context,
            "has %zu value%s where the header has %zu: send what nvidia-smi prints, unchanged",
            count, count == 1 ? "" : "s", listing->cell_count);
    return FP_OK;
}

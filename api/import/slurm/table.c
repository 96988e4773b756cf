#include "table.h"

#include "import/text.h"

enum {
    STEPS_FOR_EACH_BYTE = 20
};

static char *trim(char *cell)
{
    cell += api_after_spaces(cell) - cell;
    char *end = cell;
    for (char *at = cell; *at; at += api_space_bytes(at) ? api_space_bytes(at) : 1)
        end = api_space_bytes(at) ? end : at + 1;
    *end = '\0';
    return cell;
}

/* Cuts the line up in place. A prompt, or a line with no |, gives no cells. */
static void split_row(api_slurm_row *row, char *line)
{
    row->count = 0;
    if (!strchr(line, '|') || strstr(line, "sacctmgr ") || strstr(line, "scontrol "))
        return;
    for (char *cell; (cell = strsep(&line, "|")); row->count++) {
        if (row->count < API_SLURM_MAX_COLUMNS)
            row->cells[row->count] = trim(cell);
    }
}

size_t api_slurm_column(const api_slurm_row *headings, const char *heading)
{
    for (size_t i = 0; i < headings->count && i < API_SLURM_MAX_COLUMNS; i++) {
        if (strcasecmp(headings->cells[i], heading) == 0)
            return i;
    }
    return API_SLURM_MAX_COLUMNS;
}

static bool has_column(const api_slurm_row *headings, const char *heading)
{
    return !heading || api_slurm_column(headings, heading) < API_SLURM_MAX_COLUMNS;
}

const char *api_slurm_cell(const api_slurm_table *table, const char *heading)
{
    const size_t column = api_slurm_column(&table->headings, heading);
    return column < API_SLURM_MAX_COLUMNS && table->row.cells[column][0] ? table->row.cells[column]
                                                                         : NULL;
}

fp_status api_open_slurm_table(api_slurm_table *table, const char *text, fp_context *context)
{
    const size_t bytes = strlen(text);
    FP_TRY(fp_spend(context, (int64_t)bytes * STEPS_FOR_EACH_BYTE));
    FP_TRY(api_clean_listing(&table->rest, text, context));
    table->most_rows = api_line_at(text, text + bytes);
    for (table->line = 1; table->rest; table->line++) {
        FP_TRY(fp_check_stop(context));
        split_row(&table->headings, api_next_line(&table->rest));
        if (table->headings.count <= API_SLURM_MAX_COLUMNS &&
            has_column(&table->headings, table->key) && has_column(&table->headings, table->sign))
            return FP_OK;
    }
    return fp_fail(context, FP_INVALID, FP_HERE,
                   "has no line of headings with \"%s\"%s%s%s: give the output of `%s`%s",
                   table->key, table->sign ? " and \"" : "", table->sign ? table->sign : "",
                   table->sign ? "\"" : "", table->command,
                   strchr(text, '|') ? ", without -n"
                                     : ". Without -P, sacctmgr cuts its cells short");
}

/* Slurm writes the names of users, accounts and QOS in small letters, and headings otherwise. */
static bool is_headings(const api_slurm_row *row)
{
    for (size_t i = 0; i < row->count && i < API_SLURM_MAX_COLUMNS; i++) {
        if (strcmp(row->cells[i], "Name") == 0 || strcmp(row->cells[i], "User") == 0)
            return true;
    }
    return false;
}

fp_status api_next_slurm_row(bool *found, api_slurm_table *table, fp_context *context)
{
    api_slurm_row *row = &table->row;
    for (row->count = 0; table->rest && row->count == 0; table->line++) {
        FP_TRY(fp_check_stop(context));
        split_row(row, api_next_line(&table->rest));
    }
    *found = row->count > 0 && !is_headings(row);
    if (!*found || row->count == table->headings.count)
        return FP_OK;
    return fp_fail(
        context, FP_INVALID, FP_HERE,
        "line %zu: has %zu cells under %zu headings, as when a terminal wraps long lines "
        "or the end is cut off: send the output of `%s` to a file, and give that",
        table->line, row->count, table->headings.count, table->command);
}

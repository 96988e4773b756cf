/*
 * nvidia-smi's CSV as a table. The header says which column is which, so a query may ask for any
 * in any order. Lines before it, such as a shell's prompt, are skipped.
 */
#ifndef API_NVIDIA_SMI_TABLE_H
#define API_NVIDIA_SMI_TABLE_H

#include <fedplan/context.h>

#define COMMAND \
    "`nvidia-smi --query-gpu=index,name,memory.free,compute_mode,mig.mode.current --format=csv`"

/* The columns that are read. */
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

extern const char *const api_smi_columns[COLUMNS];

typedef struct api_smi_table {
    char *rest; /* of the text, or NULL at its end */
    size_t line_number;
    size_t first_line; /* that holds anything, or 0 */
    char separator;
    size_t cell_count;
    size_t places[COLUMNS];     /* in a line, from 1, or 0 if the header lacks the column */
    const char *units[COLUMNS]; /* each up to a closing bracket */
} api_smi_table;

#define refuse_line(table, context, format, ...) \
    fp_fail(context, FP_INVALID, FP_HERE, "line %zu: " format, (table)->line_number, __VA_ARGS__)

/* Reads up to the header, and cuts the text as it goes. With no header, cell_count is 0. */
fp_status api_smi_find_header(api_smi_table *listing, char *text, fp_context *context);

/* The next line that holds anything, or NULL at the end of the text. */
char *api_smi_next_line(api_smi_table *listing);

/* Sets the cell of each column in the header. It is NULL where there is no value, as for "[N/A]".
 */
fp_status api_smi_read_cells(const char *cells[COLUMNS], const api_smi_table *listing, char *line,
                             fp_context *context);

#endif

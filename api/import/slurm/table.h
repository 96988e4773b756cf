/* The tables that `sacctmgr -P` prints: a line of headings, and rows, with | between the cells. */
#ifndef API_SLURM_TABLE_H
#define API_SLURM_TABLE_H

#include <fedplan/context.h>

enum {
    API_SLURM_MAX_COLUMNS = 100
};

typedef struct api_slurm_row {
    const char *cells[API_SLURM_MAX_COLUMNS];
    size_t count;
} api_slurm_row;

/* Set the first three members, and call api_open_slurm_table. */
typedef struct api_slurm_table {
    const char *command; /* that prints it */
    const char *key;     /* the heading of a column that it must have */
    const char *sign;    /* NULL, or one more, which tells it from the other tables */
    api_slurm_row headings;
    api_slurm_row row;
    size_t line;      /* of that row, from 1 */
    size_t most_rows; /* it has no more */
    char *rest;
} api_slurm_table;

/* Finds the headings, after any prompts and other tables. */
fp_status api_open_slurm_table(api_slurm_table *table, const char *text, fp_context *context);

/* An error's message starts with its line. */
fp_status api_next_slurm_row(bool *found, api_slurm_table *table, fp_context *context);

/* The index of the column with that heading, in any letter case, or API_SLURM_MAX_COLUMNS. */
size_t api_slurm_column(const api_slurm_row *headings, const char *heading);

/* The present row's cell under that heading. NULL if it is empty, or there is no such column. */
const char *api_slurm_cell(const api_slurm_table *table, const char *heading);

#endif

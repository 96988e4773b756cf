#include "limit_columns.h"

#include "records.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum cell_form {
    ONE_AMOUNT,
    TRES_LIST, /* such as cpu=24,mem=64G */
    TIME,
} cell_form;

static const struct limit_column {
    const char *heading;
    fp_slurm_limit_kind kind;
    cell_form form;
    const char *tres; /* of an older column for one TRES */
} limit_columns[] = {
    {"MaxWall", FP_SLURM_JOB_TIME, TIME, NULL},
    {"MaxTRES", FP_SLURM_JOB_TRES, TRES_LIST, NULL},
    {"MaxTRESPerNode", FP_SLURM_NODE_TRES, TRES_LIST, NULL},
    {"MinTRES", FP_SLURM_LEAST_TRES, TRES_LIST, NULL},
    {"MaxTRESMins", FP_SLURM_JOB_TRES_MINUTES, TRES_LIST, NULL},
    {"MaxTRESPU", FP_SLURM_USER_TRES, TRES_LIST, NULL},
    {"MaxJobs", FP_SLURM_USER_JOBS, ONE_AMOUNT, NULL},
    {"MaxJobsPU", FP_SLURM_USER_JOBS, ONE_AMOUNT, NULL},
    {"MaxSubmit", FP_SLURM_USER_SUBMITTED, ONE_AMOUNT, NULL},
    {"MaxSubmitPU", FP_SLURM_USER_SUBMITTED, ONE_AMOUNT, NULL},
    {"MaxTRESPA", FP_SLURM_ACCOUNT_TRES, TRES_LIST, NULL},
    {"MaxJobsPA", FP_SLURM_ACCOUNT_JOBS, ONE_AMOUNT, NULL},
    {"MaxSubmitPA", FP_SLURM_ACCOUNT_SUBMITTED, ONE_AMOUNT, NULL},
    {"GrpTRES", FP_SLURM_GROUP_TRES, TRES_LIST, NULL},
    {"GrpJobs", FP_SLURM_GROUP_JOBS, ONE_AMOUNT, NULL},
    {"GrpSubmit", FP_SLURM_GROUP_SUBMITTED, ONE_AMOUNT, NULL},
    {"GrpTRESRunMins", FP_SLURM_GROUP_RUNNING_TRES_MINUTES, TRES_LIST, NULL},
    {"GrpWall", FP_SLURM_GROUP_TIME, TIME, NULL},
    {"GrpTRESMins", FP_SLURM_GROUP_TRES_MINUTES, TRES_LIST, NULL},
    {"MaxCPUs", FP_SLURM_JOB_TRES, ONE_AMOUNT, "cpu"},
    {"MaxNodes", FP_SLURM_JOB_TRES, ONE_AMOUNT, "node"},
    {"MinCPUs", FP_SLURM_LEAST_TRES, ONE_AMOUNT, "cpu"},
    {"MaxCPUsPU", FP_SLURM_USER_TRES, ONE_AMOUNT, "cpu"},
    {"MaxNodesPU", FP_SLURM_USER_TRES, ONE_AMOUNT, "node"},
    {"GrpCPUs", FP_SLURM_GROUP_TRES, ONE_AMOUNT, "cpu"},
    {"GrpMem", FP_SLURM_GROUP_TRES, ONE_AMOUNT, "mem"},
    {"GrpNodes", FP_SLURM_GROUP_TRES, ONE_AMOUNT, "node"},
};

typedef struct limit_reader {
    const api_slurm_table *table;
    const char *heading, *cell;
    bool in_percent;
    fp_slurm_limit items[FP_MAX_SLURM_LIMITS];
    size_t count;
    fp_context *context;
} limit_reader;

static fp_status refuse_cell(const limit_reader *reader, const char *wanted)
{
    return fp_fail(reader->context, FP_INVALID, FP_HERE,
                   "line %zu: %.40s must be %s, not \"%.100s\"", reader->table->line,
                   reader->heading, wanted, reader->cell);
}

/* `text` is the part of the cell that the limit stands in. */
static fp_status add_limit(limit_reader *reader, fp_slurm_limit limit, const char *text,
                           size_t bytes)
{
    if (reader->count == FP_MAX_SLURM_LIMITS)
        return fp_fail(reader->context, FP_OVER_LIMIT, FP_HERE,
                       "line %zu: has more than %d limits, which is the most", reader->table->line,
                       FP_MAX_SLURM_LIMITS);
    if (limit.tres && reader->in_percent)
        limit.kind = FP_SLURM_OTHER_LIMIT;
    FP_TRY(fp_format(&limit.text, reader->context, "%.40s=%.*s", reader->heading,
                     (int)(bytes < 100 ? bytes : 100), text));
    reader->items[reader->count++] = limit;
    return FP_OK;
}

/* Such as 24, 64G or 1.50T, in powers of 1024. Memory with no letter is in MiB. */
static bool parse_amount(double *amount, const char *text, size_t bytes, const char *tres)
{
    static const char letters[] = "KMGTP";
    const size_t digits = strspn(text, "0123456789.");
    char *end;
    *amount = strtod(text, &end);
    if (digits == 0 || digits > 20 || end != text + digits || bytes > digits + 1)
        return false;
    const char *letter = bytes > digits ? strchr(letters, toupper((unsigned char)*end)) : NULL;
    if (letter)
        *amount = ldexp(*amount, 10 * (int)(letter - letters + 1));
    else if (tres && strcasecmp(tres, "mem") == 0)
        *amount *= 0x1p20;
    *amount = floor(*amount);
    return letter || bytes == digits;
}

static fp_status read_tres_list(limit_reader *reader, fp_slurm_limit_kind kind)
{
    for (const char *at = reader->cell; *at; at += *at == ',') {
        const size_t bytes = strcspn(at, ","), name_bytes = strcspn(at, "=,");
        fp_slurm_limit limit = {.kind = kind};
        if (name_bytes == 0 || name_bytes == bytes || name_bytes > API_SLURM_MAX_NAME_BYTES)
            return refuse_cell(reader, "like cpu=24,mem=64G");
        FP_TRY(fp_format(&limit.tres, reader->context, "%.*s", (int)name_bytes, at));
        if (!parse_amount(&limit.amount, at + name_bytes + 1, bytes - name_bytes - 1, limit.tres))
            return refuse_cell(reader, "like cpu=24,mem=64G");
        FP_TRY(add_limit(reader, limit, at, bytes));
        at += bytes;
    }
    return FP_OK;
}

static fp_status read_known(limit_reader *reader, const struct limit_column *column)
{
    fp_slurm_limit limit = {.kind = column->kind, .tres = column->tres};
    const size_t bytes = strlen(reader->cell);
    if (column->form == TRES_LIST)
        return read_tres_list(reader, column->kind);
    if (column->form == TIME && !api_parse_slurm_time(&limit.amount, reader->cell))
        return refuse_cell(reader, "a time, such as 1-00:00:00");
    if (column->form == ONE_AMOUNT && !parse_amount(&limit.amount, reader->cell, bytes, limit.tres))
        return refuse_cell(reader, "a number");
    return add_limit(reader, limit, reader->cell, bytes);
}

/* The limits on accruing priority, and on the priority that reserves nodes, hold no job back. */
static bool is_unknown_limit(const char *heading, const char *cell)
{
    if (strcasecmp(heading, "LimitFactor") == 0)
        return strtod(cell, NULL) != 1;
    return (strncasecmp(heading, "Max", 3) == 0 || strncasecmp(heading, "Grp", 3) == 0) &&
           !strcasestr(heading, "Accrue");
}

static fp_status read_cell(limit_reader *reader)
{
    if (!reader->cell[0] || strcasecmp(reader->cell, "UNLIMITED") == 0)
        return FP_OK;
    for (size_t i = 0; i < FP_COUNT_OF(limit_columns); i++) {
        if (strcasecmp(reader->heading, limit_columns[i].heading) == 0)
            return read_known(reader, &limit_columns[i]);
    }
    if (!is_unknown_limit(reader->heading, reader->cell))
        return FP_OK;
    return add_limit(reader, (fp_slurm_limit){.kind = FP_SLURM_OTHER_LIMIT}, reader->cell,
                     strlen(reader->cell));
}

fp_status api_read_slurm_limits(fp_slurm_limits *limits, const api_slurm_table *table,
                                bool in_percent, fp_context *context)
{
    limit_reader reader = {.table = table, .in_percent = in_percent, .context = context};
    for (size_t i = 0; i < table->headings.count; i++) {
        reader.heading = table->headings.cells[i];
        reader.cell = table->row.cells[i];
        FP_TRY(read_cell(&reader));
    }
    fp_slurm_limit *items;
    FP_TRY(fp_spend(context, 1000 + 200 * (int64_t)reader.count));
    FP_TRY(FP_ALLOC(context, items, reader.count));
    *limits =
        (fp_slurm_limits){memcpy(items, reader.items, reader.count * sizeof *items), reader.count};
    return FP_OK;
}

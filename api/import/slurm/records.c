/*
 * The text is read as words, so the two layouts and a paste that lost its line breaks are the same
 * thing. Words that are no known key are skipped, which takes care of prompts and of the spaces in
 * OS=. Lines matter in two places: an administrator's free text, which may hold anything, runs to
 * the end of its line, and a line that a terminal broke in mid-word is refused.
 */
#include "records.h"

#include "words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    STEPS_FOR_EACH_BYTE = 3,
    REASON_INDENT = 7, /* of the later lines of a reason, beyond that of its first */
    LONGEST_COUNT_DIGITS = 12,
};

typedef struct record_reader {
    const api_slurm_layout *layout;
    fp_context *context;
    api_slurm_record *records;
    size_t count;
    api_slurm_record *open; /* NULL before the first record, and in one of another kind */
    bool started;           /* a record of any kind has been seen */
    uint32_t line;
    size_t indent;
    bool follows_fields; /* the line above ended in a record's fields */
    bool in_free_text;
    size_t free_text_indent;
} record_reader;

/* In free text, a record starts only with the two words that scontrol starts one with. */
static bool starts_record(const record_reader *reader, const char *word, const char *next_word)
{
    if (!has_key(word, "NodeName") && !has_key(word, "PartitionName"))
        return false;
    return !reader->in_free_text || has_key(next_word, "Arch") ||
           has_key(next_word, "CoresPerSocket") || has_key(next_word, "AllowGroups");
}

static fp_status keep_value(record_reader *reader, size_t key, const char *word, const char *end)
{
    const api_slurm_layout *layout = reader->layout;
    api_slurm_record *record = reader->open;
    if (!record && reader->started)
        return FP_OK;
    if (!record || record->values[key])
        return fp_fail(reader->context, FP_INVALID, FP_HERE,
                       "line %u: has %s= with no %s= of its own above it: give the whole output "
                       "of `%s`",
                       reader->line, layout->keys[key], layout->keys[0], layout->command);
    const char *start = word + strlen(layout->keys[key]) + 1;
    char *value;
    FP_TRY(FP_ALLOC(reader->context, value, end - start + 1));
    record->values[key] = memcpy(value, start, (size_t)(end - start));
    record->lines[key] = reader->line;
    return FP_OK;
}

static fp_status read_word(record_reader *reader, const char *word, const char *end,
                           const char *next_word)
{
    const api_slurm_layout *layout = reader->layout;
    if (starts_record(reader, word, next_word)) {
        reader->open = has_key(word, layout->keys[0]) ? &reader->records[reader->count++] : NULL;
        reader->started = true;
        reader->in_free_text = false;
    }
    if (reader->in_free_text)
        return FP_OK;
    if (has_key(word, "Reason") || has_key(word, "Comment") || has_key(word, "Extra")) {
        reader->in_free_text = true;
        reader->free_text_indent = reader->indent;
    }
    for (size_t key = 0; key < layout->key_count; key++) {
        if (has_key(word, layout->keys[key]))
            return keep_value(reader, key, word, end);
    }
    return FP_OK;
}

/* A line that has fields, but starts with the rest of a word. A prompt or a quote's ">" is none. */
static bool is_broken_off(const char *line)
{
    const size_t word_bytes = (size_t)(end_of_word(line) - line);
    const size_t line_bytes = strcspn(line, "\r\n");
    if (*line == '>' || (isupper((unsigned char)*line) && memchr(line, '=', word_bytes)))
        return false;
    return memchr(line, '=', line_bytes) && !memmem(line, line_bytes, "scontrol", 8);
}

/* Moves *at to the end of the line. */
static fp_status read_line(record_reader *reader, const char **at)
{
    const char *word = skip_spaces(*at, &reader->indent);
    if (reader->indent < reader->free_text_indent + REASON_INDENT)
        reader->in_free_text = false;
    if (reader->follows_fields && reader->indent == 0 && is_broken_off(word))
        return fp_fail(reader->context, FP_INVALID, FP_HERE,
                       "line %u: starts in the middle of a field, as when a terminal wraps long "
                       "lines: send the output of `%s` to a file, and give that",
                       reader->line, reader->layout->command);
    const bool blank = ends_line(*word);
    while (!ends_line(*word)) {
        size_t spaces;
        const char *end = end_of_word(word);
        const char *next_word = skip_spaces(end, &spaces);
        FP_TRY(fp_check_stop(reader->context));
        FP_TRY(read_word(reader, word, end, next_word));
        word = next_word;
    }
    reader->follows_fields = reader->open && !blank && !reader->in_free_text;
    *at = word;
    return FP_OK;
}

static fp_status check_record(const api_slurm_record *record, fp_context *context)
{
    const api_slurm_layout *layout = record->layout;
    if (!record->values[0][0] || strlen(record->values[0]) > API_SLURM_MAX_NAME_BYTES)
        return api_refuse_slurm_value(record, 0, "a name of 1 to 255 bytes", context);
    for (size_t key = 1; key < layout->required_count; key++) {
        if (!record->values[key])
            return fp_fail(context, FP_INVALID, FP_HERE,
                           "line %u: \"%.100s\" has no %s=: give the whole output of `%s`, and "
                           "not a part of it or slurm.conf",
                           record->lines[0], record->values[0], layout->keys[key], layout->command);
    }
    return FP_OK;
}

static int compare_names(const void *a, const void *b)
{
    const api_slurm_record *first = *(const api_slurm_record *const *)a;
    const api_slurm_record *second = *(const api_slurm_record *const *)b;
    const int order = strcmp(first->values[0], second->values[0]);
    return order ? order : (first > second) - (first < second);
}

static fp_status check_records(const record_reader *reader)
{
    fp_context *context = reader->context;
    const api_slurm_record **sorted;
    FP_TRY(FP_ALLOC(context, sorted, reader->count));
    for (size_t i = 0; i < reader->count; i++) {
        reader->records[i].layout = reader->layout;
        sorted[i] = &reader->records[i];
        FP_TRY(check_record(sorted[i], context));
    }
    qsort(sorted, reader->count, sizeof *sorted, compare_names);
    for (size_t i = 1; i < reader->count; i++) {
        if (strcmp(sorted[i - 1]->values[0], sorted[i]->values[0]) == 0)
            return fp_fail(context, FP_INVALID, FP_HERE,
                           "line %u: lists \"%.100s\" again, after line %u: give the listing once",
                           sorted[i]->lines[0], sorted[i]->values[0], sorted[i - 1]->lines[0]);
    }
    return FP_OK;
}

static fp_status refuse_other_text(const char *text, const api_slurm_layout *layout,
                                   fp_context *context)
{
    const char *advice = "";
    if (strstr(text, "NODELIST") || strstr(text, "PARTITION") || strstr(text, "HOSTNAMES"))
        advice = ". This looks like sinfo's table, which overstates CPUs and memory";
    else if (text[0] == '{')
        advice = ", without --json";
    return fp_fail(context, FP_INVALID, FP_HERE, "has no %s=: give the output of `%s`%s",
                   layout->keys[0], layout->command, advice);
}

fp_status api_read_slurm_records(api_slurm_record **records, size_t *count, const char *text,
                                 const api_slurm_layout *layout, fp_context *context)
{
    FP_TRY(fp_spend(context, (int64_t)strlen(text) * STEPS_FOR_EACH_BYTE));
    char *clean;
    FP_TRY(api_clean_listing(&clean, text, context));
    text = clean;
    size_t room = 0;
    for (const char *at = text; (at = strchr(at, layout->keys[0][0])); at++)
        room += has_key(at, layout->keys[0]);
    if (room == 0)
        return refuse_other_text(text, layout, context);
    if (room > layout->most_records)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE, "has %s= %zu times, and the limit is %zu",
                       layout->keys[0], room, layout->most_records);

    record_reader reader = {.layout = layout, .context = context, .line = 1};
    FP_TRY(FP_ALLOC(context, reader.records, room));
    for (const char *at = text; *at; reader.line++) {
        FP_TRY(fp_check_stop(context));
        FP_TRY(read_line(&reader, &at));
        at += api_starts_with(at, "\r\n") ? 2 : *at != '\0';
    }
    *records = reader.records;
    *count = reader.count;
    return reader.count ? check_records(&reader) : refuse_other_text(text, layout, context);
}

fp_status api_refuse_slurm_value(const api_slurm_record *record, size_t key, const char *wanted,
                                 fp_context *context)
{
    return fp_fail(context, FP_INVALID, FP_HERE, "line %u: %s must be %s, not \"%.100s\"",
                   record->lines[key], record->layout->keys[key], wanted, record->values[key]);
}

fp_status api_read_slurm_count(int64_t *count, const api_slurm_record *record, size_t key,
                               fp_context *context)
{
    const char *text = record->values[key];
    *count = 0;
    if (!text || strcmp(text, "UNLIMITED") == 0)
        return FP_OK;
    const size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > LONGEST_COUNT_DIGITS || text[digits])
        return api_refuse_slurm_value(record, key, "a whole number of up to 12 digits", context);
    *count = strtoll(text, NULL, 10);
    return FP_OK;
}

bool api_parse_slurm_time(double *ms, const char *text)
{
    static const double unit_seconds[] = {86400, 3600, 60, 1};
    const bool has_days = strchr(text, '-') != NULL;
    size_t unit = strchr(text, ':') != strrchr(text, ':') ? 1 : 2;
    if (has_days)
        unit = 0;
    for (*ms = 0; unit < FP_COUNT_OF(unit_seconds); unit++) {
        const size_t digits = strspn(text, "0123456789");
        if (digits == 0 || digits > 9)
            return false;
        *ms += (double)strtol(text, NULL, 10) * unit_seconds[unit] * 1000;
        if (text[digits] != (unit == 0 ? '-' : ':'))
            return text[digits] == '\0';
        text += digits + 1;
    }
    return false;
}

fp_slurm_preemption api_slurm_preemption(const char *mode)
{
    if (!mode || strcasestr(mode, "cluster"))
        return FP_SLURM_PREEMPTION_UNSET;
    return strcasestr(mode, "cancel") || strcasestr(mode, "requeue")
               ? FP_SLURM_PREEMPTION_ENDS_JOBS
               : FP_SLURM_PREEMPTION_KEEPS_JOBS;
}

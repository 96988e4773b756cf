/*
 * A record is written again from its JSON tree, so that it takes one line whatever its layout was,
 * and keeps the fields that this release does not know. Four fields come first, since a
 * replica of release 0.2 takes them from a stored line by their place.
 *
 * A record too large for its part of the trace loses all of its jobs, and says how many. Keeping
 * some would mislead a fit, which would take the workers for idle.
 */
#include "phase_lines.h"

#include <stdio.h>
#include <string.h>

/* Stored lines begin with these, so they may not change. No value of theirs can hold a comma. */
static const char *const leading_keys[] = {"round", "phase", "start_ms", "end_ms"};

static void write_value(api_buffer *out, json_t *value)
{
    if (json_is_object(value)) {
        api_open_object(out, NULL);
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
            api_write_key(out, json_object_iter_key(at));
            write_value(out, json_object_iter_value(at));
        }
        api_close_object(out);
    } else if (json_is_array(value)) {
        api_open_list(out, NULL);
        for (size_t i = 0; i < json_array_size(value); i++)
            write_value(out, json_array_get(value, i));
        api_close_list(out);
    } else if (json_is_integer(value)) {
        api_write_count(out, NULL, json_integer_value(value));
    } else if (json_is_real(value)) {
        api_write_real(out, NULL, json_real_value(value));
    } else if (json_is_boolean(value)) {
        api_write_flag(out, NULL, json_is_true(value));
    } else {
        api_write_text(out, NULL, json_string_value(value));
    }
}

static bool is_leading(const char *key)
{
    for (size_t i = 0; i < FP_COUNT_OF(leading_keys); i++) {
        if (strcmp(key, leading_keys[i]) == 0)
            return true;
    }
    return false;
}

static bool is_about_jobs(const char *key)
{
    return strcmp(key, "jobs") == 0 || strcmp(key, "jobs_left_out") == 0;
}

static void write_member(api_buffer *out, json_t *object, const char *key)
{
    api_write_key(out, key);
    write_value(out, json_object_get(object, key));
}

/* Returns the bytes of the line. */
static size_t write_record(api_buffer *out, json_t *phase, bool with_jobs)
{
    const size_t start = out->used_bytes;
    api_open_object(out, NULL);
    for (size_t i = 0; i < FP_COUNT_OF(leading_keys); i++)
        write_member(out, phase, leading_keys[i]);
    for (void *at = json_object_iter(phase); at; at = json_object_iter_next(phase, at)) {
        const char *key = json_object_iter_key(at);
        if (!is_leading(key) && (with_jobs || !is_about_jobs(key)))
            write_member(out, phase, key);
    }
    if (!with_jobs) {
        const size_t job_count = json_array_size(json_object_get(phase, "jobs"));
        api_write_count(out, "jobs_left_out", (int64_t)job_count);
        api_write_counts(out, "jobs", NULL, 0);
    }
    api_close_document(out);
    return out->used_bytes - start;
}

static fp_status write_line(api_buffer *out, json_t *phase, size_t limit_bytes, fp_context *context)
{
    FP_TRY(fp_check_stop(context));
    const size_t start = out->used_bytes;
    size_t bytes = write_record(out, phase, true);
    if (bytes > limit_bytes) {
        out->used_bytes = start;
        bytes = write_record(out, phase, false);
    }
    if (out->failed)
        return FP_NO_MEMORY;
    if (bytes > limit_bytes)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                       "has %zu bytes besides its jobs, and the limit is %d: leave out its largest "
                       "field",
                       bytes, API_LATEST_PHASE_BYTES);
    return FP_OK;
}

/* Writes the phases that would fit an empty first part. */
static fp_status write_first(api_buffer *out, json_t *phases, fp_context *context)
{
    const size_t start = out->used_bytes;
    for (size_t i = 0; i < json_array_size(phases); i++) {
        const size_t line_start = out->used_bytes;
        FP_TRY_IN(context, fp_at("%zu", i),
                  write_line(out, json_array_get(phases, i), API_FIRST_PHASES_BYTES, context));
        if (out->used_bytes - start > API_FIRST_PHASES_BYTES) {
            out->used_bytes = line_start;
            break;
        }
    }
    return FP_OK;
}

/*
 * Writes the fewest last phases that overfill a trace, or all of them. The store then drops the
 * oldest of these, and with it all older phases, so its latest part has no gap.
 */
static fp_status write_latest(api_buffer *out, size_t *left_out, json_t *phases,
                              fp_context *context)
{
    const size_t start = out->used_bytes;
    for (size_t i = 0; i < json_array_size(phases); i++)
        FP_TRY_IN(context, fp_at("%zu", i),
                  write_line(out, json_array_get(phases, i), API_LATEST_PHASE_BYTES, context));
    const char *kept = out->bytes + start;
    const char *end = out->bytes + out->used_bytes;
    for (*left_out = 0;; ++*left_out) {
        const char *next = (const char *)memchr(kept, '\n', (size_t)(end - kept)) + 1;
        if (end - next <= API_TRACE_BYTES)
            break;
        kept = next;
    }
    memmove(out->bytes + start, kept, (size_t)(end - kept));
    out->used_bytes = start + (size_t)(end - kept);
    return FP_OK;
}

fp_status api_write_phase_lines(api_buffer *out, api_stats_report *report, json_t *phases,
                                fp_context *context)
{
    report->phase_count = json_array_size(phases);
    if (report->phase_count == 0)
        return FP_OK;
    const size_t start = out->used_bytes;
    FP_TRY(write_first(out, phases, context));
    report->first.bytes = out->used_bytes - start;
    FP_TRY(write_latest(out, &report->latest_left_out, phases, context));
    report->latest.bytes = out->used_bytes - start - report->first.bytes;
    return FP_OK;
}

static char *move(char *out, api_span text)
{
    memmove(out, text.at, api_span_bytes(text));
    return out + api_span_bytes(text);
}

/* Writes a stored member, with a comma, if a forecast reads it. It never grows. */
static char *shorten_member(char *out, api_span member, const fp_context *context)
{
    static const char *const read_keys[] = {"round", "phase",  "start_ms", "end_ms",
                                            "sent",  "failed", "rounds",   "jobs_left_out"};
    api_span value;
    if (api_member_value(&value, member, "jobs") && *value.at == '[') {
        const size_t count = api_count_items((api_span){value.at + 1, value.end}, context);
        char text[48];
        const size_t bytes = (size_t)snprintf(text, sizeof text, "\"jobs_left_out\":%zu,", count);
        /* The text of even one job is longer than that, so only an empty list is dropped here. */
        return bytes <= api_span_bytes(member) ? move(out, (api_span){text, text + bytes}) : out;
    }
    for (size_t i = 0; i < FP_COUNT_OF(read_keys); i++) {
        if (api_member_value(&value, member, read_keys[i])) {
            out = move(out, member);
            *out++ = ',';
            break;
        }
    }
    return out;
}

api_line_counts api_shorten_phase_lines(api_buffer *lines)
{
    api_line_counts counts = {0};
    if (lines->used_bytes == 0)
        return counts;
    const fp_context unstopped = {0};
    char *out = lines->bytes;
    const char *end = lines->bytes + lines->used_bytes;
    const char *newline;
    for (const char *line = lines->bytes; (newline = memchr(line, '\n', (size_t)(end - line)));
         line = newline + 1) {
        if (*line != '{' || newline[-1] != '}')
            continue;
        api_items members = api_items_of((api_span){line + 1, newline - 1}, &unstopped);
        char *const start = out++;
        for (api_span member; api_take_item(&member, &members);)
            out = shorten_member(out, member, &unstopped);
        *start = '{';
        out[-1] = '}';
        *out++ = '\n';
        counts.all++;
        counts.first += newline - lines->bytes < API_FIRST_PHASES_BYTES;
    }
    api_buffer_keep(lines, out);
    return counts;
}

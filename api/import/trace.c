#include "trace.h"

#include "read/json_heap.h"

#include <fedplan/decimal.h>
#include <fedplan/limits.h>

#include <math.h>
#include <string.h>

/* A recorder may well write a process id as a number. */
static fp_status decode_name(void *member, json_t *value, const api_field *field,
                             fp_context *context)
{
    if (json_is_number(value))
        return fp_format(member, context, "%s", fp_show_real(json_number_value(value)).text);
    return api_decode_text(member, value, field, context);
}

/*
 * The first format ignored the fields that it did not know, so a stored trace may use a newer
 * field's name for something of its own. These decoders still ignore what cannot be meant as ours.
 */
static fp_status decode_newer_amount(void *member, json_t *value, const api_field *field,
                                     fp_context *context)
{
    (void)field, (void)context;
    const double amount = json_number_value(value);
    *(double *)member = amount > 0 && amount <= FP_MAX_AMOUNT ? amount : 0;
    return FP_OK;
}

static int64_t count_up_to(const json_t *value, double most)
{
    const double count = json_number_value(value);
    return count > 0 && count <= most && count == floor(count) ? (int64_t)count : 0;
}

static fp_status decode_newer_jobs(void *member, json_t *value, const api_field *field,
                                   fp_context *context)
{
    (void)field, (void)context;
    *(int64_t *)member = count_up_to(value, FP_MAX_CLIENTS);
    return FP_OK;
}

static fp_status decode_newer_rounds(void *member, json_t *value, const api_field *field,
                                     fp_context *context)
{
    (void)field, (void)context;
    *(int64_t *)member = count_up_to(value, FP_MAX_INTEGER);
    return FP_OK;
}

/* For a field that only the Python commands read. */
static fp_status skip_value(void *member, json_t *value, const api_field *field,
                            fp_context *context)
{
    (void)member, (void)value, (void)field, (void)context;
    return FP_OK;
}

static const api_field job_fields[] = {
    API_COUNT("client", fp_trace_job, client, .required = true),
    API_COUNT("rows", fp_trace_job, rows),
    API_TYPED("host", fp_trace_job, host, const char *, decode_name),
    API_REAL("cores", fp_trace_job, cores),
    API_TYPED("worker", fp_trace_job, worker, const char *, decode_name),
    API_REAL("start_ms", fp_trace_job, start_ms, .required = true),
    API_REAL("end_ms", fp_trace_job, end_ms, .required = true),
    API_REAL("cpu_ms", fp_trace_job, cpu_ms),
    API_REAL("memory", fp_trace_job, memory),
    API_REAL("gpu_memory", fp_trace_job, gpu_memory),
    API_COUNT("gpus", fp_trace_job, gpus),
    API_TYPED("children_cpu_ms", fp_trace_job, children_cpu_ms, double, decode_newer_amount),
    API_TYPED("children_memory", fp_trace_job, children_memory, double, decode_newer_amount),
};
static API_SCHEMA(job_schema, "TraceJob", fp_trace_job, job_fields, .open = true);

static const api_choice kinds[] = {{"train", FP_PHASE_TRAIN}, {"evaluate", FP_PHASE_EVALUATE}, {0}};
static const api_field phase_fields[] = {
    API_COUNT("round", fp_trace_phase, round, .required = true),
    API_CHOICE("phase", fp_trace_phase, kind, kinds, .required = true),
    API_COUNT("clients", fp_trace_phase, clients),
    API_COUNT("sent", fp_trace_phase, sent),
    API_REAL("start_ms", fp_trace_phase, start_ms, .required = true),
    API_REAL("end_ms", fp_trace_phase, end_ms, .required = true),
    API_REAL("model_bytes", fp_trace_phase, model_bytes),
    API_REAL("server_memory", fp_trace_phase, server_memory),
    API_OBJECTS("jobs", fp_trace_phase, jobs, job_count, job_schema),
    API_TYPED("failed", fp_trace_phase, failed, int64_t, decode_newer_jobs),
    API_TYPED("wanted", fp_trace_phase, wanted, int64_t, decode_newer_jobs),
    API_TYPED("rounds", fp_trace_phase, rounds, int64_t, decode_newer_rounds),
    API_TYPED("jobs_left_out", fp_trace_phase, jobs_left_out, int64_t, decode_newer_jobs),
    API_FIELD("run_config", fp_trace_phase, jobs, skip_value),
};
static API_SCHEMA(phase_schema, "TracePhase", fp_trace_phase, phase_fields, .open = true);

fp_status api_decode_trace_phase(void *member, json_t *value, const api_field *field,
                                 fp_context *context)
{
    (void)field;
    FP_TRY(api_decode_object(member, value, &phase_schema, context));
    return fp_check_trace_phase(member, context);
}

typedef struct trace_reader {
    const char *text, *end;
    json_t *records;
    json_t *offsets; /* where each record starts in the text */
    bool cut_short;
    size_t broken_line;
    fp_context *context;
} trace_reader;

static size_t line_at(const char *text, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    return line;
}

/* Files that were joined have a byte-order mark each. */
static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end) {
        if (end - at >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0)
            at += 3;
        else if (*at && strchr(" \t\r\n", *at))
            at++;
        else
            break;
    }
    return at;
}

static fp_status judge_broken_record(trace_reader *reader, const char *at,
                                     const json_error_t *error)
{
    const char *line_end = memchr(at, '\n', (size_t)(reader->end - at));
    const bool is_last = !line_end || skip_blanks(line_end, reader->end) == reader->end;
    if (is_last && *at == '{') {
        /* A writer that was stopped leaves a record that is right as far as it goes. */
        const bool ran_out = json_error_code(error) == json_error_premature_end_of_input ||
                             (at + error->position >= reader->end && reader->end[-1] != '}');
        reader->cut_short = !line_end && ran_out;
        if (!reader->cut_short)
            reader->broken_line = line_at(reader->text, (size_t)(at - reader->text));
        return FP_OK;
    }
    if (is_last && json_array_size(reader->records) == 0)
        return fp_fail(reader->context, FP_INVALID, FP_HERE,
                       "must be a trace's text, and not a name such as \"%.*s\": read the file in, "
                       "as with jq --rawfile",
                       (int)strnlen(at, reader->end - at < 60 ? (size_t)(reader->end - at) : 60),
                       at);
    return fp_fail(reader->context, FP_INVALID, FP_HERE,
                   "line %zu is no JSON record (%s): remove or mend it",
                   line_at(reader->text, (size_t)(at - reader->text)), error->text);
}

/* Value by value, so that the indented output of jq, and a saved list, read as well. */
static fp_status parse_records(void *job)
{
    trace_reader *reader = job;
    reader->records = json_array();
    reader->offsets = json_array();
    for (const char *at = reader->text; (at = skip_blanks(at, reader->end)) < reader->end;) {
        FP_TRY(fp_check_stop(reader->context));
        json_error_t error;
        json_t *value = json_loadb(at, (size_t)(reader->end - at),
                                   JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &error);
        if (!value)
            return judge_broken_record(reader, at, &error);
        if (json_is_array(value))
            json_array_extend(reader->records, value);
        else
            json_array_append(reader->records, value);
        while (json_array_size(reader->offsets) < json_array_size(reader->records))
            json_array_append_new(reader->offsets, json_integer(at - reader->text));
        at += error.position;
    }
    return FP_OK;
}

/* A pointer cannot reach inside text, so the place moves into the message. */
static void name_line(const trace_reader *reader, size_t record)
{
    const fp_error error = reader->context->error;
    const size_t offset = (size_t)json_integer_value(json_array_get(reader->offsets, record));
    fp_set_error(reader->context, FP_HERE, "line %zu: %s %s", line_at(reader->text, offset),
                 error.pointer[0] ? error.pointer + 1 : "the record", error.message);
}

fp_status api_read_trace_text(fp_trace *trace, const char *text, size_t text_bytes,
                              fp_context *context)
{
    trace_reader reader = {.text = text, .end = text + text_bytes, .context = context};
    FP_TRY(api_build_json(parse_records, &reader));
    fp_trace_phase *phases;
    FP_TRY(FP_ALLOC(context, phases, json_array_size(reader.records)));
    *trace =
        (fp_trace){phases, json_array_size(reader.records), reader.cut_short, reader.broken_line};
    for (size_t i = 0; i < trace->phase_count; i++) {
        const fp_status status =
            api_decode_trace_phase(&phases[i], json_array_get(reader.records, i), NULL, context);
        if (status == FP_INVALID || status == FP_OVER_LIMIT)
            name_line(&reader, i);
        FP_TRY(status);
    }
    return FP_OK;
}

fp_status api_decode_trace(void *member, json_t *value, const api_field *field, fp_context *context)
{
    static const api_field list =
        API_LIST("", fp_trace, phases, phase_count, fp_trace_phase, api_decode_trace_phase);
    (void)field;
    fp_trace *trace;
    FP_TRY(FP_ALLOC(context, trace, 1));
    *(const fp_trace **)member = trace;
    if (json_is_string(value))
        return api_read_trace_text(trace, json_string_value(value), json_string_length(value),
                                   context);
    if (!json_is_array(value))
        return api_wrong_type(context, value,
                              "a trace: JSON Lines as text, or a list of its records");
    return api_decode_list(&trace->phases, value, &list, context);
}

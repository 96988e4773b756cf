/*
 * Reads a trace from its text. A JSON tree takes many times the memory of its text, so no tree is
 * ever made of more than one job, or of one record without its jobs. A first pass only counts,
 * which refuses a trace past the limit at once, and lets each array be made at its final size.
 *
 * The text is taken value by value, so the indented output of jq and a saved list read as well.
 */
#include "import/text.h"
#include "import/trace.h"
#include "read/json_heap.h"

#include <string.h>

enum {
    MOST_SHOWN_BYTES = 60,
    REMEMBERED_NAMES = 1024,
};

/* A place among the records of a text. */
typedef struct record_walk {
    api_span rest;
    api_items listed; /* of the list that it is in, if any */
    bool in_list;
} record_walk;

typedef struct trace_reader {
    api_span text;
    bool in_body; /* the text is a list in a request's body, where a pointer can name a record */
    fp_trace *trace;
    fp_trace_job *free_jobs; /* what is left of the one array that holds all jobs */
    size_t free_job_count;
    const char *names[REMEMBERED_NAMES]; /* by their hash */
    bool is_no_json; /* the record that failed, as against one with a wrong value */
    json_error_t error;
    fp_context *context;
} trace_reader;

/* Files that were joined have a byte-order mark each. */
static const char *skip_blanks(const char *at, const char *end)
{
    for (at = api_skip_spaces(at, end); end - at >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0;)
        at = api_skip_spaces(at + 3, end);
    return at;
}

/* What is no whole object or list is taken up to the text's end, for jansson to find its fault. */
static bool take_record(api_span *record, record_walk *walk, const fp_context *context)
{
    while (!api_take_item(record, &walk->listed)) {
        const char *end = walk->rest.end, *at = skip_blanks(walk->rest.at, end);
        if (at == end)
            return false;
        const char *close = *at == '{' || *at == '[' ? api_find_close(at + 1, end, context) : end;
        walk->rest.at = close < end ? close + 1 : end;
        walk->in_list = *at == '[' && close < end && *close == ']';
        *record = (api_span){at, walk->rest.at};
        if (!walk->in_list)
            return true;
        walk->listed = api_items_of((api_span){at + 1, close}, context);
    }
    return true;
}

/* What lies between the brackets of a record's jobs. It is empty if the record has none. */
static api_span find_jobs(api_span record, const fp_context *context)
{
    api_span member, value;
    if (record.at == record.end || *record.at != '{')
        return (api_span){record.end, record.end};
    api_items members = api_items_of((api_span){record.at + 1, record.end}, context);
    while (api_take_item(&member, &members)) {
        if (api_member_value(&value, member, "jobs") && *value.at == '[')
            return (api_span){value.at + 1, api_find_close(value.at + 1, value.end, context)};
    }
    return (api_span){record.end, record.end};
}

static fp_status count_records(size_t *records, size_t *jobs, api_span text, fp_context *context)
{
    api_span record;
    *records = *jobs = 0;
    for (record_walk walk = {.rest = text}; take_record(&record, &walk, context); ++*records)
        *jobs += api_count_items(find_jobs(record, context), context);
    FP_TRY(fp_check_stop(context));
    return fp_check_trace_size(*records, *jobs, context);
}

static fp_status parse(json_t **tree, api_span piece, size_t flags, trace_reader *reader)
{
    FP_TRY(fp_check_stop(reader->context));
    *tree = json_loadb(piece.at, api_span_bytes(piece), flags | JSON_DECODE_INT_AS_REAL,
                       &reader->error);
    reader->is_no_json = !*tree;
    return *tree ? FP_OK
                 : fp_fail(reader->context, FP_INVALID, FP_HERE,
                           "is no JSON (%s): remove or mend it", reader->error.text);
}

/* A name must outlast its tree. Most were seen before, and share that copy. */
static fp_status keep_name(const char **name, trace_reader *reader)
{
    if (!*name)
        return FP_OK;
    size_t hash = 0;
    for (const char *at = *name; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    const char **kept = &reader->names[hash % REMEMBERED_NAMES];
    if (!*kept || strcmp(*kept, *name) != 0)
        FP_TRY(fp_format(kept, reader->context, "%s", *name));
    *name = *kept;
    return FP_OK;
}

static fp_status read_job(fp_trace_job *job, json_t *tree, trace_reader *reader)
{
    FP_TRY(api_decode_object(job, tree, &api_trace_job_schema, reader->context));
    FP_TRY(keep_name(&job->host, reader));
    return keep_name(&job->worker, reader);
}

static fp_status parse_job(fp_trace_job *job, api_span text, trace_reader *reader)
{
    json_t *tree;
    api_json_heap_empty();
    FP_TRY(parse(&tree, text, JSON_DECODE_ANY, reader));
    return read_job(job, tree, reader);
}

static fp_status parse_jobs(fp_trace_phase *phase, api_span inside, trace_reader *reader)
{
    phase->jobs = reader->free_jobs;
    api_items items = api_items_of(inside, reader->context);
    api_span item;
    for (phase->job_count = 0; reader->free_job_count > 0 && api_take_item(&item, &items);
         phase->job_count++) {
        reader->free_job_count--;
        FP_TRY_IN(reader->context, fp_at("jobs/%zu", phase->job_count),
                  parse_job(reader->free_jobs++, item, reader));
    }
    return FP_OK;
}

/* Jobs that find_jobs did not see, as under a key with an escape in it, are in the record's tree.
 */
static fp_status keep_listed_jobs(fp_trace_phase *phase, const json_t *list, trace_reader *reader)
{
    fp_trace_job *jobs;
    FP_TRY(FP_ALLOC(reader->context, jobs, phase->job_count));
    for (size_t i = 0; i < phase->job_count; i++)
        FP_TRY(read_job(&jobs[i], json_array_get(list, i), reader));
    phase->jobs = jobs;
    return FP_OK;
}

static fp_status read_record(fp_trace_phase *phase, api_span record, size_t flags,
                             trace_reader *reader)
{
    fp_context *context = reader->context;
    api_json_heap_empty();
    const api_span jobs = find_jobs(record, context);
    if (jobs.at < jobs.end) {
        const size_t before = (size_t)(jobs.at - record.at),
                     after = (size_t)(record.end - jobs.end);
        char *rest = api_json_heap_bytes(before + after);
        memcpy(rest, record.at, before);
        memcpy(rest + before, jobs.end, after);
        record = (api_span){rest, rest + before + after};
    }
    json_t *tree;
    FP_TRY(parse(&tree, record, flags, reader));
    FP_TRY(api_decode_object(phase, tree, &api_trace_phase_schema, context));
    FP_TRY(phase->job_count > 0 ? keep_listed_jobs(phase, json_object_get(tree, "jobs"), reader)
                                : parse_jobs(phase, jobs, reader));
    return fp_check_trace_phase(phase, context);
}

/* A writer that was stopped leaves a last line with no end. Any other broken one is damage. */
static fp_status judge_broken_record(trace_reader *reader, const char *at, bool in_list)
{
    const char *end = reader->text.end, *line_end = memchr(at, '\n', (size_t)(end - at));
    const bool is_last = !in_list && (!line_end || skip_blanks(line_end, end) == end);
    const size_t line = api_line_at(reader->text.at, at);
    if (is_last && *at == '{') {
        reader->trace->cut_short = !line_end && api_find_close(at + 1, end, reader->context) == end;
        reader->trace->broken_line = reader->trace->cut_short ? 0 : line;
        return FP_OK;
    }
    if (is_last && reader->trace->phase_count == 0)
        return fp_fail(reader->context, FP_INVALID, FP_HERE,
                       "must be a trace's text, and not a name such as \"%.*s\": read the file in, "
                       "as with jq --rawfile",
                       (int)(end - at < MOST_SHOWN_BYTES ? end - at : MOST_SHOWN_BYTES), at);
    return fp_fail(reader->context, FP_INVALID, FP_HERE,
                   "line %zu is no JSON record (%s): remove or mend it", line, reader->error.text);
}

/* A pointer cannot reach inside text, so the place moves into the message. */
static fp_status place_fault(fp_status status, trace_reader *reader, const char *at, bool in_list)
{
    fp_context *context = reader->context;
    FP_TRY(fp_check_stop(context));
    if (status != FP_INVALID && status != FP_OVER_LIMIT)
        return status;
    if (reader->in_body) {
        fp_nest_error(context, fp_at("%zu", reader->trace->phase_count));
        return status;
    }
    if (reader->is_no_json)
        return judge_broken_record(reader, at, in_list);
    const fp_error error = context->error;
    return fp_fail(context, status, FP_HERE, "line %zu: %s %s", api_line_at(reader->text.at, at),
                   error.pointer[0] ? error.pointer + 1 : "the record", error.message);
}

static fp_status read_records(void *job)
{
    trace_reader *reader = job;
    fp_trace *trace = reader->trace;
    size_t count;
    fp_trace_phase *phases;
    FP_TRY(count_records(&count, &reader->free_job_count, reader->text, reader->context));
    FP_TRY(FP_ALLOC(reader->context, reader->free_jobs, reader->free_job_count));
    FP_TRY(FP_ALLOC(reader->context, phases, count));
    *trace = (fp_trace){.phases = phases};
    record_walk walk = {.rest = reader->text};
    api_span record;
    for (; trace->phase_count < count && take_record(&record, &walk, reader->context);
         trace->phase_count++) {
        const fp_status status = read_record(&phases[trace->phase_count], record,
                                             walk.in_list ? JSON_DECODE_ANY : 0, reader);
        if (status != FP_OK)
            return place_fault(status, reader, record.at, walk.in_list);
    }
    return fp_check_stop(reader->context);
}

fp_status api_read_trace_text(fp_trace *trace, api_span text, fp_context *context)
{
    trace_reader reader = {.text = text, .trace = trace, .context = context};
    return api_build_json_apart(read_records, &reader);
}

fp_status api_read_trace_list(fp_trace *trace, api_span list, fp_context *context)
{
    trace_reader reader = {.text = list, .in_body = true, .trace = trace, .context = context};
    return api_build_json_apart(read_records, &reader);
}

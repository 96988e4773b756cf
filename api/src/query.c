#include "query.h"

#include "read/json_heap.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const api_choice json_formats[] = {{"json", API_FORMAT_JSON}, {0}};
static const api_choice csv_formats[] = {{"json", API_FORMAT_JSON}, {"csv", API_FORMAT_CSV}, {0}};
const api_choice api_text_formats[] = {{"json", API_FORMAT_JSON}, {"text", API_FORMAT_TEXT}, {0}};

static const api_field json_fields[] = {API_CHOICE("format", api_query, format, json_formats)};
static const api_field csv_fields[] = {API_CHOICE("format", api_query, format, csv_formats)};
static const api_field text_fields[] = {API_CHOICE("format", api_query, format, api_text_formats)};

API_SCHEMA(api_json_query, "query", api_query, json_fields);
API_SCHEMA(api_csv_query, "query", api_query, csv_fields);
API_SCHEMA(api_text_query, "query", api_query, text_fields);

static fp_status unescape(json_t **text, const char *escaped, size_t bytes, fp_context *context)
{
    char *plain;
    FP_TRY(FP_ALLOC(context, plain, bytes + 1));
    size_t count = 0;
    for (size_t i = 0; i < bytes; i++) {
        if (escaped[i] != '%') {
            plain[count++] = (char)(escaped[i] == '+' ? ' ' : escaped[i]);
            continue;
        }
        if (i + 2 >= bytes || !isxdigit((unsigned char)escaped[i + 1]) ||
            !isxdigit((unsigned char)escaped[i + 2]))
            return fp_fail(context, FP_INVALID, FP_HERE, "has a bare %%: write it as %%25");
        plain[count++] = (char)strtol((char[]){escaped[i + 1], escaped[i + 2], '\0'}, NULL, 16);
        i += 2;
    }
    *text = strlen(plain) == count ? json_string(plain) : NULL;
    return *text ? FP_OK : fp_fail(context, FP_INVALID, FP_HERE, "must be UTF-8, with no %%00");
}

static fp_status add_pair(json_t *pairs, const char *pair, size_t bytes, fp_context *context)
{
    const size_t key_bytes = strcspn(pair, "=&");
    const size_t value_start = key_bytes + (key_bytes < bytes);
    json_t *key;
    json_t *value;
    FP_TRY(unescape(&key, pair, key_bytes, context));
    const char *name = json_string_value(key);
    FP_TRY_IN(context, fp_at_key(name),
              unescape(&value, pair + value_start, bytes - value_start, context));
    if (json_object_get(pairs, name))
        return fp_fail(context, FP_INVALID, fp_at_key(name), "is repeated: give it once");
    json_object_set_new(pairs, name, value);
    return FP_OK;
}

typedef struct query_job {
    const char *text;
    json_t *pairs;
    fp_context *context;
} query_job;

static fp_status parse_pairs(void *argument)
{
    query_job *job = argument;
    job->pairs = json_object();
    for (const char *text = job->text + strspn(job->text, "&"); *text; text += strspn(text, "&")) {
        const size_t bytes = strcspn(text, "&");
        FP_TRY(add_pair(job->pairs, text, bytes, job->context));
        text += bytes;
    }
    return FP_OK;
}

static fp_status decode_pairs(api_query *query, const char *text, const api_schema *schema,
                              fp_context *context)
{
    query_job job = {.text = text, .context = context};
    FP_TRY(api_build_json(parse_pairs, &job));
    return api_decode_object(query, job.pairs, schema, context);
}

fp_status api_decode_query(api_query *query, const char *target, const api_schema *schema,
                           fp_context *context)
{
    const char *mark = strchr(target, '?');
    const fp_status status = mark ? decode_pairs(query, mark + 1, schema, context) : FP_OK;
    if (status != FP_INVALID)
        return status;
    /* A pointer names a place in the body, so the parameter's name moves into the message. */
    const fp_error error = context->error;
    if (!error.pointer[0])
        return fp_fail(context, status, FP_HERE, "the query %s", error.message);
    return fp_fail(context, status, FP_HERE, "the query's \"%s\" %s", error.pointer + 1,
                   error.message);
}

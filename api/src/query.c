#include "query.h"

#include "read/json_heap.h"
#include "read/suggest.h"

#include <fedplan/limits.h>

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const api_choice json_formats[] = {{"json", API_FORMAT_JSON}, {0}};
static const api_choice csv_formats[] = {{"json", API_FORMAT_JSON}, {"csv", API_FORMAT_CSV}, {0}};
const api_choice api_text_formats[] = {{"json", API_FORMAT_JSON}, {"text", API_FORMAT_TEXT}, {0}};
static const api_choice csv_text_formats[] = {
    {"json", API_FORMAT_JSON}, {"csv", API_FORMAT_CSV}, {"text", API_FORMAT_TEXT}, {0}};

#define FORMAT(choices) API_CHOICE("format", api_query, format, choices)
static const api_field default_fields[] = {FORMAT(json_formats)};
static const api_field json_fields[] = {FORMAT(json_formats), API_QUERY_STRICT};
static const api_field csv_fields[] = {FORMAT(csv_formats), API_QUERY_STRICT};
static const api_field text_fields[] = {FORMAT(api_text_formats), API_QUERY_STRICT};
static const api_field csv_text_fields[] = {FORMAT(csv_text_formats), API_QUERY_STRICT};

static API_SCHEMA(default_query, "query", api_query, default_fields);
API_SCHEMA(api_json_query, "query", api_query, json_fields);
API_SCHEMA(api_csv_query, "query", api_query, csv_fields);
API_SCHEMA(api_text_query, "query", api_query, text_fields);
API_SCHEMA(api_csv_text_query, "query", api_query, csv_text_fields);

fp_status api_decode_query_count(void *member, json_t *value, const api_field *field,
                                 fp_context *context)
{
    (void)field;
    const char *text = json_string_value(value);
    char *end;
    const double number = strtod(text, &end);
    if (end == text || *end || text[strspn(text, "0123456789.eE+- ")] || number != floor(number))
        return fp_fail(context, FP_INVALID, FP_HERE, "must be a whole number, not \"%.60s\"", text);
    if (fabs(number) > (double)FP_MAX_INTEGER)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "is out of range: whole numbers go up to %" PRId64, FP_MAX_INTEGER);
    *(int64_t *)member = (int64_t)number;
    return FP_OK;
}

fp_status api_decode_query_flag(void *member, json_t *value, const api_field *field,
                                fp_context *context)
{
    (void)field;
    /* A name with no value, as in "?strict", turns the flag on. */
    static const api_choice spellings[] = {
        {"true", true},   {"1", true},  {"yes", true}, {"", true},
        {"false", false}, {"0", false}, {"no", false}, {0}};
    const char *text = json_string_value(value);
    for (const api_choice *spelling = spellings; spelling->name; spelling++) {
        if (api_same_name(text, spelling->name)) {
            *(bool *)member = spelling->value;
            return FP_OK;
        }
    }
    return fp_fail(context, FP_INVALID, FP_HERE, "must be true or false, not \"%.60s\"", text);
}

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

static bool requires_any(const api_schema *schema)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        if (schema->fields[i].required)
            return true;
    }
    return false;
}

fp_status api_decode_query(api_query *query, const char *target, const api_schema *schema,
                           fp_context *context)
{
    const char *mark = strchr(target, '?');
    if (!schema)
        schema = &default_query;
    /* With no query there is nothing to decode, unless a parameter is required or has a default. */
    if (!mark && !schema->defaults && !requires_any(schema))
        return FP_OK;
    const fp_status status = decode_pairs(query, mark ? mark + 1 : "", schema, context);
    if (status != FP_INVALID)
        return status;
    /* A pointer names a place in the body, so the parameter's name moves into the message. */
    const fp_error error = context->error;
    if (!error.pointer[0])
        return fp_fail(context, status, FP_HERE, "the query %s", error.message);
    return fp_fail(context, status, FP_HERE, "the query's \"%s\" %s", error.pointer + 1,
                   error.message);
}

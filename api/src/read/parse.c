#include "parse.h"

#include "json_heap.h"

#include <string.h>

size_t api_least_tree_bytes(const char *body, size_t body_bytes)
{
    /* An empty object, an empty list, an object's member, and a slot in a list. */
    static const uint8_t bytes_for[256] = {['{'] = 200, ['['] = 104, [':'] = 48, [','] = 8};
    size_t bytes = 0;
    bool in_text = false;
    for (size_t i = 0; i < body_bytes; i++) {
        if (body[i] == '"')
            in_text = !in_text;
        else if (!in_text)
            bytes += bytes_for[(unsigned char)body[i]];
        else if (body[i] == '\\')
            i++;
    }
    return bytes;
}

typedef struct parse_job {
    const char *body;
    size_t body_bytes;
    json_t *tree;
    json_error_t error;
} parse_job;

static fp_status load_tree(void *argument)
{
    parse_job *job = argument;
    const size_t flags = JSON_REJECT_DUPLICATES | JSON_DECODE_ANY;
    job->tree = json_loadb(job->body, job->body_bytes, flags, &job->error);
    /* An integer past 64 bits is sound JSON. As a real it reaches its field, which can judge it. */
    if (!job->tree && json_error_code(&job->error) == json_error_numeric_overflow)
        job->tree =
            json_loadb(job->body, job->body_bytes, flags | JSON_DECODE_INT_AS_REAL, &job->error);
    return FP_OK;
}

fp_status api_parse(json_t **tree, api_text_position *position, const char *body, size_t body_bytes,
                    fp_context *context)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const size_t mark_bytes = strlen(byte_order_mark);
    if (body_bytes >= mark_bytes && memcmp(body, byte_order_mark, mark_bytes) == 0) {
        body += mark_bytes;
        body_bytes -= mark_bytes;
    }
    parse_job job = {.body = body, .body_bytes = body_bytes};
    FP_TRY(api_build_json(load_tree, &job));
    *tree = job.tree;
    if (*tree)
        return FP_OK;
    *position = (api_text_position){job.error.line > 0 ? job.error.line : 1,
                                    job.error.column > 0 ? job.error.column : 1};
    return api_explain_bad_json(&job.error, *position, body, body_bytes, context);
}

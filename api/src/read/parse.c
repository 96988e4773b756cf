#include "parse.h"

#include "json_heap.h"
#include "number_lists.h"

#include <api/budget.h>

#include <string.h>

/* A lower bound on the memory of a text's tree, found far faster than by parsing. */
static size_t least_tree_bytes(const char *body, size_t body_bytes, const fp_context *context)
{
    /* An empty object, an empty list, an object's member, and a slot in a list. */
    static const uint8_t bytes_for[256] = {['{'] = 200, ['['] = 104, [':'] = 48, [','] = 8};
    size_t bytes = 0;
    bool in_text = false;
    for (size_t i = 0; i < body_bytes && fp_check_stop(context) == FP_OK; i++) {
        if (body[i] == '"')
            in_text = !in_text;
        else if (!in_text)
            bytes += bytes_for[(unsigned char)body[i]];
        else if (body[i] == '\\')
            i++;
    }
    return bytes;
}

/* The text that jansson is yet to read, less what lies inside the brackets of `lists`. */
typedef struct json_source {
    const char *at;
    const char *end;
    const api_number_list *lists;
    const fp_context *context;
} json_source;

/* Moves past the next piece of the text, and returns its size. That is 0 only at the end. */
static size_t take_piece(const char **piece, json_source *source, size_t most_bytes)
{
    if (source->lists && source->at == source->lists->text) {
        source->at = source->lists->close;
        source->lists = source->lists->next;
    }
    const size_t bytes = (size_t)((source->lists ? source->lists->text : source->end) - source->at);
    *piece = source->at;
    source->at += bytes < most_bytes ? bytes : most_bytes;
    return (size_t)(source->at - *piece);
}

/* jansson asks for a little at a time, so ending the text early is how a long parse is stopped. */
static size_t feed_jansson(void *buffer, size_t room_bytes, void *argument)
{
    json_source *source = argument;
    if (fp_check_stop(source->context) != FP_OK)
        return 0;
    const char *piece;
    const size_t bytes = take_piece(&piece, source, room_bytes);
    memcpy(buffer, piece, bytes);
    return bytes;
}

/* A trial charge refuses a hopeless text before seconds go into parsing it. */
static fp_status check_room(json_source source)
{
    fp_meter *meter = source.context->arena.meter;
    if (!meter || (size_t)(source.end - source.at) <= API_SMALL_BODY_BYTES)
        return FP_OK;
    size_t tree_bytes = 0;
    const char *piece;
    for (size_t bytes; (bytes = take_piece(&piece, &source, SIZE_MAX)) > 0;)
        tree_bytes += least_tree_bytes(piece, bytes, source.context);
    if (!meter->charge(meter, tree_bytes))
        return FP_NO_MEMORY;
    meter->refund(meter, tree_bytes);
    return FP_OK;
}

typedef struct parse_job {
    json_source source;
    json_t *tree;
    json_error_t error;
} parse_job;

static void load_with(parse_job *job, size_t flags)
{
    json_source source = job->source;
    job->tree = json_load_callback(feed_jansson, &source,
                                   JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | flags, &job->error);
}

static fp_status load_tree(void *argument)
{
    parse_job *job = argument;
    FP_TRY(check_room(job->source));
    load_with(job, 0);
    /* An integer past 64 bits is sound JSON. As a real it reaches its field, which can judge it. */
    if (!job->tree && json_error_code(&job->error) == json_error_numeric_overflow)
        load_with(job, JSON_DECODE_INT_AS_REAL);
    return fp_check_stop(job->source.context);
}

static json_source source_of(const char *body, size_t body_bytes, const fp_context *context)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const size_t mark_bytes = strlen(byte_order_mark);
    const bool marked = body_bytes >= mark_bytes && memcmp(body, byte_order_mark, mark_bytes) == 0;
    return (json_source){marked ? body + mark_bytes : body, body + body_bytes, NULL, context};
}

fp_status api_parse(json_t **tree, api_text_position *position, const char *body, size_t body_bytes,
                    fp_context *context)
{
    parse_job job = {.source = source_of(body, body_bytes, context)};
    FP_TRY(api_build_json(load_tree, &job));
    *tree = job.tree;
    if (*tree)
        return FP_OK;
    *position = (api_text_position){job.error.line > 0 ? job.error.line : 1,
                                    job.error.column > 0 ? job.error.column : 1};
    return api_explain_bad_json(&job.error, *position, job.source.at,
                                (size_t)(job.source.end - job.source.at), context);
}

static void find_stand_ins(api_number_list *lists, const json_t *tree)
{
    for (api_number_list *list = lists; list; list = list->next) {
        list->stand_in = tree;
        for (size_t i = 0; i < API_MOST_LIST_DEPTH && list->keys[i]; i++)
            list->stand_in = json_object_get(list->stand_in, list->keys[i]);
    }
}

fp_status api_parse_body(json_t **tree, api_text_position *position, const char *body,
                         size_t body_bytes, const api_schema *schema, fp_context *context)
{
    const fp_arena before = context->arena;
    parse_job job = {.source = source_of(body, body_bytes, context)};
    api_number_list *lists = api_find_number_lists(
        job.source.at, (size_t)(job.source.end - job.source.at), schema, context);
    FP_TRY(fp_check_stop(context));
    if (!lists)
        return api_parse(tree, position, body, body_bytes, context);

    job.source.lists = lists;
    FP_TRY(api_build_json(load_tree, &job));
    if (!job.tree) {
        /* The error's line and column must be those of the body as it was sent. */
        fp_arena_rewind(&context->arena, &before);
        api_json_heap_clear(api_current_json_heap());
        return api_parse(tree, position, body, body_bytes, context);
    }
    find_stand_ins(lists, job.tree);
    api_current_json_heap()->number_lists = lists;
    *tree = job.tree;
    return FP_OK;
}

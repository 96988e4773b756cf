#include "parse.h"

#include <string.h>

enum {
    FIRST_CHUNK_BYTES = 64 << 10,
    LARGEST_CHUNK_BYTES = 16 << 20,
};

/* jansson's allocator takes no argument to find its heap by. */
static _Thread_local api_json_heap *current_heap;

static void *take_from_arena(api_json_heap *heap, size_t bytes)
{
    void *block = fp_arena_bytes(&heap->arena, bytes);
    if (!block)
        longjmp(heap->exhausted, 1);
    return block;
}

/* Packs closer than the arena does: a number takes 24 bytes, and bodies hold millions. */
static void *allocate(size_t bytes)
{
    api_json_heap *heap = current_heap;
    if (bytes > FIRST_CHUNK_BYTES / 16 || heap->arena.unpooled)
        return take_from_arena(heap, bytes);
    bytes = (bytes + 7) & ~(size_t)7;
    if (bytes > heap->room_bytes) {
        heap->next = take_from_arena(heap, heap->chunk_bytes);
        heap->room_bytes = heap->chunk_bytes;
        heap->chunk_bytes *= heap->chunk_bytes < LARGEST_CHUNK_BYTES ? 2 : 1;
    }
    heap->next += bytes;
    heap->room_bytes -= bytes;
    return heap->next - bytes;
}

static void leave_to_heap(void *block)
{
    (void)block;
}

void api_json_start(void)
{
    json_set_alloc_funcs(allocate, leave_to_heap);
    json_object_seed(0);
}

void api_json_heap_open(api_json_heap *heap, fp_arena empty)
{
    heap->arena = empty;
    heap->next = heap->first;
    heap->room_bytes = sizeof heap->first;
    heap->chunk_bytes = FIRST_CHUNK_BYTES;
    current_heap = heap;
}

void api_json_heap_close(api_json_heap *heap)
{
    fp_arena_release(&heap->arena);
    current_heap = NULL;
}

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

static bool starts_with(const char *body, size_t body_bytes, const char *start)
{
    return body_bytes >= strlen(start) && memcmp(body, start, strlen(start)) == 0;
}

static bool is_blank(const char *body, size_t body_bytes)
{
    while (body_bytes > 0 && strchr(" \t\r\n", body[body_bytes - 1]))
        body_bytes--;
    return body_bytes == 0;
}

/* Mistakes about the whole body, which the parser's own words would not explain. */
static const char *diagnose_body(const char *body, size_t body_bytes)
{
    if (is_blank(body, body_bytes))
        return "the body is empty: send a JSON object, or {} for the defaults";
    if (starts_with(body, body_bytes, "\xff\xfe") || starts_with(body, body_bytes, "\xfe\xff") ||
        (body_bytes >= 2 && (body[0] == '\0' || body[1] == '\0')))
        return "the body is UTF-16, as Windows PowerShell saves files: save it as UTF-8";
    if (starts_with(body, body_bytes, "\x1f\x8b"))
        return "the body is compressed with gzip: send plain JSON";
    if (body[0] == '@')
        return "the body starts with @, so curl did not read the file: use --data-binary @FILE";
    if (body[0] == '\'')
        return "the body starts with a single quote, which cmd.exe passes on: put the JSON in a "
               "file, and use --data-binary @FILE";
    if (body[0] == '`')
        return "the body starts with a Markdown fence: send only the JSON inside it";
    if (body[0] == '<')
        return "the body is XML or HTML, not JSON. A topology goes as text in "
               "{\"topology\": {\"xml\": ...}}";
    return NULL;
}

static const char *advise(const json_error_t *error)
{
    switch (json_error_code(error)) {
    case json_error_duplicate_key:
        return ": give each field once";
    case json_error_invalid_utf8:
        return ": save the body as UTF-8";
    case json_error_premature_end_of_input:
        return ": the body is cut short";
    case json_error_end_of_input_expected:
        return ": send one JSON object, with nothing after it";
    default:
        break;
    }
    if (strstr(error->text, "near '''") || strstr(error->text, "near '\xe2\x80"))
        return ": JSON takes only straight double quotes";
    if (strstr(error->text, "near '/'") || strstr(error->text, "near '#'"))
        return ": JSON has no comments";
    if (strstr(error->text, "near '}'") || strstr(error->text, "near ']'"))
        return ": look for a missing value, or a comma after the last entry";
    if (strstr(error->text, "near 'NaN'") || strstr(error->text, "near 'Infinity'"))
        return ": numbers must be finite";
    return "";
}

fp_status api_parse(json_t **tree, api_text_position *position, const char *body, size_t body_bytes,
                    fp_context *context)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (starts_with(body, body_bytes, byte_order_mark)) {
        body += strlen(byte_order_mark);
        body_bytes -= strlen(byte_order_mark);
    }
    const size_t flags = JSON_REJECT_DUPLICATES | JSON_DECODE_ANY;
    json_error_t error;
    *tree = json_loadb(body, body_bytes, flags, &error);
    /* An integer past 64 bits is sound JSON. As a real it reaches its field, which can judge it. */
    if (!*tree && json_error_code(&error) == json_error_numeric_overflow)
        *tree = json_loadb(body, body_bytes, flags | JSON_DECODE_INT_AS_REAL, &error);
    if (*tree)
        return FP_OK;

    *position =
        (api_text_position){error.line > 0 ? error.line : 1, error.column > 0 ? error.column : 1};
    const char *diagnosis = diagnose_body(body, body_bytes);
    const char *cause = json_error_code(&error) == json_error_null_character
                            ? "text may not hold \\u0000"
                            : error.text;
    return fp_fail(context, FP_INVALID, FP_HERE, "line %d, column %d: %s%s", position->line,
                   position->column, diagnosis ? diagnosis : cause,
                   diagnosis ? "" : advise(&error));
}

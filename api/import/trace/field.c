/* A request gives a trace as a string or as a list. A large one of either comes here unparsed. */
#include "import/trace.h"
#include "read/json_heap.h"

#include <string.h>

enum {
    UNESCAPED_PIECE_BYTES = 1 << 16
};

typedef struct unescaper {
    api_span quoted; /* between the quotes */
    char *out;       /* where the next bytes go */
    fp_context *context;
} unescaper;

/* A comma is never part of an escape or of another character, so a piece may end at any. */
static fp_status unescape(void *job)
{
    unescaper *state = job;
    for (api_span rest = state->quoted; rest.at < rest.end;) {
        FP_TRY(fp_check_stop(state->context));
        const char *comma = api_span_bytes(rest) > UNESCAPED_PIECE_BYTES
                                ? memchr(rest.at + UNESCAPED_PIECE_BYTES, ',',
                                         api_span_bytes(rest) - UNESCAPED_PIECE_BYTES)
                                : NULL;
        const size_t bytes = (size_t)((comma ? comma : rest.end) - rest.at);
        api_json_heap_empty();
        char *piece = api_json_heap_bytes(bytes + 2);
        piece[0] = piece[bytes + 1] = '"';
        memcpy(piece + 1, rest.at, bytes);
        json_error_t error;
        const json_t *text = json_loadb(piece, bytes + 2, JSON_DECODE_ANY, &error);
        if (!text)
            return fp_fail(state->context, FP_INVALID, FP_HERE,
                           "is no JSON string (%s): let a tool write it, as with jq --rawfile",
                           error.text);
        memcpy(state->out, json_string_value(text), json_string_length(text));
        state->out += json_string_length(text);
        rest.at += bytes;
    }
    return FP_OK;
}

static fp_status read_quoted(fp_trace *trace, api_span value, fp_context *context)
{
    /* The plain text has an arena of its own, so that it is gone before the fit needs memory. */
    fp_arena arena = {.meter = context->arena.meter, .unpooled = context->arena.unpooled};
    char *text = fp_arena_bytes(&arena, api_span_bytes(value));
    unescaper state = {{value.at + 1, value.end - 1}, text, context};
    fp_status status = text ? api_build_json_apart(unescape, &state) : FP_NO_MEMORY;
    if (status == FP_OK)
        status = api_read_trace_text(trace, (api_span){text, state.out}, context);
    fp_arena_release(&arena);
    return status;
}

fp_status api_decode_trace(void *member, json_t *value, const api_field *field, fp_context *context)
{
    static const api_field list =
        API_LIST("", fp_trace, phases, phase_count, fp_trace_phase, api_decode_trace_phase);
    (void)field;
    fp_trace *trace;
    FP_TRY(FP_ALLOC(context, trace, 1));
    *(const fp_trace **)member = trace;
    api_span unparsed;
    if (api_find_unparsed(&unparsed, value))
        return *unparsed.at == '[' ? api_read_trace_list(trace, unparsed, context)
                                   : read_quoted(trace, unparsed, context);
    const char *text = json_string_value(value);
    if (text)
        return api_read_trace_text(trace, (api_span){text, text + json_string_length(value)},
                                   context);
    if (!json_is_array(value))
        return api_wrong_type(context, value,
                              "a trace: JSON Lines as text, or a list of its records");
    return api_decode_list(&trace->phases, value, &list, context);
}

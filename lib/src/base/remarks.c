/* A context's two lists: its warnings and its notes. */
#include "formatted.h"
#include "lasting.h"
#include "pointer.h"

FP_PRINTF(5, 0)
static fp_status add_remark(fp_warning **list, fp_context *context, fp_path at, const char *code,
                            const char *format, va_list arguments)
{
    const size_t bytes = fp_formatted_bytes(format, arguments);
    /* The context's lists outlive any rewind of the arena, so their entries must too. */
    fp_warning *remark = fp_arena_lasting_bytes(&context->arena, sizeof *remark + bytes);
    if (!remark)
        return FP_NO_MEMORY;
    char *message = (char *)(remark + 1);
    vsnprintf(message, bytes, format, arguments);
    *remark = (fp_warning){.code = code, .message = message, .serial = context->remarks_made++};
    fp_nest_pointer(remark->pointer, at.text);
    while (*list)
        list = &(*list)->next;
    *list = remark;
    return FP_OK;
}

fp_status fp_warn_at(fp_context *context, fp_path at, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const fp_status status = add_remark(&context->warnings, context, at, code, format, arguments);
    va_end(arguments);
    return status;
}

fp_status fp_warn(fp_context *context, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const fp_status status =
        add_remark(&context->warnings, context, FP_HERE, code, format, arguments);
    va_end(arguments);
    return status;
}

fp_status fp_note(fp_context *context, fp_path at, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const fp_status status = add_remark(&context->notes, context, at, code, format, arguments);
    va_end(arguments);
    return status;
}

bool fp_has_warned(const fp_context *context, const char *code)
{
    for (const fp_warning *warning = context->warnings; warning; warning = warning->next) {
        if (strcmp(warning->code, code) == 0)
            return true;
    }
    return false;
}

/* The link that leads to the list's first remark after the mark. */
static fp_warning **after_mark(fp_warning **list, size_t mark)
{
    while (*list && (*list)->serial < mark)
        list = &(*list)->next;
    return list;
}

void fp_drop_remarks(fp_context *context, size_t mark)
{
    *after_mark(&context->warnings, mark) = NULL;
    *after_mark(&context->notes, mark) = NULL;
}

static void move_remarks(fp_context *context, size_t mark, const char *from, const char *to,
                         bool keeps_members)
{
    fp_warning *firsts[] = {*after_mark(&context->warnings, mark),
                            *after_mark(&context->notes, mark)};
    for (size_t i = 0; i < FP_COUNT_OF(firsts); i++) {
        for (fp_warning *remark = firsts[i]; remark; remark = remark->next) {
            if (from[0] && !fp_unnest_pointer(remark->pointer, from))
                continue;
            if (!keeps_members)
                remark->pointer[0] = '\0';
            fp_nest_pointer(remark->pointer, to);
        }
    }
}

void fp_move_remarks(fp_context *context, size_t mark, const char *from, fp_path to)
{
    move_remarks(context, mark, from, to.text, true);
}

void fp_point_remarks(fp_context *context, size_t mark, const char *from, fp_path to)
{
    move_remarks(context, mark, from, to.text, false);
}

void fp_nest_remarks(fp_context *context, size_t mark, fp_path parent)
{
    fp_move_remarks(context, mark, "", parent);
}

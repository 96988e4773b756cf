#include <fedplan/context.h>

#include "formatted.h"
#include "pointer.h"

#include <stdio.h>

void fp_context_release(fp_context *context)
{
    fp_arena_release(&context->arena);
    context->warnings = context->notes = NULL;
    context->steps = 0;
}

fp_path fp_at(const char *format, ...)
{
    fp_path path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

fp_path fp_at_key(const char *key)
{
    fp_path path = FP_HERE;
    for (size_t length = 0; *key && length + 2 < sizeof path.text; key++) {
        if (*key == '~' || *key == '/') {
            path.text[length++] = '~';
            path.text[length++] = *key == '~' ? '0' : '1';
        } else {
            path.text[length++] = *key;
        }
    }
    return path;
}

void fp_set_error(fp_context *context, fp_path at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->error.message, sizeof context->error.message, format, arguments);
    va_end(arguments);
    context->error.pointer[0] = '\0';
    fp_nest_error(context, at);
}

void fp_nest_error(fp_context *context, fp_path parent)
{
    fp_nest_pointer(context->error.pointer, parent.text);
}

bool fp_unnest_error(fp_context *context, const char *parent)
{
    return fp_unnest_pointer(context->error.pointer, parent);
}

fp_status fp_format(const char **text, fp_context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t bytes = fp_formatted_bytes(format, arguments);
    char *line = fp_arena_bytes(&context->arena, bytes);
    if (line) {
        vsnprintf(line, bytes, format, arguments);
        *text = line;
    }
    va_end(arguments);
    return line ? FP_OK : FP_NO_MEMORY;
}

fp_status fp_spend(fp_context *context, int64_t steps)
{
    if (__builtin_add_overflow(context->steps, steps, &context->steps))
        context->steps = INT64_MAX;
    if (context->step_limit > 0 && context->steps > context->step_limit)
        return FP_OUT_OF_STEPS;
    return fp_check_stop(context);
}

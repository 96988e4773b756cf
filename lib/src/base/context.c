#include <fedplan/context.h>

#include "lasting.h"

#include <stdio.h>
#include <string.h>

void fp_context_release(fp_context *context)
{
    fp_arena_release(&context->arena);
    context->warnings = NULL;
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
    const size_t parent_bytes = strlen(parent.text);
    if (parent_bytes == 0)
        return;
    char *pointer = context->error.pointer;
    const size_t kept_bytes = strnlen(pointer, sizeof context->error.pointer - parent_bytes - 2);
    memmove(pointer + 1 + parent_bytes, pointer, kept_bytes);
    pointer[0] = '/';
    memcpy(pointer + 1, parent.text, parent_bytes);
    pointer[1 + parent_bytes + kept_bytes] = '\0';
}

bool fp_unnest_error(fp_context *context, const char *parent)
{
    char *pointer = context->error.pointer;
    const size_t parent_bytes = strlen(parent);
    if (pointer[0] != '/' || strncmp(pointer + 1, parent, parent_bytes) != 0)
        return false;
    const char *rest = pointer + 1 + parent_bytes;
    if (*rest != '/' && *rest != '\0')
        return false;
    memmove(pointer, rest, strlen(rest) + 1);
    return true;
}

FP_PRINTF(1, 0)
static size_t formatted_bytes(const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    const size_t bytes = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
    va_end(measured);
    return bytes;
}

fp_status fp_format(const char **text, fp_context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t bytes = formatted_bytes(format, arguments);
    char *line = fp_arena_bytes(&context->arena, bytes);
    if (line) {
        vsnprintf(line, bytes, format, arguments);
        *text = line;
    }
    va_end(arguments);
    return line ? FP_OK : FP_NO_MEMORY;
}

fp_status fp_warn(fp_context *context, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t bytes = formatted_bytes(format, arguments);
    /* The context's list outlives any rewind of the arena, so its entries must too. */
    fp_warning *warning = fp_arena_lasting_bytes(&context->arena, sizeof *warning + bytes);
    if (warning)
        vsnprintf((char *)(warning + 1), bytes, format, arguments);
    va_end(arguments);
    if (!warning)
        return FP_NO_MEMORY;
    *warning = (fp_warning){.code = code, .message = (const char *)(warning + 1)};

    fp_warning **end = &context->warnings;
    while (*end)
        end = &(*end)->next;
    *end = warning;
    return FP_OK;
}

bool fp_has_warned(const fp_context *context, const char *code)
{
    for (const fp_warning *warning = context->warnings; warning; warning = warning->next) {
        if (strcmp(warning->code, code) == 0)
            return true;
    }
    return false;
}

fp_status fp_spend(fp_context *context, int64_t steps)
{
    if (__builtin_add_overflow(context->steps, steps, &context->steps))
        context->steps = INT64_MAX;
    if (context->step_limit > 0 && context->steps > context->step_limit)
        return FP_OUT_OF_STEPS;
    return fp_check_stop(context);
}

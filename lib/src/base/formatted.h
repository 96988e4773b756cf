/* The size of a printf's result. */
#ifndef FEDPLAN_FORMATTED_H
#define FEDPLAN_FORMATTED_H

#include <fedplan/context.h>

#include <stdio.h>

/* With the closing NUL. `arguments` can still be used afterwards. */
FP_PRINTF(1, 0)
static inline size_t fp_formatted_bytes(const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    const size_t bytes = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
    va_end(measured);
    return bytes;
}

#endif

/* For a planner that has several reasons for one warning, and gives only the first. */
#ifndef FEDPLAN_WARNED_H
#define FEDPLAN_WARNED_H

#include <fedplan/context.h>

#include <string.h>

static inline bool fp_has_warned(const fp_context *context, const char *code)
{
    for (const fp_warning *warning = context->warnings; warning; warning = warning->next) {
        if (strcmp(warning->code, code) == 0)
            return true;
    }
    return false;
}

#endif

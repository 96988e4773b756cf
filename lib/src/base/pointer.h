/* The two edits of a JSON Pointer, which errors and remarks share. */
#ifndef FEDPLAN_POINTER_H
#define FEDPLAN_POINTER_H

#include <fedplan/context.h>

#include <string.h>

enum {
    FP_POINTER_BYTES = sizeof((fp_error *)0)->pointer
};
_Static_assert(FP_POINTER_BYTES == sizeof((fp_warning *)0)->pointer, "both have the same room");

/* Puts the text of an fp_path in front. What does not fit is cut off the end. */
static inline void fp_nest_pointer(char pointer[FP_POINTER_BYTES], const char *parent)
{
    const size_t parent_bytes = strlen(parent);
    if (parent_bytes == 0)
        return;
    const size_t kept_bytes = strnlen(pointer, FP_POINTER_BYTES - parent_bytes - 2);
    memmove(pointer + 1 + parent_bytes, pointer, kept_bytes);
    pointer[0] = '/';
    memcpy(pointer + 1, parent, parent_bytes);
    pointer[1 + parent_bytes + kept_bytes] = '\0';
}

/* Takes `parent` off the front. False if it is not there. */
static inline bool fp_unnest_pointer(char pointer[FP_POINTER_BYTES], const char *parent)
{
    const size_t parent_bytes = strlen(parent);
    if (pointer[0] != '/' || strncmp(pointer + 1, parent, parent_bytes) != 0)
        return false;
    const char *rest = pointer + 1 + parent_bytes;
    if (*rest != '/' && *rest != '\0')
        return false;
    memmove(pointer, rest, strlen(rest) + 1);
    return true;
}

#endif

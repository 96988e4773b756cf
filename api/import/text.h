/* What the readers of pasted text share. */
#ifndef API_IMPORT_TEXT_H
#define API_IMPORT_TEXT_H

#include <fedplan/context.h>

#include <string.h>

static inline bool api_starts_with(const char *text, const char *prefix)
{
    return text[0] == prefix[0] && strncmp(text, prefix, strlen(prefix)) == 0;
}

/*
 * The length of the space at `at`, or 0. A line break is none. A web page gives no-break spaces,
 * and a Windows editor a byte-order mark.
 */
static inline size_t api_space_bytes(const char *at)
{
    if (*at == ' ' || *at == '\t')
        return 1;
    if (api_starts_with(at, "\xc2\xa0"))
        return 2;
    return api_starts_with(at, "\xef\xbb\xbf") ? 3 : 0;
}

static inline const char *api_after_spaces(const char *at)
{
    while (api_space_bytes(at))
        at += api_space_bytes(at);
    return at;
}

/* The number, from 1, of the line that `at` stands on. Lines end in LF, CRLF or CR. */
size_t api_line_at(const char *text, const char *at);

/* Cuts the line at *rest off in place, and moves on. *rest becomes NULL after the last. */
char *api_next_line(char **rest);

/*
 * Copies a tool's output without what a terminal session adds to it: colour codes, and the lines
 * of warning that a driver or the tool wrote to its error stream. Each line keeps its number.
 */
fp_status api_clean_listing(char **clean, const char *text, fp_context *context);

#endif

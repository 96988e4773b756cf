#include "text.h"

#include <strings.h>

size_t api_line_at(const char *text, const char *at)
{
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return line;
}

char *api_next_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    if (*end == '\0')
        *rest = NULL;
    else
        *rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    *end = '\0';
    return line;
}

/* Passes the code at `at`, if there is one: a colour, a window's title, or a character set. */
static const char *after_escape(const char *at)
{
    if (at[0] != '\033')
        return at;
    if (at[1] == '[') {
        at += 2 + strspn(at + 2, "0123456789;:?");
        return at + (*at >= '@' && *at <= '~');
    }
    if (at[1] == ']') {
        at += 2 + strcspn(at + 2, "\a\033\r\n");
        return at + (*at == '\a');
    }
    return at + (at[1] == '(' && at[2] == 'B' ? 3 : at[1] == '\\' ? 2 : 0);
}

/*
 * Such as "WARNING: infoROM is corrupted" and "scontrol: warning: ...". An error is kept for the
 * reader to refuse, since it may stand in the place of a GPU or a node.
 */
static bool is_stray_warning(const char *line)
{
    static const char word[] = "warning: ";
    const size_t tool_bytes = strspn(line, "abcdefghijklmnopqrstuvwxyz-");
    if (strncasecmp(line, word, strlen(word)) == 0)
        return true;
    return tool_bytes > 0 && api_starts_with(line + tool_bytes, ": ") &&
           strncasecmp(line + tool_bytes + 2, word, strlen(word)) == 0;
}

fp_status api_clean_listing(char **clean, const char *text, fp_context *context)
{
    FP_TRY(FP_ALLOC(context, *clean, strlen(text) + 1));
    char *end = *clean;
    while (*text) {
        FP_TRY(fp_check_stop(context));
        char *line = end;
        /* A code is taken out whole, since grep puts them in the middle of a word. */
        while (*text && *text != '\n' && *text != '\r') {
            if (after_escape(text) > text)
                text = after_escape(text);
            else
                *end++ = *text++;
        }
        *end = '\0';
        if (is_stray_warning(line))
            end = line;
        if (*text)
            *end++ = *text++;
    }
    *end = '\0';
    return FP_OK;
}

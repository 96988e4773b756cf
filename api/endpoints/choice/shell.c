#include "shell.h"

#include <string.h>

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:/+=-"

static bool has_only(const char *text, const char *letters)
{
    return text[strspn(text, letters)] == '\0';
}

static bool is_control(char letter)
{
    return (unsigned char)letter < ' ' || letter == '\x7f';
}

/* Whatever single quotes would leave hard to read, or shellcheck would query, goes in $'...'. */
void api_shell_word(api_buffer *out, const char *text)
{
    api_buffer_add_text(out, has_only(text, PLAIN " \",") ? "'" : "$'");
    for (; *text; text++) {
        if (*text == '\'' || *text == '\\' || is_control(*text) || (unsigned char)*text > 0x7f)
            api_buffer_print(out, "\\x%02x", (unsigned char)*text);
        else
            api_buffer_add(out, text, 1);
    }
    api_buffer_add_text(out, "'");
}

void api_shell_remark(api_buffer *out, const char *text)
{
    for (; *text; text++)
        api_buffer_add(out, is_control(*text) ? "?" : text, 1);
}

void api_sbatch_value(api_buffer *out, const char *text)
{
    const char *quote = has_only(text, PLAIN) ? "" : "\"";
    api_buffer_add_text(out, quote);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            api_buffer_add_text(out, "\\");
        api_buffer_add(out, is_control(*text) ? "?" : text, 1);
    }
    api_buffer_add_text(out, quote);
}

void api_shell_code(api_buffer *out, const char *text)
{
    for (; *text; text++) {
        if (*text != '\r' || (text[1] != '\n' && text[1] != '\0'))
            api_buffer_add(out, text, 1);
    }
    api_buffer_add_text(out, "\n");
}

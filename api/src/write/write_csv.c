#include <api/write.h>

#include <math.h>
#include <string.h>

void api_csv_columns(api_buffer *out, const char *columns)
{
    api_buffer_add_text(out, columns);
    api_buffer_add(out, ",", 1);
}

/* A number and its comma are the same bytes as in a JSON list. */
void api_csv_count(api_buffer *out, int64_t value)
{
    api_write_count(out, NULL, value);
}

void api_csv_real(api_buffer *out, double value)
{
    if (isfinite(value))
        api_write_real(out, NULL, value);
    else
        api_csv_text(out, NULL);
}

static bool is_negative_number(const char *text)
{
    static const char digits[] = "0123456789";
    if (*text++ != '-' || strspn(text, digits) == 0)
        return false;
    text += strspn(text, digits);
    if (*text == '.')
        text += 1 + strspn(text + 1, digits);
    return *text == '\0';
}

static bool spreadsheet_would_run(const char *text)
{
    const char first = text[strspn(text, " \n")];
    return first != '\0' && strchr("=+-@\t\r", first) && !is_negative_number(text);
}

void api_csv_text(api_buffer *out, const char *text)
{
    if (!text)
        text = "";
    char *at = api_buffer_room(out, 2 * strlen(text) + sizeof "\"'\",");
    if (!at)
        return;
    /* Some spreadsheets also split at a semicolon or a tab. */
    const bool quoted = strpbrk(text, ",\"\r\n;\t") != NULL;
    if (quoted)
        *at++ = '"';
    if (spreadsheet_would_run(text))
        *at++ = '\'';
    for (; *text; text++) {
        if (*text == '"')
            *at++ = '"';
        *at++ = *text;
    }
    if (quoted)
        *at++ = '"';
    *at++ = ',';
    api_buffer_keep(out, at);
}

void api_csv_end_row(api_buffer *out)
{
    if (out->used_bytes > 0)
        out->bytes[out->used_bytes - 1] = '\n';
}

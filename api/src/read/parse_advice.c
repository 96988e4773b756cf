#include "parse_advice.h"

#include <string.h>

static bool starts_with(const char *body, size_t body_bytes, const char *start)
{
    return body_bytes >= strlen(start) && memcmp(body, start, strlen(start)) == 0;
}

static bool is_blank(const char *body, size_t body_bytes)
{
    while (body_bytes > 0 && strchr(" \t\r\n", body[body_bytes - 1]))
        body_bytes--;
    return body_bytes == 0;
}

/* Mistakes about the whole body, which the parser's own words would not explain. */
static const char *diagnose_body(const char *body, size_t body_bytes)
{
    if (is_blank(body, body_bytes))
        return "the body is empty: send a JSON object, or {} for the defaults";
    if (starts_with(body, body_bytes, "\xff\xfe") || starts_with(body, body_bytes, "\xfe\xff") ||
        (body_bytes >= 2 && (body[0] == '\0' || body[1] == '\0')))
        return "the body is UTF-16, as Windows PowerShell saves files: save it as UTF-8";
    if (starts_with(body, body_bytes, "\x1f\x8b"))
        return "the body is compressed with gzip: send plain JSON";
    if (body[0] == '@')
        return "the body starts with @, so curl did not read the file: use --data-binary @FILE";
    if (body[0] == '\'')
        return "the body starts with a single quote, which cmd.exe passes on: put the JSON in a "
               "file, and use --data-binary @FILE";
    if (body[0] == '`')
        return "the body starts with a Markdown fence: send only the JSON inside it";
    if (body[0] == '<')
        return "the body is XML or HTML, not JSON. A topology goes as text in "
               "{\"topology\": {\"xml\": ...}}";
    return NULL;
}

static const char *advise(const json_error_t *error)
{
    switch (json_error_code(error)) {
    case json_error_duplicate_key:
        return ": give each field once";
    case json_error_invalid_utf8:
        return ": save the body as UTF-8";
    case json_error_premature_end_of_input:
        return ": the body is cut short";
    case json_error_end_of_input_expected:
        return ": send one JSON object, with nothing after it";
    default:
        break;
    }
    if (strstr(error->text, "near '''") || strstr(error->text, "near '\xe2\x80"))
        return ": JSON takes only straight double quotes";
    if (strstr(error->text, "near '/'") || strstr(error->text, "near '#'"))
        return ": JSON has no comments";
    if (strstr(error->text, "near '}'") || strstr(error->text, "near ']'"))
        return ": look for a missing value, or a comma after the last entry";
    if (strstr(error->text, "near 'NaN'") || strstr(error->text, "near 'Infinity'"))
        return ": numbers must be finite";
    return "";
}

fp_status api_explain_bad_json(const json_error_t *error, api_text_position position,
                               const char *body, size_t body_bytes, fp_context *context)
{
    const char *cause = diagnose_body(body, body_bytes);
    const char *advice = cause ? "" : advise(error);
    if (!cause)
        cause = json_error_code(error) == json_error_null_character ? "text may not hold \\u0000"
                                                                    : error->text;
    return fp_fail(context, FP_INVALID, FP_HERE, "line %d, column %d: %s%s", position.line,
                   position.column, cause, advice);
}

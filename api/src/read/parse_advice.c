#include "parse_advice.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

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

/* As curl sends `-d request.json`: one line that ends with a file's usual extension. */
static bool is_file_name(const char *body, size_t body_bytes)
{
    static const char *const extensions[] = {".json", ".jsonl", ".txt", ".yaml", ".yml"};
    if (strchr("{[\"", body[0]) || memchr(body, '\n', body_bytes))
        return false;
    for (size_t i = 0; i < FP_COUNT_OF(extensions); i++) {
        const size_t bytes = strlen(extensions[i]);
        if (body_bytes > bytes && strncasecmp(body + body_bytes - bytes, extensions[i], bytes) == 0)
            return true;
    }
    return starts_with(body, body_bytes, "./") || starts_with(body, body_bytes, "~/") ||
           (body_bytes > 1 && body[0] == '/' && isalpha((unsigned char)body[1]));
}

/* Either name=value&name=value, or the multipart body of `curl -F`. */
static bool is_form(const char *body, size_t body_bytes)
{
    size_t name_bytes = 0;
    while (name_bytes < body_bytes &&
           (isalnum((unsigned char)body[name_bytes]) || strchr("_-.%[]", body[name_bytes])))
        name_bytes++;
    if (name_bytes > 0 && name_bytes < body_bytes && body[name_bytes] == '=')
        return true;
    static const char part_header[] = "Content-Disposition: form-data";
    return starts_with(body, body_bytes, "--") &&
           memmem(body, MIN(body_bytes, 256), part_header, strlen(part_header));
}

/* Python's str() of a dict, which has single quotes wherever JSON has double ones. */
static bool is_python_dict(const char *body, size_t body_bytes)
{
    return starts_with(body, body_bytes, "{'") || starts_with(body, body_bytes, "[{'");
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
    if (is_form(body, body_bytes))
        return "the body is a form, not JSON: send {\"name\": value} with curl's -d, or in Python "
               "with json= in place of data=";
    if (is_file_name(body, body_bytes) || (body_bytes == 1 && body[0] == '-'))
        return "the body is a file's name, not its content: put @ before the name, as in "
               "--data-binary @FILE";
    if (is_python_dict(body, body_bytes))
        return "JSON takes only straight double quotes. If this is a Python dict, send "
               "json.dumps() of it, which also turns True, False and None into true, false and "
               "null";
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
    if (strstr(error->text, "near 'True'") || strstr(error->text, "near 'False'") ||
        strstr(error->text, "near 'None'"))
        return ": Python's True, False and None are true, false and null in JSON, as json.dumps() "
               "writes them";
    if (strstr(error->text, "near 'NaN'") || strstr(error->text, "near 'Infinity'") ||
        strstr(error->text, "near 'nan'") || strstr(error->text, "near 'inf'"))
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

#include "stray_body.h"

#include <fedplan/decimal.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

typedef struct url_text {
    char text[200];
} url_text;

static bool is_empty(const api_request *request, const json_t *tree)
{
    if (tree)
        return json_is_null(tree) || (json_is_object(tree) && json_object_size(tree) == 0) ||
               (json_is_array(tree) && json_array_size(tree) == 0) ||
               (json_is_string(tree) && json_string_length(tree) == 0);
    size_t blank_bytes = 0;
    while (blank_bytes < request->body_bytes && isspace((unsigned char)request->body[blank_bytes]))
        blank_bytes++;
    return blank_bytes == request->body_bytes;
}

/* The value as a query would hold it. A part of a name would be another name, so none is cut. */
static url_text escape_for_url(const json_t *value)
{
    const url_text placeholder = {"VALUE"};
    url_text escaped = {""};
    if (json_is_number(value)) {
        snprintf(escaped.text, sizeof escaped.text, "%s",
                 fp_show_real(json_number_value(value)).text);
        return escaped;
    }
    if (json_is_boolean(value))
        return json_is_true(value) ? (url_text){"true"} : (url_text){"false"};
    const char *plain = json_string_value(value);
    if (!plain || !*plain || strlen(plain) * strlen("%00") >= sizeof escaped.text)
        return placeholder;
    for (char *end = escaped.text; *plain; plain++) {
        const unsigned char byte = (unsigned char)*plain;
        if (isalnum(byte) || strchr("-._~", byte))
            *end++ = *plain;
        else
            end += snprintf(end, sizeof "%00", "%%%02X", byte);
    }
    return escaped;
}

/* The first field of the schema that the body holds, or NULL. */
static const char *first_field_in(const json_t *tree, const api_schema *schema)
{
    for (size_t i = 0; schema && i < schema->field_count; i++) {
        if (json_object_get(tree, schema->fields[i].name))
            return schema->fields[i].name;
    }
    return NULL;
}

fp_status api_check_stray_body(const api_route *route, const api_request *request, json_t *tree,
                               fp_context *context)
{
    if (is_empty(request, tree))
        return FP_OK;
    const api_schema *query = route->endpoint->query;
    const char *name = first_field_in(tree, query);
    if (name)
        return fp_fail(context, FP_INVALID, fp_at_key(name),
                       "belongs in the query, since this route takes no body: send %s %s?%s=%s",
                       route->method, route->path, name,
                       escape_for_url(json_object_get(tree, name)).text);

    const api_route *post = api_find_route("POST", request->target);
    name = post ? first_field_in(tree, post->endpoint->body) : NULL;
    if (name)
        return fp_fail(context, FP_INVALID, fp_at_key(name),
                       "belongs in the body of POST %s, since %s takes no body", route->path,
                       route->method);

    name = json_object_iter_key(json_object_iter(tree));
    const fp_path at = name ? fp_at_key(name) : FP_HERE;
    if (!query)
        return fp_fail(context, FP_INVALID, at, "%s %s takes no body: leave it out", route->method,
                       route->path);
    return fp_fail(
        context, FP_INVALID, at,
        "%s %s takes no body: leave it out, and put values in the query, as in %s?%s=VALUE",
        route->method, route->path, route->path, query->fields[0].name);
}

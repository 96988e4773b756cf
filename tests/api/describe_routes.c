/* Prints the route and field tables as JSON, for comparison with openapi.yaml. */
#include "endpoint.h"

#include <stdio.h>

static void describe_schema(api_buffer *out, const char *key, const api_schema *schema)
{
    if (!schema)
        return;
    api_open_object(out, key);
    api_write_text(out, "component", schema->name);
    api_write_flag(out, "open", schema->open);
    api_open_list(out, "fields");
    for (size_t i = 0; i < schema->field_count; i++) {
        const api_field *field = &schema->fields[i];
        api_open_object(out, NULL);
        api_write_text(out, "name", field->name);
        api_write_text(out, "alias", field->alias);
        api_write_flag(out, "required", field->required && !field->only_for);
        describe_schema(out, "inner", field->schema);
        if (field->choices) {
            api_open_list(out, "choices");
            for (const api_choice *choice = field->choices; choice->name; choice++)
                api_write_text(out, NULL, choice->name);
            api_close_list(out);
        }
        api_close_object(out);
    }
    api_close_list(out);
    api_close_object(out);
}

int main(void)
{
    api_buffer out = {0};
    api_open_object(&out, NULL);
    api_open_list(&out, "routes");
    for (const api_route *route = api_routes; route < api_routes + api_route_count; route++) {
        api_open_object(&out, NULL);
        api_write_text(&out, "method", route->method);
        api_write_text(&out, "path", route->path);
        api_write_flag(&out, "public",
                       route->access == API_ACCESS_PROBE || route->access == API_ACCESS_PAGE);
        describe_schema(&out, "body", route->endpoint->body);
        describe_schema(&out, "query", route->endpoint->query);
        api_close_object(&out);
    }
    api_close_list(&out);
    api_close_document(&out);
    const bool printed = !out.failed && fwrite(out.bytes, out.used_bytes, 1, stdout) == 1;
    api_buffer_release(&out);
    return !printed;
}

#include "duration.h"

#include <fedplan/duration.h>

fp_status api_decode_duration(void *member, json_t *value, const api_field *field,
                              fp_context *context)
{
    if (json_is_string(value))
        return fp_parse_duration(member, json_string_value(value), context);
    if (!json_is_number(value))
        return api_wrong_type(context, value, "a number, or text such as \"30s\"");
    return api_decode_real(member, value, field, context);
}

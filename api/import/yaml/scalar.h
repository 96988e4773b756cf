/* What a value that has no quotes stands for. */
#ifndef API_YAML_SCALAR_H
#define API_YAML_SCALAR_H

#include <jansson.h>

/* Null, a flag, a number, or else the text. Call it under api_build_json. */
json_t *api_yaml_plain_value(const char *text);

#endif

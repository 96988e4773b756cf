/* Where each value stood in the text, since a jansson tree has no room for that. */
#ifndef API_YAML_PLACE_H
#define API_YAML_PLACE_H

#include <jansson.h>

typedef struct api_yaml_place {
    const struct api_yaml_place *earlier;
    const json_t *parent;
    const json_t *value;
    const char *key; /* NULL in a list */
    size_t index;    /* in a list */
    size_t line;
} api_yaml_place;

#endif

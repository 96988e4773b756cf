/*
 * YAML text as jansson trees, read as kubectl reads it: several documents, anchors, merge keys, and
 * YAML 1.1's plain values, in which `yes` is true and `0777` is octal.
 */
#ifndef API_IMPORT_YAML_H
#define API_IMPORT_YAML_H

#include <fedplan/context.h>

#include <jansson.h>

enum {
    API_YAML_MAX_BYTES = 8 << 20,
    API_YAML_MAX_DEPTH = 100,
    API_YAML_MAX_ALIASED_BYTES = 4 << 20, /* what all aliases would add if they were written out */
    API_YAML_MAX_BLANK_BYTES = 8192,      /* of white space in a row */
};

typedef struct api_yaml {
    /* A list, without the empty documents. Aliases share their anchor's tree, so change none. */
    json_t *documents;
    const struct api_yaml_place *places;
} api_yaml;

/* An error's pointer is empty, and its message starts with the line. */
fp_status api_read_yaml(api_yaml *yaml, const char *text, fp_context *context);

/*
 * Passes on the status of decoding `root`, which is any list or map of the documents. An error's
 * pointer cannot lead into text, so it moves to the message: "line 7: spec.replicas must be ...".
 * With a zeroed api_yaml, for a request that gave JSON, the error stays as it is.
 */
fp_status api_place_yaml_error(fp_status status, const api_yaml *yaml, const json_t *root,
                               fp_context *context);

/* The line, from 1, of `pointer` below `root`, or of its nearest parent. It scans all values. */
size_t api_yaml_line(const api_yaml *yaml, const json_t *root, const char *pointer);

#endif

/* From the bytes of a body to a jansson tree. */
#ifndef API_PARSE_H
#define API_PARSE_H

#include "decode.h"
#include "parse_advice.h"

/* FP_INVALID for broken JSON, whose place is then in *position. */
fp_status api_parse(json_t **tree, api_text_position *position, const char *body, size_t body_bytes,
                    fp_context *context);

/*
 * The same for a request's body, which must be the first tree on its heap and be decoded by
 * `schema` alone. Its lists of numbers skip the tree: see number_lists.h.
 */
fp_status api_parse_body(json_t **tree, api_text_position *position, const char *body,
                         size_t body_bytes, const api_schema *schema, fp_context *context);

#endif

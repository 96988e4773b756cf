/* Says what is wrong with a body that is not JSON, in terms of how people come to send one. */
#ifndef API_PARSE_ADVICE_H
#define API_PARSE_ADVICE_H

#include <fedplan/context.h>

#include <jansson.h>

typedef struct api_text_position {
    int line; /* from 1; 0 when there is no position */
    int column;
} api_text_position;

/* Sets the error, and returns FP_INVALID. */
fp_status api_explain_bad_json(const json_error_t *error, api_text_position position,
                               const char *body, size_t body_bytes, fp_context *context);

#endif

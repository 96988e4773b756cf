/* From the text of one flat JSON list of numbers to an array, with no tree in between. */
#ifndef API_NUMBER_TEXT_H
#define API_NUMBER_TEXT_H

#include <fedplan/context.h>

typedef enum api_number_type {
    API_NUMBERS_NONE,
    API_NUMBERS_INT32,
    API_NUMBERS_INT64,  /* up to FP_MAX_INTEGER, as api_decode_count gives them */
    API_NUMBERS_DOUBLE, /* as api_decode_real gives them */
    /* Only for a field: its list is read as the first of these two that holds it. */
    API_NUMBERS_INT32_OR_DOUBLE,
} api_number_type;

typedef struct api_numbers {
    api_number_type type;
    void *items;
    size_t count;
} api_numbers;

/*
 * Reads what lies between a list's brackets, where `close` points to the "]". It gives no error.
 * The result is false for all but one or more numbers that `numbers->type` can hold, and also when
 * memory runs out or the plan is stopped. Nothing then stays allocated.
 */
bool api_read_numbers(api_numbers *numbers, const char *text, const char *close,
                      fp_context *context);

static inline const char *api_skip_spaces(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'))
        at++;
    return at;
}

#endif

/*
 * Finds where the values of a JSON text begin and end, so that a large text can be given to jansson
 * a piece at a time. Nothing here checks syntax: jansson judges each piece. A search that is
 * stopped acts as if the text had run out.
 */
#ifndef API_SPANS_H
#define API_SPANS_H

#include <fedplan/context.h>

typedef struct api_span {
    const char *at, *end;
} api_span;

static inline size_t api_span_bytes(api_span span)
{
    return (size_t)(span.end - span.at);
}

/* From inside a string to its closing quote, or to `end`. */
const char *api_find_quote(const char *at, const char *end);

/* From inside a list or an object to its closing bracket, or to `end`. */
const char *api_find_close(const char *at, const char *end, const fp_context *context);

/* From a value to the comma or the bracket that follows it, or to `end`. */
const char *api_skip_value(const char *at, const char *end, const fp_context *context);

/* The items of a list, or the members of an object, that are yet to be taken. */
typedef struct api_items {
    const char *next; /* NULL after the last */
    const char *end;
    const fp_context *context;
} api_items;

/* `inside` starts after the opening bracket, and reaches at least to the closing one. */
api_items api_items_of(api_span inside, const fp_context *context);
bool api_take_item(api_span *item, api_items *items);
size_t api_count_items(api_span inside, const fp_context *context);

/* The value of a member, such as `"key": 1`, if it has that key as it is written. */
bool api_member_value(api_span *value, api_span member, const char *key);

#endif

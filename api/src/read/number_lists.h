/*
 * jansson makes a tree node for each number, which for a long list costs more than most plans. So
 * the body is first searched for lists of numbers, which are read straight into arrays. jansson
 * then parses the body with "[]" in their place, and api_decode_list swaps each such stand-in for
 * its array.
 *
 * Only a field with `.numbers` is read so, and only when plain objects of the schema lead to it.
 * Any other decoder sees jansson's own tree. jansson also stays the judge of what is valid: a list
 * with anything unusual in it is left in the text, and after any error the whole body is parsed
 * again as it was sent.
 *
 * A large value of a field with `.in_pieces` is kept from jansson in the same way. It has no
 * numbers, and its decoder reads its text.
 */
#ifndef API_NUMBER_LISTS_H
#define API_NUMBER_LISTS_H

#include "decode.h"

enum {
    API_MOST_LIST_DEPTH = 4
};

typedef struct api_number_list {
    api_numbers numbers;
    const char *text, *close;              /* what lies between its brackets */
    const char *keys[API_MOST_LIST_DEPTH]; /* that lead to it from the root; the rest are NULL */
    const json_t *stand_in;
    struct api_number_list *next; /* in the order of the text */
} api_number_list;

/* NULL if there are none. The body need not be valid, and the lists then mean nothing. */
api_number_list *api_find_number_lists(const char *body, size_t body_bytes,
                                       const api_schema *schema, fp_context *context);

#endif

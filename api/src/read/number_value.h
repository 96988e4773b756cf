/* One JSON number, with the same bits as jansson would give it. */
#ifndef API_NUMBER_VALUE_H
#define API_NUMBER_VALUE_H

#include <stdbool.h>

/*
 * Returns the number's end, or NULL for text that is broken or so unusual that jansson should judge
 * it. There is no bound, so a mark such as "]" must follow. -0 reads as 0.
 */
const char *api_read_number(double *value, const char *at);

static inline bool api_is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

#endif

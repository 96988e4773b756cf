/* jansson calls strtoll or strtod, so each shortcut here must round exactly as they do. */
#include "number_value.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    MOST_EXACT_DIGITS = 19,   /* they fit in 64 bits */
    MOST_INTEGER_DIGITS = 18, /* a longer integer may overflow, which is jansson's to judge */
    MOST_NUMBER_BYTES = 64,
    MOST_DECIMAL_PLACES = 27, /* 5 to this power fits in 64 bits */
};

/* digits / 10^places, rounded once, for digits above 0. */
static double divide_by_power_of_ten(uint64_t digits, int places)
{
    uint64_t fives = 1;
    for (int i = 0; i < places; i++)
        fives *= 5;
    const double twos = (double)(1 << places);
    if (digits < UINT64_C(1) << 53 && fives < UINT64_C(1) << 53)
        return (double)digits / ((double)fives * twos);

    /* Shifted, the quotient has 63 or 64 bits. Its last one records that there was a remainder. */
    const int shift = 63 + __builtin_clzll(digits) - __builtin_clzll(fives);
    const __uint128_t dividend = (__uint128_t)digits << shift;
    const uint64_t quotient = (uint64_t)(dividend / fives);
    const bool inexact = (__uint128_t)quotient * fives != dividend;
    return ldexp((double)(quotient | inexact), -shift - places);
}

/* Past MOST_EXACT_DIGITS, *digits wraps and is of no use. */
static const char *add_digits(uint64_t *digits, const char *at)
{
    uint64_t sum = *digits;
    for (; api_is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

/* A number's size is digits / 10^places. */
typedef struct decimal {
    uint64_t digits;
    ptrdiff_t digit_count;
    ptrdiff_t places;
    bool is_integer; /* it has neither a point nor an exponent */
} decimal;

static const char *scan_exponent(decimal *number, const char *at)
{
    const bool negative = *at == '-';
    const char *first = at + (*at == '-' || *at == '+');
    uint64_t exponent = 0;
    at = add_digits(&exponent, first);
    if (at == first || at - first > 4)
        return NULL;
    number->places += negative ? (ptrdiff_t)exponent : -(ptrdiff_t)exponent;
    return at;
}

/* Follows JSON's grammar from after the sign. Returns the number's end, or NULL. */
static const char *scan_decimal(decimal *number, const char *first)
{
    *number = (decimal){0};
    const char *at = add_digits(&number->digits, first);
    if (at == first || (*first == '0' && at - first > 1))
        return NULL;
    number->digit_count = *first == '0' ? 0 : at - first;
    number->is_integer = *at != '.' && *at != 'e' && *at != 'E';
    if (*at == '.') {
        first = at + 1;
        at = add_digits(&number->digits, first);
        if (at == first)
            return NULL;
        number->places = at - first;
        number->digit_count += number->places;
    }
    return *at == 'e' || *at == 'E' ? scan_exponent(number, at + 1) : at;
}

const char *api_read_number(double *value, const char *at)
{
    const bool negative = *at == '-';
    const char *first = negative ? at + 1 : at;
    decimal number;
    const char *end = scan_decimal(&number, first);
    if (!end || end - first > MOST_NUMBER_BYTES ||
        (number.is_integer && number.digit_count > MOST_INTEGER_DIGITS))
        return NULL;
    double size = 0;
    if (number.digit_count > MOST_EXACT_DIGITS || number.places < 0 ||
        number.places > MOST_DECIMAL_PLACES)
        size = strtod(first, NULL);
    else if (number.digits > 0)
        size = divide_by_power_of_ten(number.digits, (int)number.places);
    *value = (negative ? -size : size) + 0.0; /* turns -0 into 0 */
    return isfinite(size) ? end : NULL;
}

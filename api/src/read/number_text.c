/*
 * Each number must come out with the same bits as jansson's strtoll or strtod would give it, so
 * each shortcut here is exact. The "]" at the end of the text stops each scan of digits, which is
 * why most loops test no bound.
 */
#include "number_text.h"

#include <fedplan/limits.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digits are read a word at a time");

enum {
    MOST_EXACT_DIGITS = 19,   /* they fit in 64 bits */
    MOST_INTEGER_DIGITS = 18, /* a longer integer may overflow, which is jansson's to judge */
    MOST_NUMBER_BYTES = 64,
    MOST_DECIMAL_PLACES = 27, /* 5 to this power fits in 64 bits */
    NUMBERS_PER_STOP_CHECK = 4096,
    BLOCK_BYTES = 240,
};

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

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
    for (; is_digit(*at); at++)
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

/* Any number. Returns its end, or NULL if it is left to jansson. */
static const char *read_number(double *value, const char *at)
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

/*
 * The usual entry: up to seven digits and a comma. It takes eight bytes, and no branch depends on
 * how many of them are digits. Returns the place after the comma, or NULL for any other entry.
 */
static inline const char *read_short_entry(uint32_t *value, const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word ^= EACH_BYTE('0');
    const uint64_t above_nine = (word | (word + EACH_BYTE(0x80 - 10))) & EACH_BYTE(0x80);
    const int count = __builtin_ctzll(above_nine | UINT64_C(1) << 63) / 8;
    const bool leading_zero = (count > 1) & (*at == '0');
    if (count == 0 || leading_zero || at[count] != ',')
        return NULL;
    /* Joins neighbours: digits into pairs, pairs into fours, and those into the number. */
    word <<= 64 - 8 * count;
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *value = (uint32_t)(word * 10000 + (word >> 32));
    return at + count + 1;
}

static inline void store_whole(const api_numbers *numbers, size_t index, int64_t value)
{
    if (numbers->type == API_NUMBERS_INT32)
        ((int32_t *)numbers->items)[index] = (int32_t)value;
    else if (numbers->type == API_NUMBERS_INT64)
        ((int64_t *)numbers->items)[index] = value;
    else
        ((double *)numbers->items)[index] = (double)value;
}

static bool store(const api_numbers *numbers, size_t index, double value)
{
    if (numbers->type == API_NUMBERS_DOUBLE) {
        ((double *)numbers->items)[index] = value;
        return true;
    }
    const double most = numbers->type == API_NUMBERS_INT32 ? INT32_MAX : (double)FP_MAX_INTEGER;
    if (fabs(value) > most || (double)(int64_t)value != value)
        return false;
    store_whole(numbers, index, (int64_t)value);
    return true;
}

/* Any entry, with its spaces. Returns the place after its comma or the "]", or NULL. */
static const char *read_entry(const api_numbers *numbers, size_t index, const char *at,
                              const char *close)
{
    double value;
    at = read_number(&value, api_skip_spaces(at, close));
    if (!at || !store(numbers, index, value))
        return NULL;
    at = api_skip_spaces(at, close);
    return at == close || *at == ',' ? at + 1 : NULL;
}

static bool read_entries(api_numbers numbers, const char *at, const char *close,
                         const fp_context *context)
{
    for (size_t i = 0; i < numbers.count; i++) {
        if (i % NUMBERS_PER_STOP_CHECK == 0 && fp_check_stop(context) != FP_OK)
            return false;
        while (*at == ' ')
            at++;
        uint32_t value;
        const char *next = close - at >= 8 ? read_short_entry(&value, at) : NULL;
        if (next)
            store_whole(&numbers, i, value);
        else
            next = read_entry(&numbers, i, at, close);
        if (!next)
            return false;
        at = next;
    }
    return true;
}

static size_t count_commas(const char *at, const char *end)
{
    size_t count = 0;
    /* A count of one byte for each block lets the compiler compare many bytes at once. */
    for (; end - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
        uint8_t in_block = 0;
        for (size_t i = 0; i < BLOCK_BYTES; i++)
            in_block = (uint8_t)(in_block + (at[i] == ','));
        count += in_block;
    }
    for (; at < end; at++)
        count += *at == ',';
    return count;
}

bool api_read_numbers(api_numbers *numbers, const char *text, const char *close,
                      fp_context *context)
{
    const fp_arena before = context->arena;
    const size_t item_bytes = numbers->type == API_NUMBERS_INT32 ? sizeof(int32_t) : sizeof(double);
    numbers->count = count_commas(text, close) + 1;
    numbers->items = fp_arena_bytes(&context->arena, numbers->count * item_bytes);
    if (numbers->items && read_entries(*numbers, text, close, context))
        return true;
    fp_arena_rewind(&context->arena, &before);
    return false;
}

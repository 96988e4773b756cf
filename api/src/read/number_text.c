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
    BLOCK_BYTES = 64,         /* a word has a bit for each */
};

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

static uint64_t load_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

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
 * The usual entry: an optional space and up to eight digits. It reads nine bytes, and no branch
 * depends on how many of them are digits. False for any other entry.
 */
static inline bool read_short_entry(uint32_t *value, const char *at, const char *comma)
{
    at += *at == ' ';
    const size_t count = (size_t)(comma - at);
    if (count - 1 >= sizeof(uint64_t))
        return false;
    /* Each byte becomes a digit's value, with zeros in front. */
    uint64_t word = (load_word(at) ^ EACH_BYTE('0')) << (64 - 8 * count);
    const uint64_t above_nine = (word | (word + EACH_BYTE(0x80 - 10))) & EACH_BYTE(0x80);
    /* Joins neighbours: digits into pairs, pairs into fours, and those into the number. */
    word = (word * (1 + (10 << 8)) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000ffff0000ffff);
    *value = (uint32_t)(word * (1 + (UINT64_C(10000) << 32)) >> 32);
    /* A smaller number had a zero in front, which JSON forbids. */
    static const uint32_t least[] = {0, 0, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    return !above_nine && *value >= least[count];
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

/* Any entry, with its spaces. `end` is its comma, or the "]". */
static bool read_entry(const api_numbers *numbers, size_t index, const char *at, const char *end)
{
    double value;
    at = read_number(&value, api_skip_spaces(at, end));
    return at && api_skip_spaces(at, end) == end && store(numbers, index, value);
}

/* Bit i is set if block[i] is a comma. */
static inline uint64_t find_commas(const char *block)
{
    uint64_t commas = 0;
    for (int i = 0; i < BLOCK_BYTES; i += 8) {
        const uint64_t word = load_word(block + i) ^ EACH_BYTE(',');
        const uint64_t zeros =
            ~(word | ((word & EACH_BYTE(0x7f)) + EACH_BYTE(0x7f))) & EACH_BYTE(0x80);
        /* The product gathers the top bit of each byte into the top byte. */
        commas |= (zeros * UINT64_C(0x0002040810204081) >> 56) << i;
    }
    return commas;
}

/*
 * Finds a block's commas before it reads the entries between them. No entry then waits for the one
 * before it, so the CPU works on several at once.
 */
static bool read_entries(const api_numbers *numbers, const char *at, const char *close,
                         const fp_context *context)
{
    const api_numbers list = *numbers; /* a copy stays in registers */
    size_t index = 0;
    for (const char *block = at; close - block > BLOCK_BYTES + 8; block += BLOCK_BYTES) {
        if (fp_check_stop(context) != FP_OK)
            return false;
        for (uint64_t commas = find_commas(block); commas; commas &= commas - 1, index++) {
            const char *comma = block + __builtin_ctzll(commas);
            uint32_t value;
            if (read_short_entry(&value, at, comma))
                store_whole(&list, index, value);
            else if (!read_entry(numbers, index, at, comma))
                return false;
            at = comma + 1;
        }
    }
    for (const char *comma; (comma = memchr(at, ',', (size_t)(close - at))); at = comma + 1) {
        if (!read_entry(numbers, index++, at, comma))
            return false;
    }
    return read_entry(numbers, index, at, close);
}

static size_t count_commas(const char *at, const char *end)
{
    enum {
        RUN_BYTES = 240
    };
    size_t count = 0;
    /* A count of one byte for each run lets the compiler compare many bytes at once. */
    for (; end - at >= RUN_BYTES; at += RUN_BYTES) {
        uint8_t in_run = 0;
        for (size_t i = 0; i < RUN_BYTES; i++)
            in_run = (uint8_t)(in_run + (at[i] == ','));
        count += in_run;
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
    if (numbers->items && read_entries(numbers, text, close, context))
        return true;
    fp_arena_rewind(&context->arena, &before);
    return false;
}

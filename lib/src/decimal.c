#include <fedplan/decimal.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digits are laid out in a word");

#define SHORT_END 100000000 /* the digits of a lesser number fit in one word */

static fp_decimal without_trailing_zeros(uint64_t digits, int exponent)
{
    for (; digits && digits % 10 == 0; digits /= 10)
        exponent++;
    return (fp_decimal){digits, digits ? exponent : 0};
}

/* Slow, but right for any magnitude. */
static fp_decimal shortest_by_trial(double value)
{
    char text[FP_NUMBER_BYTES];
    int decimals = isnormal(value) ? 14 : 0;
    for (;; decimals++) {
        snprintf(text, sizeof text, "%.*e", decimals, value);
        if (decimals == 16 || strtod(text, NULL) == value)
            break;
    }
    uint64_t digits = 0;
    const char *at = text;
    for (; *at != 'e'; at++) {
        if (*at >= '0' && *at <= '9')
            digits = digits * 10 + (uint64_t)(*at - '0');
    }
    return without_trailing_zeros(digits, (int)strtol(at + 1, NULL, 10) - decimals);
}

/*
 * Scales the value and the midpoints to its two neighbours to 18 digits or so, and then drops
 * digits while a whole number is left between the midpoints. Between 1e-9 and 1e15 that is exact in
 * 128 bits, and no short decimal falls on a midpoint.
 */
static fp_decimal shortest_by_interval(double value)
{
    int binary_exponent;
    const uint64_t mantissa = (uint64_t)(frexp(value, &binary_exponent) * 0x1p53);
    const int scale = 17 - (int)floor((binary_exponent - 1) * 0.30103);
    uint64_t fives = 1;
    for (int i = 0; i < scale; i++)
        fives *= 5;
    const int shift = 55 - binary_exponent - scale;
    const __uint128_t exact = (__uint128_t)(4 * mantissa) * fives;
    const uint64_t gap_below = mantissa == UINT64_C(1) << 52 ? 1 : 2;
    uint64_t below = (uint64_t)((exact - (__uint128_t)gap_below * fives) >> shift);
    uint64_t above = (uint64_t)((exact + (__uint128_t)2 * fives) >> shift);

    int exponent = -scale;
    uint64_t unit = 1;
    for (; above / 10 > below / 10; above /= 10, below /= 10, unit *= 10)
        exponent++;
    uint64_t digits = (uint64_t)(exact >> shift) / unit;
    const __uint128_t twice_rest = 2 * (exact - ((__uint128_t)(digits * unit) << shift));
    const __uint128_t whole = (__uint128_t)unit << shift;
    if (digits == below || twice_rest > whole || (twice_rest == whole && digits % 2))
        digits++;
    return without_trailing_zeros(digits, exponent);
}

fp_decimal fp_decimal_of(double value)
{
    value = fabs(value);
    if (value < 1e12) {
        /* Most values in a plan are whole thousandths. */
        const uint64_t thousandths = (uint64_t)(value * 1000 + 0.5);
        if ((double)thousandths / 1000 == value)
            return without_trailing_zeros(thousandths, -3);
    }
    return value >= 1e-9 && value < 1e15 ? shortest_by_interval(value) : shortest_by_trial(value);
}

#define UNITS(at)                                                                 \
    (at), (at) + (1 << 24), (at) + (2 << 24), (at) + (3 << 24), (at) + (4 << 24), \
        (at) + (5 << 24), (at) + (6 << 24), (at) + (7 << 24), (at) + (8 << 24), (at) + (9 << 24)
#define TENS(at)                                                                          \
    UNITS(at), UNITS((at) + (1 << 16)), UNITS((at) + (2 << 16)), UNITS((at) + (3 << 16)), \
        UNITS((at) + (4 << 16)), UNITS((at) + (5 << 16)), UNITS((at) + (6 << 16)),        \
        UNITS((at) + (7 << 16)), UNITS((at) + (8 << 16)), UNITS((at) + (9 << 16))
#define HUNDREDS(at)                                                                          \
    TENS(at), TENS((at) + 0x100), TENS((at) + 0x200), TENS((at) + 0x300), TENS((at) + 0x400), \
        TENS((at) + 0x500), TENS((at) + 0x600), TENS((at) + 0x700), TENS((at) + 0x800),       \
        TENS((at) + 0x900)

/* The four digits of each number, one in each byte. */
static const uint32_t four_digits[10000] = {HUNDREDS(0), HUNDREDS(1), HUNDREDS(2), HUNDREDS(3),
                                            HUNDREDS(4), HUNDREDS(5), HUNDREDS(6), HUNDREDS(7),
                                            HUNDREDS(8), HUNDREDS(9)};

/* The same for the eight digits of a value below 1e8. */
static uint64_t spread_digits(uint64_t value)
{
    return four_digits[(uint32_t)value / 10000] | (uint64_t)four_digits[(uint32_t)value % 10000]
                                                      << 32;
}

static char *print_digits(char *out, uint64_t digits, int count)
{
    const uint64_t text = digits | UINT64_C(0x3030303030303030);
    memcpy(out, &text, sizeof text);
    return out + count;
}

static char *print_short(char *out, uint64_t value)
{
    const uint64_t digits = spread_digits(value);
    const int leading_zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    return print_digits(out, digits >> 8 * leading_zeros, 8 - leading_zeros);
}

static char *print_unsigned(char *out, uint64_t value)
{
    if (value < SHORT_END)
        return print_short(out, value);
    return print_digits(print_unsigned(out, value / SHORT_END), spread_digits(value % SHORT_END),
                        8);
}

char *fp_print_indices(char *out, const uint32_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        out = values[i] < SHORT_END ? print_short(out, values[i]) : print_unsigned(out, values[i]);
        *out++ = ',';
    }
    return out;
}

char *fp_print_integer(char *out, int64_t value)
{
    if (value >= 0)
        return print_unsigned(out, (uint64_t)value);
    *out = '-';
    return print_unsigned(out + 1, -(uint64_t)value);
}

/* Opens a gap of `gap` bytes before digit `at`, and fills it with zeros. */
static void open_gap(char *digits, int count, int at, int gap)
{
    memmove(digits + at + gap, digits + at, (size_t)(count - at));
    memset(digits + at, '0', (size_t)gap);
}

char *fp_print_real(char *out, double value)
{
    if (value < 0)
        *out++ = '-';
    const fp_decimal decimal = fp_decimal_of(value);
    int count = (int)(print_unsigned(out, decimal.digits) - out);
    const int point = count + decimal.exponent;
    const bool scientific = point > 21 || point < -5;

    if (!scientific && point >= count) {
        open_gap(out, count, count, point - count);
        return out + point;
    }
    if (!scientific && point <= 0) {
        open_gap(out, count, 0, 2 - point);
        out[1] = '.';
        return out + count + 2 - point;
    }
    const int dot = scientific ? 1 : point;
    if (dot < count) {
        open_gap(out, count++, dot, 1);
        out[dot] = '.';
    }
    if (!scientific)
        return out + count;
    out[count++] = 'e';
    out[count++] = point > 0 ? '+' : '-';
    return print_unsigned(out + count, (uint64_t)abs(point - 1));
}

fp_number_text fp_show_real(double value)
{
    fp_number_text number;
    if (isfinite(value))
        *fp_print_real(number.text, value) = '\0';
    else
        snprintf(number.text, sizeof number.text, "%g", value);
    return number;
}

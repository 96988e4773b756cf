/* Prints numbers without printf, eight digits at a time, since a reply can hold millions. */
#include <fedplan/decimal.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digits are laid out in a word");

#define SHORT_END 100000000 /* the digits of a lesser number fit in one word */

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

/* Seven digits leave room for the comma in the same word. */
static char *print_with_comma(char *out, uint32_t value)
{
    const uint64_t digits = spread_digits(value) >> 8;
    const int zero_bits = __builtin_ctzll(digits | UINT64_C(1) << 48) & ~7;
    const uint64_t text = (digits | UINT64_C(0x2c30303030303030)) >> zero_bits;
    memcpy(out, &text, sizeof text);
    return out + 8 - zero_bits / 8;
}

char *fp_print_indices(char *out, const uint32_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i] < SHORT_END / 10) {
            out = print_with_comma(out, values[i]);
        } else {
            out = print_unsigned(out, values[i]);
            *out++ = ',';
        }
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

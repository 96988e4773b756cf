/* Finds the shortest decimal that reads back as a given double. */
#include <fedplan/decimal.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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

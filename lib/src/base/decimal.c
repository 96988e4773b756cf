/* Finds the shortest decimal that reads back as a given double. */
#include <fedplan/decimal.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fp_decimal without_trailing_zeros(uint64_t digits, int exponent)
{
    for (; digits && digits % 10 == 0; digits /= 10)
        exponent++;
    return (fp_decimal){digits, digits ? exponent : 0};
}

/* Slow, and so only for values from 1e15 on, which no long list in a plan holds. */
static fp_decimal shortest_by_trial(double value)
{
    char text[FP_NUMBER_BYTES];
    int decimals = 14;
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

enum {
    FIVES_PER_LIMB = 27,
    MOST_LIMBS = 13, /* 5^341 scales the least double */
};

/* A whole number of any size, its lowest 64 bits first. */
typedef struct big_number {
    uint64_t limbs[MOST_LIMBS];
    int limb_count;
} big_number;

static uint64_t small_power_of_five(int exponent)
{
    uint64_t power = 1;
    for (uint64_t square = 5; exponent > 0; exponent /= 2, square *= square)
        power *= exponent % 2 ? square : 1;
    return power;
}

static void set_power_of_five(big_number *power, int exponent)
{
    power->limbs[0] = small_power_of_five(exponent % FIVES_PER_LIMB);
    power->limb_count = 1;
    for (; exponent >= FIVES_PER_LIMB; exponent -= FIVES_PER_LIMB) {
        __uint128_t carry = 0;
        for (int i = 0; i < power->limb_count; i++, carry >>= 64) {
            carry += (__uint128_t)power->limbs[i] * small_power_of_five(FIVES_PER_LIMB);
            power->limbs[i] = (uint64_t)carry;
        }
        if (carry)
            power->limbs[power->limb_count++] = (uint64_t)carry;
    }
}

/* (big * factor) >> shift, where the result fits in 64 bits. */
static uint64_t multiply_and_shift(const big_number *big, uint64_t factor, int shift)
{
    __uint128_t top = (__uint128_t)big->limbs[0] * factor;
    for (int i = 1; i < big->limb_count; i++, shift -= 64) {
        /* The lower limbs are dropped, but bits of the last but one may be in the result. */
        if (shift < 64)
            return (uint64_t)((top >> shift) +
                              ((__uint128_t)big->limbs[i] * factor << (64 - shift)));
        top = (top >> 64) + (__uint128_t)big->limbs[i] * factor;
    }
    return (uint64_t)(top >> shift);
}

/*
 * Scales the value, and the midpoints to its two neighbours, exactly, to 18 digits or so. Then it
 * drops digits while a whole number is left between the midpoints. Below 1e15, no short decimal
 * falls on a midpoint.
 */
static fp_decimal shortest_by_interval(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t leading_bit = UINT64_C(1) << 52, fraction = bits % leading_bit;
    const int biased_exponent = (int)(bits >> 52);
    /* The value is quarters * 2^twos, and its neighbours are four quarters away. */
    const uint64_t quarters = 4 * (biased_exponent ? leading_bit + fraction : fraction);
    const int twos = (biased_exponent ? biased_exponent : 1) - 1077;
    const bool closer_below = fraction == 0 && biased_exponent > 1;

    const int scale = 17 - (int)floor((twos + 63 - __builtin_clzll(quarters)) * 0.30103);
    const int shift = -twos - scale;
    big_number fives;
    set_power_of_five(&fives, scale);
    uint64_t below = multiply_and_shift(&fives, quarters - (closer_below ? 1 : 2), shift);
    uint64_t above = multiply_and_shift(&fives, quarters + 2, shift);
    const uint64_t halves = multiply_and_shift(&fives, 2 * quarters, shift);
    const bool halves_are_exact = __builtin_ctzll(2 * quarters) >= shift;

    int exponent = -scale;
    uint64_t unit = 1;
    for (; above / 10 > below / 10; above /= 10, below /= 10, unit *= 10)
        exponent++;
    uint64_t digits = halves / 2 / unit;
    const uint64_t twice_rest = halves - 2 * digits * unit;
    const bool is_tie = twice_rest == unit && halves_are_exact;
    if (digits == below || (is_tie ? digits % 2 == 1 : twice_rest >= unit))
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
    return value < 1e15 ? shortest_by_interval(value) : shortest_by_trial(value);
}

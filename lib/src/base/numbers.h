/* Small arithmetic that several planners share. */
#ifndef FEDPLAN_NUMBERS_H
#define FEDPLAN_NUMBERS_H

#include <inttypes.h>
#include <math.h>
#include <stddef.h>

/* Each evaluates one argument twice. */
#define FP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FP_MAX(a, b) ((a) > (b) ? (a) : (b))

#define FP_SWAP(a, b)                   \
    do {                                \
        const __typeof__(a) held = (a); \
        (a) = (b);                      \
        (b) = held;                     \
    } while (0)

/* The 95th percentile of a normal distribution, in standard deviations. */
#define FP_Z_OF_P95 1.645

/* Holds the product of any two counts. */
typedef __int128_t fp_wide;

static inline int64_t fp_divide_up(int64_t dividend, int64_t divisor)
{
    return dividend / divisor + (dividend % divisor != 0);
}

/* One of `parts` sizes that differ by at most 1, the larger first. */
static inline int64_t fp_even_part(int64_t total, int64_t parts, int64_t index)
{
    return total / parts + (index < total % parts);
}

/* Fills items[] with 0, 1, 2, ... */
static inline void fp_count_up(uint32_t *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        items[i] = (uint32_t)i;
}

/* For an exponent from 0 to 38. */
static inline fp_wide fp_power_of_ten(int exponent)
{
    fp_wide power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

/* Rounding keeps libm's last bit, which differs between versions, out of a plan. */
static inline double fp_round_to(double value, double steps_per_unit)
{
    return fabs(value) * steps_per_unit < 0x1p53 ? rint(value * steps_per_unit) / steps_per_unit
                                                 : value;
}

static inline double fp_round_ms(double ms)
{
    return fp_round_to(ms, 1000);
}

static inline const char *fp_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

#endif

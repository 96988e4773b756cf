/* Small arithmetic that several planners share. */
#ifndef FEDPLAN_NUMBERS_H
#define FEDPLAN_NUMBERS_H

#include <inttypes.h>
#include <math.h>

/* Each evaluates one argument twice. */
#define FP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FP_MAX(a, b) ((a) > (b) ? (a) : (b))

#define FP_SWAP(a, b)                   \
    do {                                \
        const __typeof__(a) held = (a); \
        (a) = (b);                      \
        (b) = held;                     \
    } while (0)

/* Holds the product of any two counts. */
typedef __int128_t fp_wide;

static inline int64_t fp_divide_up(int64_t dividend, int64_t divisor)
{
    return dividend / divisor + (dividend % divisor != 0);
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

#include "units.h"

#include <fedplan/decimal.h>

fp_wide fp_millis_up(double amount)
{
    if (amount == trunc(amount))
        return fp_wide_of(amount) * 1000;
    const fp_decimal typed = fp_decimal_of(amount);
    const int exponent = typed.exponent + 3;
    if (exponent >= 0)
        return typed.digits * fp_power_of_ten(exponent);
    /* The digits end in no zero, so there is always a rest. */
    return typed.digits / fp_power_of_ten(FP_MIN(-exponent, 20)) + 1;
}

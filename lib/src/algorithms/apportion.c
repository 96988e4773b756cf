#include "apportion.h"

#include "base/numbers.h"
#include "base/stop.h"
#include "sort.h"

#include <fedplan/decimal.h>

#include <assert.h>

/* From here on, fp_decimal_of goes through printf. */
#define SLOW_DECIMALS_FROM 1e15

enum {
    WEIGHT_DIGITS = 22, /* a count times a weight of so many digits fits in an fp_wide */
    STEPS_PER_SLOW_DECIMAL = 1000,
};

static fp_wide scale_weight(double weight, int unit_exponent)
{
    const fp_decimal decimal = fp_decimal_of(weight);
    const int shift = decimal.exponent - unit_exponent;
    if (decimal.digits == 0 || shift < -WEIGHT_DIGITS)
        return 0;
    return shift >= 0 ? decimal.digits * fp_power_of_ten(shift)
                      : decimal.digits / fp_power_of_ten(-shift);
}

static fp_status scale_weights(fp_wide *scaled, const double *weights, size_t count,
                               fp_context *context)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = FP_MAX(largest, weights[i]);
    const fp_decimal decimal = fp_decimal_of(largest);
    int unit_exponent = decimal.exponent - WEIGHT_DIGITS;
    for (uint64_t digits = decimal.digits; digits; digits /= 10)
        unit_exponent++;
    for (size_t i = 0; i < count; i++) {
        FP_TRY(weights[i] < SLOW_DECIMALS_FROM ? fp_check_stop(context)
                                               : fp_spend(context, STEPS_PER_SLOW_DECIMAL));
        scaled[i] = largest > 0 ? scale_weight(weights[i], unit_exponent) : 1;
    }
    return FP_OK;
}

/* Two stable passes, as a remainder is wider than a key. */
static fp_status order_by_falling(fp_keyed *order, const fp_wide *remainders, size_t count,
                                  fp_context *context)
{
    for (size_t i = 0; i < count; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        order[i] = (fp_keyed){~(uint64_t)remainders[i], i};
    }
    FP_TRY(fp_sort(order, count, context));
    for (size_t i = 0; i < count; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        order[i].key = ~(uint64_t)(remainders[order[i].index] >> 64);
    }
    return fp_sort(order, count, context);
}

fp_status fp_apportion(int64_t *parts, int64_t total, const double *weights, size_t count,
                       fp_context *context)
{
    const fp_arena before = context->arena;
    fp_wide *scaled;
    fp_keyed *order;
    FP_TRY(FP_ALLOC(context, scaled, count));
    FP_TRY(FP_ALLOC(context, order, count));
    FP_TRY(scale_weights(scaled, weights, count, context));
    fp_wide sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += scaled[i];
    assert(sum > 0 || count == 0);

    int64_t rest = total;
    for (size_t i = 0; i < count; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        const fp_wide product = scaled[i] * total;
        parts[i] = (int64_t)(product / sum);
        scaled[i] = product - parts[i] * sum;
        rest -= parts[i];
    }
    FP_TRY(order_by_falling(order, scaled, count, context));
    for (size_t i = 0; i < count && rest > 0; i++, rest--)
        parts[order[i].index]++;
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

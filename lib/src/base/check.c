#include "check.h"

#include <fedplan/decimal.h>

#include <inttypes.h>

fp_status fp_check_real(fp_context *context, const char *member, double value, double least,
                        double most)
{
    if (value >= least && value <= most)
        return FP_OK;
    return fp_fail(context, FP_INVALID, fp_at("%s", member), "must be at %s %s, not %s",
                   value > most ? "most" : "least", fp_show_real(value > most ? most : least).text,
                   fp_show_real(value).text);
}

fp_status fp_check_positive(fp_context *context, const char *member, double value, double most)
{
    if (value > 0)
        return fp_check_real(context, member, value, 0, most);
    return fp_fail(context, FP_INVALID, fp_at("%s", member), "must be above 0, not %s",
                   fp_show_real(value).text);
}

fp_status fp_check_count(fp_context *context, const char *member, int64_t value, int64_t least,
                         int64_t limit)
{
    if (value < least)
        return fp_fail(context, FP_INVALID, fp_at("%s", member),
                       "must be at least %" PRId64 ", not %" PRId64, least, value);
    if (value > limit)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("%s", member),
                       "is %" PRId64 ", and the limit is %" PRId64, value, limit);
    return FP_OK;
}

fp_status fp_check_list(fp_context *context, const char *member, const void *items, size_t count,
                        size_t least, size_t limit)
{
    if (count < least)
        return fp_fail(context, FP_INVALID, fp_at("%s", member), "needs at least %zu %s, not %zu",
                       least, least == 1 ? "entry" : "entries", count);
    if (count > limit)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("%s", member),
                       "has %zu entries, and the limit is %zu", count, limit);
    if (count > 0 && !items)
        return fp_fail(context, FP_INVALID, fp_at("%s", member), "is NULL, but its count is %zu",
                       count);
    return FP_OK;
}

fp_status fp_check_choice(fp_context *context, const char *member, unsigned value, unsigned last)
{
    if (value <= last)
        return FP_OK;
    return fp_fail(context, FP_INVALID, fp_at("%s", member), "is no value of its enum: %u", value);
}

fp_status fp_check_seed(fp_context *context, int64_t seed)
{
    return fp_check_count(context, "seed", seed, 0, FP_MAX_INTEGER);
}

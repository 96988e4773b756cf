#include "delay_draw.h"

#include "base/check.h"
#include "base/numbers.h"
#include "base/stop.h"

#include <fedplan/decimal.h>

#include <float.h>

/* Past this, nearly each log-normal draw is 0 or the cap. */
#define MAX_SIGMA 100

static fp_status check_samples(const fp_delay_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_list(context, "samples_ms", spec->samples_ms, spec->sample_count, 1,
                         FP_MAX_CELLS));
    for (size_t i = 0; i < spec->sample_count; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        FP_TRY_IN(context, fp_at("samples_ms/%zu", i),
                  fp_check_real(context, "", spec->samples_ms[i], 0, FP_MAX_MS));
    }
    return FP_OK;
}

static fp_status check_listed(const fp_delay_spec *spec, fp_context *context)
{
    if (spec->sample_count != (size_t)spec->clients)
        return fp_fail(context, FP_INVALID, fp_at("samples_ms"),
                       "has %zu entries for %" PRId64
                       " client%s: give one for each, or draw from them with the type \"trace\"",
                       spec->sample_count, spec->clients, fp_plural(spec->clients));
    return check_samples(spec, context);
}

static fp_status check_uniform(const fp_delay_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_real(context, "min_ms", spec->min_ms, 0, FP_MAX_MS));
    if (spec->max_ms < spec->min_ms)
        return fp_fail(context, FP_INVALID, fp_at("max_ms"), "must be at least min_ms (%s), not %s",
                       fp_show_real(spec->min_ms).text, fp_show_real(spec->max_ms).text);
    return fp_check_real(context, "max_ms", spec->max_ms, 0, FP_MAX_MS);
}

fp_status fp_check_distribution(const fp_delay_spec *spec, fp_context *context)
{
    switch (spec->type) {
    case FP_DELAY_UNIFORM:
        return check_uniform(spec, context);
    case FP_DELAY_NORMAL:
        FP_TRY(fp_check_real(context, "mean_ms", spec->mean_ms, 0, FP_MAX_MS));
        return fp_check_real(context, "stddev_ms", spec->stddev_ms, 0, FP_MAX_MS);
    case FP_DELAY_HALF_NORMAL:
        return fp_check_real(context, "scale_ms", spec->scale_ms, 0, FP_MAX_MS);
    case FP_DELAY_LOGNORMAL:
        FP_TRY(fp_check_positive(context, "median_ms", spec->median_ms, FP_MAX_MS));
        return fp_check_real(context, "sigma", spec->sigma, 0, MAX_SIGMA);
    case FP_DELAY_EXPONENTIAL:
        return fp_check_real(context, "mean_ms", spec->mean_ms, 0, FP_MAX_MS);
    case FP_DELAY_PARETO:
        FP_TRY(fp_check_positive(context, "min_ms", spec->min_ms, FP_MAX_MS));
        return fp_check_positive(context, "alpha", spec->alpha, DBL_MAX);
    case FP_DELAY_TRACE:
        return check_samples(spec, context);
    case FP_DELAY_LIST:
        return check_listed(spec, context);
    default:
        return FP_OK;
    }
}

static double draw_ms(const fp_delay_spec *spec, fp_random *random)
{
    switch (spec->type) {
    case FP_DELAY_UNIFORM:
        return spec->min_ms + (spec->max_ms - spec->min_ms) * fp_random_unit(random);
    case FP_DELAY_NORMAL:
        return fmax(0, spec->mean_ms + spec->stddev_ms * fp_random_normal(random));
    case FP_DELAY_HALF_NORMAL:
        return spec->scale_ms * fabs(fp_random_normal(random));
    case FP_DELAY_LOGNORMAL:
        return spec->median_ms * exp(spec->sigma * fp_random_normal(random));
    case FP_DELAY_EXPONENTIAL:
        return spec->mean_ms * -log(fp_random_unit(random));
    case FP_DELAY_PARETO:
        return spec->min_ms * exp(-log(fp_random_unit(random)) / spec->alpha);
    case FP_DELAY_TRACE:
        return spec->samples_ms[fp_random_below(random, spec->sample_count)];
    default:
        return 0;
    }
}

double fp_draw_delay_ms(const fp_delay_spec *spec, fp_random *random)
{
    return fp_cap_delay_ms(spec, fp_round_ms(draw_ms(spec, random)));
}

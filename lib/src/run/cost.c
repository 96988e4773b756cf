/* The cost of a job: as given, or by least squares. */
#include "base/check.h"
#include "prepared.h"

#include <fedplan/decimal.h>

typedef struct moments {
    double mean_rows, mean_ms;
    double rows_by_rows, rows_by_ms, ms_by_ms; /* sums of products, about the means */
} moments;

static moments moments_of(const fp_cost_sample *samples, size_t count)
{
    moments sums = {0};
    for (size_t i = 0; i < count; i++) {
        sums.mean_rows += (double)samples[i].rows;
        sums.mean_ms += samples[i].ms;
    }
    sums.mean_rows /= (double)count;
    sums.mean_ms /= (double)count;
    for (size_t i = 0; i < count; i++) {
        const double rows = (double)samples[i].rows - sums.mean_rows,
                     ms = samples[i].ms - sums.mean_ms;
        sums.rows_by_rows += rows * rows;
        sums.rows_by_ms += rows * ms;
        sums.ms_by_ms += ms * ms;
    }
    return sums;
}

static fp_status check_samples(const fp_cost_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_list(context, "", spec->samples, spec->sample_count, 0, FP_MAX_CELLS));
    bool differ = false;
    for (size_t i = 0; i < spec->sample_count; i++) {
        const fp_cost_sample *sample = &spec->samples[i];
        FP_TRY_IN(context, fp_at("%zu", i),
                  fp_check_count(context, "rows", sample->rows, 0, FP_MAX_INTEGER));
        FP_TRY_IN(context, fp_at("%zu", i), fp_check_real(context, "ms", sample->ms, 0, FP_MAX_MS));
        differ |= sample->rows != spec->samples[0].rows;
    }
    return differ
               ? FP_OK
               : fp_fail(
                     context, FP_INVALID, FP_HERE,
                     "cannot give a fit: time at least two clients with different numbers of rows");
}

/* A little noise can put the line just under 0 at no rows. It is then drawn through 0. */
static fp_status clamp_overhead(fp_cost *cost, const moments *sums, size_t count,
                                int64_t least_rows, fp_context *context)
{
    const double least_ms = cost->overhead_ms + cost->per_row_ms * (double)least_rows;
    if (least_ms < 0)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "fit a line with an overhead of %.6g ms, which gives a client of %" PRId64
                       " row%s a negative cost: add samples of small clients, or give overhead_ms "
                       "and per_row_ms",
                       cost->overhead_ms, least_rows, fp_plural(least_rows));
    FP_TRY(fp_warn(context, FP_CODE(overhead_clamped),
                   "The samples fit a negative overhead of %.6g ms, so they were fitted again with "
                   "none. Samples of small clients would pin it down.",
                   cost->overhead_ms));
    const double weight = (double)count * sums->mean_rows;
    cost->per_row_ms = (sums->rows_by_ms + weight * sums->mean_ms) /
                       (sums->rows_by_rows + weight * sums->mean_rows);
    cost->overhead_ms = 0;
    return FP_OK;
}

static fp_status fit(fp_cost *cost, const fp_cost_spec *spec, int64_t least_rows,
                     fp_context *context)
{
    FP_TRY(check_samples(spec, context));
    const moments sums = moments_of(spec->samples, spec->sample_count);
    const double slope = sums.rows_by_ms / sums.rows_by_rows;
    cost->per_row_ms = fp_round_to(slope, 1e12) + 0.0;
    cost->overhead_ms =
        fp_round_to(sums.mean_ms - slope * sums.mean_rows, FP_TIME_STEPS_PER_MS) + 0.0;
    if (!(cost->per_row_ms >= 0))
        return fp_fail(
            context, FP_INVALID, FP_HERE,
            "give a negative cost of %.6g ms for each row, since the larger clients were faster: "
            "leave out warm-up runs, or time a wider range of sizes",
            slope);
    if (cost->overhead_ms < 0)
        FP_TRY(clamp_overhead(cost, &sums, spec->sample_count, least_rows, context));

    double squares = 0;
    for (const fp_cost_sample *sample = spec->samples; sample < spec->samples + spec->sample_count;
         sample++) {
        const double miss_ms =
            cost->overhead_ms + cost->per_row_ms * (double)sample->rows - sample->ms;
        squares += miss_ms * miss_ms;
    }
    cost->rmse_ms = fp_round_to(sqrt(squares / (double)spec->sample_count), FP_TIME_STEPS_PER_MS);
    cost->r_squared =
        cost->rmse_ms > 0 && sums.ms_by_ms > 0 ? fp_round_to(1 - squares / sums.ms_by_ms, 1e9) : 1;
    return FP_OK;
}

fp_status fp_settle_cost(fp_cost *cost, const fp_cost_spec *spec, int64_t least_rows,
                         fp_context *context)
{
    *cost = (fp_cost){.overhead_ms = spec->overhead_ms, .per_row_ms = spec->per_row_ms};
    FP_TRY(fp_check_real(context, "overhead_ms", spec->overhead_ms, 0, FP_MAX_MS));
    FP_TRY(fp_check_real(context, "per_row_ms", spec->per_row_ms, 0, FP_MAX_MS));
    if (!spec->samples)
        return FP_OK;
    if (spec->overhead_ms > 0 || spec->per_row_ms > 0)
        return fp_fail(context, FP_INVALID, fp_at("samples"),
                       "cannot be given with overhead_ms or per_row_ms, which they would replace");
    FP_TRY_IN(context, fp_at("samples"), fit(cost, spec, least_rows, context));
    return FP_OK;
}

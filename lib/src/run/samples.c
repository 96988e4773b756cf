#include "samples.h"

#include "base/check.h"
#include "line.h"
#include "prepared.h"

/* A line is trusted for clients up to so many times as large as the largest that was timed. */
#define MOST_TRUSTED_STRETCH 3
/* Noise can tilt the line of a flat cost downward, over all sizes by up to this share of it. */
#define MOST_NOISY_FALL 0.1
/* Sizes within this share of each other, as those of an even split, show noise and not a slope. */
#define NARROW_SHARE 0.1

static fp_status check_samples(const fp_cost_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_list(context, "", spec->samples, spec->sample_count, 1, FP_MAX_CELLS));
    for (size_t i = 0; i < spec->sample_count; i++) {
        const fp_cost_sample *sample = &spec->samples[i];
        FP_TRY_IN(context, fp_at("%zu", i),
                  fp_check_count(context, "rows", sample->rows, 0, FP_MAX_INTEGER));
        FP_TRY_IN(context, fp_at("%zu", i), fp_check_real(context, "ms", sample->ms, 0, FP_MAX_MS));
    }
    return FP_OK;
}

static fp_row_range range_of(const fp_cost_spec *spec)
{
    fp_row_range range = {INT64_MAX, 0};
    for (size_t i = 0; i < spec->sample_count; i++) {
        range.least = FP_MIN(range.least, spec->samples[i].rows);
        range.most = FP_MAX(range.most, spec->samples[i].rows);
    }
    return range;
}

static bool is_narrow(fp_row_range timed)
{
    return (double)(timed.most - timed.least) <= NARROW_SHARE * (double)timed.most;
}

static fp_path show_range(fp_row_range rows)
{
    return rows.least == rows.most ? fp_at("%" PRId64, rows.most)
                                   : fp_at("%" PRId64 " to %" PRId64, rows.least, rows.most);
}

fp_status fp_warn_of_untimed_sizes(fp_row_range timed, fp_row_range clients, fp_context *context)
{
    const bool has_one_size = timed.least == timed.most;
    const double reach = has_one_size ? 0 : NARROW_SHARE * (double)timed.most;
    const bool clients_differ = (double)clients.least < (double)timed.least - reach ||
                                (double)clients.most > (double)timed.most + reach;
    if (is_narrow(timed) && clients_differ) {
        const char *guess =
            timed.most > 0 ? "taken to be in proportion to rows" : "taken to be the same for each";
        return fp_warn(context, FP_CODE(cost_extrapolated),
                       "Each timed job had %s row%s, and the clients have %s, so the cost is %s. "
                       "Time clients of other sizes too.",
                       show_range(timed).text, fp_plural(timed.most), show_range(clients).text,
                       has_one_size ? guess : "a guess for those");
    }
    if (clients.most <= MOST_TRUSTED_STRETCH * timed.most)
        return FP_OK;
    return fp_warn(context, FP_CODE(cost_extrapolated),
                   "The largest client has %" PRId64
                   " rows, and the largest that was timed had %" PRId64
                   ", so its cost is a long way off the fitted line's end, and it may need more "
                   "memory too. Time larger clients.",
                   clients.most, timed.most);
}

/*
 * A little noise can put the line just under 0 at no rows, and far under it if the timed sizes are
 * nearly equal. It is then drawn through 0, unless it is still negative at `least_rows`.
 */
static fp_status clamp_overhead(fp_cost *cost, const fp_moments *sums, int64_t least_rows,
                                fp_context *context)
{
    const double least_ms = fp_cost_ms(cost, least_rows);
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
    cost->per_row_ms = fp_slope_through_zero(sums);
    cost->overhead_ms = 0;
    return FP_OK;
}

static fp_status fit_sizes(fp_cost *cost, const fp_moments *sums, fp_row_range timed,
                           int64_t least_rows, fp_context *context)
{
    double slope = sums->rows_by_ms / sums->rows_by_rows;
    if (slope < 0 && -slope * (double)(timed.most - timed.least) <= MOST_NOISY_FALL * sums->mean_ms)
        slope = 0;
    cost->per_row_ms = fp_round_to(slope, 1e12) + 0.0;
    cost->overhead_ms = fp_tidy_ms(sums->mean_ms - slope * sums->mean_rows) + 0.0;
    if (!(cost->per_row_ms >= 0))
        return fp_fail(
            context, FP_INVALID, FP_HERE,
            "give a negative cost of %.6g ms for each row, since the larger clients were faster: "
            "leave out warm-up runs, or time a wider range of sizes",
            slope);
    if (cost->overhead_ms >= 0)
        return FP_OK;
    return clamp_overhead(cost, sums, is_narrow(timed) ? timed.least : least_rows, context);
}

fp_status fp_fit_samples(fp_cost *cost, const fp_cost_spec *spec, fp_row_range clients,
                         fp_context *context)
{
    FP_TRY(check_samples(spec, context));
    const fp_moments sums = fp_moments_of(spec->samples, spec->sample_count);
    const fp_row_range timed = range_of(spec);
    const bool rows_are_known = clients.most >= 0;
    if (rows_are_known && timed.least < timed.most)
        FP_TRY(fit_sizes(cost, &sums, timed, clients.least, context));
    else if (rows_are_known && timed.most > 0)
        *cost = (fp_cost){.per_row_ms = sums.mean_ms / (double)timed.most};
    else
        *cost = (fp_cost){.overhead_ms = sums.mean_ms};
    fp_judge_line(cost, spec->samples, &sums);
    return rows_are_known ? fp_warn_of_untimed_sizes(timed, clients, context) : FP_OK;
}

/* The cost of a job: as typed, fitted to typed samples, or a pilot's. */
#include "base/check.h"
#include "line.h"
#include "prepared.h"

/* A pilot's line is trusted for clients up to so many times as large as its largest. */
#define MOST_TRUSTED_STRETCH 3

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

static bool have_one_size(const fp_cost_spec *spec)
{
    for (size_t i = 1; i < spec->sample_count; i++) {
        if (spec->samples[i].rows != spec->samples[0].rows)
            return false;
    }
    return true;
}

static fp_status warn_of_one_size(int64_t timed_rows, int64_t least_rows, int64_t most_rows,
                                  fp_context *context)
{
    if (least_rows == timed_rows && most_rows == timed_rows)
        return FP_OK;
    return fp_warn(context, FP_CODE(cost_extrapolated),
                   "Each timed job had %" PRId64 " row%s, and the clients have %" PRId64
                   " to %" PRId64
                   ", so the cost is taken to be %s. Time clients of other sizes too.",
                   timed_rows, fp_plural(timed_rows), least_rows, most_rows,
                   timed_rows > 0 ? "in proportion to rows" : "the same for each");
}

/* A little noise can put the line just under 0 at no rows. It is then drawn through 0. */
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

static fp_status fit_sizes(fp_cost *cost, const fp_moments *sums, int64_t least_rows,
                           fp_context *context)
{
    const double slope = sums->rows_by_ms / sums->rows_by_rows;
    cost->per_row_ms = fp_round_to(slope, 1e12) + 0.0;
    cost->overhead_ms = fp_tidy_ms(sums->mean_ms - slope * sums->mean_rows) + 0.0;
    if (!(cost->per_row_ms >= 0))
        return fp_fail(
            context, FP_INVALID, FP_HERE,
            "give a negative cost of %.6g ms for each row, since the larger clients were faster: "
            "leave out warm-up runs, or time a wider range of sizes",
            slope);
    return cost->overhead_ms < 0 ? clamp_overhead(cost, sums, least_rows, context) : FP_OK;
}

static fp_status fit_samples(fp_cost *cost, const fp_cost_spec *spec, int64_t least_rows,
                             int64_t most_rows, fp_context *context)
{
    FP_TRY(check_samples(spec, context));
    const fp_moments sums = fp_moments_of(spec->samples, spec->sample_count);
    const int64_t first_rows = spec->samples[0].rows;
    if (least_rows == FP_ROWS_NOT_KNOWN) {
        cost->overhead_ms = sums.mean_ms;
    } else if (have_one_size(spec)) {
        *cost = first_rows > 0 ? (fp_cost){.per_row_ms = sums.mean_ms / (double)first_rows}
                               : (fp_cost){.overhead_ms = sums.mean_ms};
        FP_TRY(warn_of_one_size(first_rows, least_rows, most_rows, context));
    } else {
        FP_TRY(fit_sizes(cost, &sums, least_rows, context));
    }
    fp_judge_line(cost, spec->samples, &sums);
    return FP_OK;
}

static fp_status take_pilots_line(fp_phase *phase, const fp_phase_fit *fit, int64_t least_rows,
                                  int64_t most_rows, fp_context *context)
{
    phase->fit = fit;
    phase->plan.cost = fit->cost;
    /* Training and evaluation were timed on the same clients, and one warning speaks for both. */
    if (fp_has_warned(context, FP_CODE(cost_extrapolated)))
        return FP_OK;
    if (fit->least_rows == fit->most_rows)
        return warn_of_one_size(fit->most_rows, least_rows, most_rows, context);
    if (most_rows <= MOST_TRUSTED_STRETCH * fit->most_rows)
        return FP_OK;
    return fp_warn(context, FP_CODE(cost_extrapolated),
                   "The largest client has %" PRId64 " rows, and the pilot's largest had %" PRId64
                   ", so its cost is a long way off the fitted line's end. Record a pilot with "
                   "larger clients.",
                   most_rows, fit->most_rows);
}

fp_status fp_settle_cost(fp_phase *phase, const fp_cost_spec *spec, const fp_phase_fit *fit,
                         int64_t least_rows, int64_t most_rows, fp_context *context)
{
    fp_phase_plan *plan = &phase->plan;
    FP_TRY(fp_check_real(context, "overhead_ms", spec->overhead_ms, 0, FP_MAX_MS));
    FP_TRY(fp_check_real(context, "per_row_ms", spec->per_row_ms, 0, FP_MAX_MS));
    FP_TRY(fp_check_real(context, "cpu_share", spec->cpu_share, 0, FP_MAX_WORKERS));
    const bool share_is_typed = spec->has_cpu_share || spec->cpu_share > 0;
    plan->cpu_share = fit && !share_is_typed ? fit->cpu_share : spec->cpu_share;
    plan->cost = (fp_cost){.overhead_ms = spec->overhead_ms, .per_row_ms = spec->per_row_ms};
    plan->fitted = spec->samples || (fit && !fp_has_own_line(spec));
    if (!plan->fitted)
        return FP_OK;
    if (!spec->samples)
        return take_pilots_line(phase, fit, least_rows, most_rows, context);
    if (spec->overhead_ms > 0 || spec->per_row_ms > 0)
        return fp_fail(context, FP_INVALID, fp_at("samples"),
                       "cannot be given with overhead_ms or per_row_ms, which they would replace");
    FP_TRY_IN(context, fp_at("samples"),
              fit_samples(&plan->cost, spec, least_rows, most_rows, context));
    return FP_OK;
}

#include "robust.h"

#include "algorithms/select.h"
#include "run/flower_overheads.h"
#include "run/line.h"

#include <string.h>

/* A time may be a stall past so many times the median, plus one of Flower's polls. */
#define STALL_FACTOR 3

/* A job is slow past so many times its cost, if it also misses by so many median misses. */
#define SLOW_FACTOR 1.5
#define SLOW_MEDIAN_MISSES 8

/* How far a cost's slope usually is from one in proportion to rows, as a share of that. */
#define PROPORTION_SPREAD 0.3

enum {
    NEAREST_PERCENT = 75, /* so up to a quarter of the jobs can be found to be slow */
    REFITS = 3,
    LEAST_SAMPLES_TO_TRIM = 5,
};

double fp_median(double *values, size_t count)
{
    return count > 0 ? fp_percentile(values, count, 50) : 0;
}

fp_average fp_average_of(const double *values, size_t count)
{
    fp_average average = {.count = count};
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    if (count > 0)
        average.mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - average.mean) * (values[i] - average.mean);
    if (count > 1)
        average.deviation = sqrt(squares / (double)(count - 1));
    return average;
}

fp_average fp_robust_average(double *times_ms, size_t count)
{
    const double stall_ms = STALL_FACTOR * fabs(fp_median(times_ms, count)) + FP_FLOWER_POLL_MS;
    size_t usual = 0;
    for (size_t i = 0; i < count; i++) {
        if (times_ms[i] <= stall_ms) {
            FP_SWAP(times_ms[usual], times_ms[i]);
            usual++;
        }
    }
    const bool recurs = count - usual > 1 + count / 100;
    return fp_average_of(times_ms, recurs ? count : usual);
}

/*
 * Sizes that hardly differ, such as 119 and 120 rows, leave the slope to the noise. So the slope is
 * weighed against that of a cost in proportion to rows, each by how sure it is.
 */
static double slope_of(const fp_moments *sums)
{
    const double proportional = sums->mean_ms / sums->mean_rows;
    if (!(sums->rows_by_rows > 0))
        return proportional;
    const double fitted = sums->rows_by_ms / sums->rows_by_rows;
    const double squares = fmax(sums->ms_by_ms - fitted * sums->rows_by_ms, 0);
    const double variance = squares / fmax((double)sums->count - 2, 1) / sums->rows_by_rows;
    if (variance == 0)
        return fitted;
    const double doubt = variance / (variance + pow(PROPORTION_SPREAD * proportional, 2));
    return fitted + doubt * (proportional - fitted);
}

/* Through the samples that are not left out, which it copies to `kept`. */
static fp_cost fit_line(fp_cost_sample *kept, const fp_cost_sample *samples, const bool *left_out,
                        size_t count)
{
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!left_out[i])
            kept[kept_count++] = samples[i];
    }
    const fp_moments sums = fp_moments_of(kept, kept_count);
    const double slope = sums.mean_rows > 0 ? slope_of(&sums) : 0;
    if (slope * sums.mean_rows >= sums.mean_ms && slope > 0)
        return (fp_cost){.per_row_ms = sums.mean_ms / sums.mean_rows}; /* keeps the mean cost */
    if (slope > 0)
        return (fp_cost){.overhead_ms = sums.mean_ms - slope * sums.mean_rows, .per_row_ms = slope};
    return (fp_cost){.overhead_ms = sums.mean_ms};
}

static double miss_ms(const fp_cost *cost, fp_cost_sample sample)
{
    return fabs(sample.ms - fp_cost_ms(cost, sample.rows));
}

static double percentile_miss_ms(const fp_cost *cost, const fp_cost_sample *samples, size_t count,
                                 unsigned percent, double *scratch)
{
    for (size_t i = 0; i < count; i++)
        scratch[i] = miss_ms(cost, samples[i]);
    return fp_percentile(scratch, count, percent);
}

fp_status fp_robust_line(fp_cost *cost, bool *slow, const fp_cost_sample *samples, size_t count,
                         fp_context *context)
{
    const fp_arena before = context->arena;
    fp_cost_sample *kept;
    double *scratch;
    FP_TRY(FP_ALLOC(context, kept, count));
    FP_TRY(FP_ALLOC(context, scratch, count));
    memset(slow, 0, count * sizeof *slow);
    *cost = fit_line(kept, samples, slow, count);
    if (count >= LEAST_SAMPLES_TO_TRIM) {
        /* Slow jobs pull a line toward themselves, so they are judged by one through the others. */
        for (int refit = 0; refit < REFITS; refit++) {
            FP_TRY(fp_check_stop(context));
            const double near_ms =
                percentile_miss_ms(cost, samples, count, NEAREST_PERCENT, scratch);
            for (size_t i = 0; i < count; i++)
                slow[i] = miss_ms(cost, samples[i]) > near_ms;
            *cost = fit_line(kept, samples, slow, count);
        }
        const double far_ms =
            SLOW_MEDIAN_MISSES * percentile_miss_ms(cost, samples, count, 50, scratch);
        for (size_t i = 0; i < count; i++)
            slow[i] = samples[i].ms > SLOW_FACTOR * fp_cost_ms(cost, samples[i].rows) &&
                      miss_ms(cost, samples[i]) > far_ms;
        *cost = fit_line(kept, samples, slow, count);
    }
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

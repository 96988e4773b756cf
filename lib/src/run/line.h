/* The least-squares line through timed samples. There is at least one. */
#ifndef FEDPLAN_RUN_LINE_H
#define FEDPLAN_RUN_LINE_H

#include "base/numbers.h"

#include <fedplan/run.h>

typedef struct fp_moments {
    size_t count;
    double mean_rows, mean_ms;
    double rows_by_rows, rows_by_ms, ms_by_ms; /* sums of products, about the means */
} fp_moments;

static inline fp_moments fp_moments_of(const fp_cost_sample *samples, size_t count)
{
    fp_moments sums = {.count = count};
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

/* The slope of the best line that has no overhead. Some sample has rows. */
static inline double fp_slope_through_zero(const fp_moments *sums)
{
    const double weight = (double)sums->count * sums->mean_rows;
    return (sums->rows_by_ms + weight * sums->mean_ms) /
           (sums->rows_by_rows + weight * sums->mean_rows);
}

static inline double fp_cost_ms(const fp_cost *cost, int64_t rows)
{
    return cost->overhead_ms + cost->per_row_ms * (double)rows;
}

/* Fills in how well the cost fits the samples. */
static inline void fp_judge_line(fp_cost *cost, const fp_cost_sample *samples,
                                 const fp_moments *sums)
{
    double squares = 0;
    for (size_t i = 0; i < sums->count; i++) {
        const double miss_ms = fp_cost_ms(cost, samples[i].rows) - samples[i].ms;
        squares += miss_ms * miss_ms;
    }
    cost->rmse_ms = fp_round_to(sqrt(squares / (double)sums->count), 1e6);
    cost->r_squared = cost->rmse_ms > 0 && sums->ms_by_ms > 0
                          ? fp_round_to(1 - squares / sums->ms_by_ms, 1e9)
                          : 1;
}

#endif

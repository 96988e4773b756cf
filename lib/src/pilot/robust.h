/* Averages and lines that a few odd timings do not spoil. */
#ifndef FEDPLAN_PILOT_ROBUST_H
#define FEDPLAN_PILOT_ROBUST_H

#include <fedplan/run.h>

/* The lower one, or 0 of no values. It reorders them. */
double fp_median(double *values, size_t count);

typedef struct fp_average {
    double mean;
    double deviation; /* the standard one, or 0 of a single value */
    size_t count;     /* of the values that were kept */
} fp_average;

fp_average fp_average_of(const double *values, size_t count);

/*
 * Leaves out a stall: a time of several times the median, where hardly any other is like it. What
 * is slow again and again, such as a checkpoint, stays in. It reorders the times.
 */
fp_average fp_robust_average(double *times_ms, size_t count);

/* A deviation from few values is itself unsure. This factor on it is near Student's, at 95%. */
static inline double fp_doubt_of(fp_average average)
{
    return average.count > 1 ? 1 + 1 / (double)(average.count - 1) : 1;
}

/*
 * The least-squares line, with no negative term, through the samples that are not slow. It marks
 * the slow ones, which take far longer than the line says. Samples of one size give a cost in
 * proportion to rows. There is at least one.
 */
fp_status fp_robust_line(fp_cost *cost, bool *slow, const fp_cost_sample *samples, size_t count,
                         fp_context *context);

#endif

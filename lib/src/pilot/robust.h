/* Averages and lines that a few wild timings do not spoil. */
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

/*
 * Leaves out times that are several times the median, but only as many as chance would explain.
 * What is slow often, such as a checkpoint, stays in. It reorders them.
 */
fp_average fp_robust_average(double *times_ms, size_t count);

/*
 * The least-squares line with no negative term, through all samples but the wild ones, which it
 * marks. A client that is off the line more than once is a straggler, and stays in. Samples of one
 * size give a cost in proportion to rows. There is at least one.
 */
fp_status fp_robust_line(fp_cost *cost, bool *wild, const fp_cost_sample *samples,
                         const int64_t *clients, size_t count, fp_context *context);

#endif

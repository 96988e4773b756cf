/* Order statistics in linear time. Both reorder `values`, of which there is at least one. */
#ifndef FEDPLAN_SELECT_H
#define FEDPLAN_SELECT_H

#include <stddef.h>

/* What values[rank] would be if they were sorted. */
double fp_select(double *values, size_t count, size_t rank);

/* The nearest rank: the least value that so many percent of the values do not exceed. */
static inline double fp_percentile(double *values, size_t count, unsigned percent)
{
    return fp_select(values, count, (count * percent - 1) / 100);
}

#endif

#include "select.h"

#include <fedplan/random.h>

#include <math.h>

/* Moves the values below `bound` to the front, with no branch to mispredict, and counts them. */
static size_t partition(double *values, size_t count, double bound)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < bound;
    }
    return below;
}

double fp_select(double *values, size_t count, size_t rank)
{
    /* Scattered pivots keep sorted and periodic input linear. They do not affect the result. */
    uint64_t scatter = count;
    while (count > 1) {
        const double pivot = values[(__uint128_t)fp_splitmix64(&scatter) * count >> 64];
        size_t below = partition(values, count, pivot);
        if (rank < below) {
            count = below;
            continue;
        }
        if (below == 0) {
            below = partition(values, count, nextafter(pivot, INFINITY));
            /* Nothing is below the next number if the pivot is infinite, or no number at all. */
            if (rank < below || below == 0)
                return pivot;
        }
        values += below;
        count -= below;
        rank -= below;
    }
    return values[0];
}

#ifndef FEDPLAN_APPORTION_H
#define FEDPLAN_APPORTION_H

#include <fedplan/context.h>

/*
 * Shares `total` out in proportion to the weights: each part is rounded down, and the rest goes by
 * largest fraction, the lower index first on a tie. Weights count as the decimals that were typed,
 * to 22 digits below the largest one's first. They are finite and at least 0; if all are 0, they
 * count as equal.
 */
fp_status fp_apportion(int64_t *parts, int64_t total, const double *weights, size_t count,
                       fp_context *context);

#endif

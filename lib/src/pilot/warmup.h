/* The one rule for a warm-up, which the fit of a pilot and the live forecast share. */
#ifndef FEDPLAN_PILOT_WARMUP_H
#define FEDPLAN_PILOT_WARMUP_H

#include <stddef.h>

enum {
    FP_MOST_WARMUP_ROUNDS = 15
};

/* How much rounds that compute may differ on a restless machine, as a share of one. */
#define FP_NOISE_WHILE_COMPUTING 0.15

/*
 * How many of these rounds, which follow a run's first, are still cold. It is never all of them.
 * `noise` is how much rounds may be expected to differ, as a share of one.
 */
size_t fp_count_cold(const double *lengths_ms, size_t count, double noise);

#endif

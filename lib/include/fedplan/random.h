/*
 * Seeded draws: xoshiro256++ (Blackman and Vigna), seeded through SplitMix64, with Lemire's
 * unbiased bounded draws. What a seed draws is a promise to users, so nothing here may change.
 */
#ifndef FEDPLAN_RANDOM_H
#define FEDPLAN_RANDOM_H

#include <fedplan/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fp_random {
    uint64_t state[4];
} fp_random;

/* Keeps the planners' draws apart when they share a seed. The numbers are frozen. */
typedef enum fp_stream {
    FP_STREAM_DELAY = 1,
    FP_STREAM_DELAY_ORDER = 2,
    FP_STREAM_BALANCE = 3,
    FP_STREAM_SPLIT_COUNTS = 4,
    FP_STREAM_SPLIT_ROWS = 5,
    FP_STREAM_SPLIT_ORDER = 6,
    FP_STREAM_SCHEDULE = 7,
    FP_STREAM_TRIAL_COHORT = 8,
    FP_STREAM_TRIAL_DROPOUT = 9,
    FP_STREAM_TRIAL_DELAY = 10,
    FP_STREAM_TRIAL_EVALUATION = 11,
    FP_STREAM_TRIAL_SCATTER = 12,
} fp_stream;

uint64_t fp_splitmix64(uint64_t *state);

/* The generator for one worker, client, class or trial. It does not depend on any other's. */
fp_random fp_random_stream(int64_t seed, fp_stream stream, uint64_t index);

static inline uint64_t fp_random_next(fp_random *random)
{
    uint64_t *s = random->state;
    const uint64_t sum = s[0] + s[3];
    const uint64_t result = (sum << 23 | sum >> 41) + s[0];
    const uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = s[3] << 45 | s[3] >> 19;
    return result;
}

/* In [0, bound), for a bound of at least 1. */
static inline uint64_t fp_random_below(fp_random *random, uint64_t bound)
{
    for (;;) {
        const __uint128_t product = (__uint128_t)fp_random_next(random) * bound;
        const uint64_t low = (uint64_t)product;
        if (low >= bound || low >= -bound % bound)
            return (uint64_t)(product >> 64);
    }
}

/* In (0, 1): never either end, so its logarithm is finite. */
static inline double fp_random_unit(fp_random *random)
{
    return ((double)(fp_random_next(random) >> 12) + 0.5) * 0x1p-52;
}

/* Mean 0, standard deviation 1. */
double fp_random_normal(fp_random *random);

/* The logarithm of a Gamma(shape, 1) draw, which for a small shape is itself below any double. */
double fp_random_log_gamma(fp_random *random, double shape);

/* How many of the `marked` are among `picks` drawn from `population` without replacement. */
int64_t fp_random_hypergeometric(fp_random *random, int64_t picks, int64_t marked,
                                 int64_t population);

/* Fisher-Yates from the front: items[0 .. picks) become a draw without replacement. */
void fp_random_shuffle(uint32_t *items, size_t count, size_t picks, fp_random *random);

/* The same draw from 0 .. population - 1, in time and memory that follow `picks` alone. */
fp_status fp_random_sample(int64_t *sample, size_t picks, int64_t population, fp_random *random,
                           fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

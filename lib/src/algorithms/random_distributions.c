#include <fedplan/random.h>

#include "base/numbers.h"

/* Marsaglia's polar method. Its second value is dropped, so that the generator is all the state. */
double fp_random_normal(fp_random *random)
{
    for (;;) {
        const double x = 2 * fp_random_unit(random) - 1;
        const double y = 2 * fp_random_unit(random) - 1;
        const double radius_squared = x * x + y * y;
        if (radius_squared < 1)
            return x * sqrt(-2 * log(radius_squared) / radius_squared);
    }
}

/* Marsaglia and Tsang. Below 1, a draw for shape + 1 is scaled by a uniform's 1/shape power. */
double fp_random_log_gamma(fp_random *random, double shape)
{
    const double boost = shape < 1 ? log(fp_random_unit(random)) / shape : 0;
    const double d = shape + (shape < 1) - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        const double x = fp_random_normal(random), root = 1 + c * x, v = root * root * root;
        if (v <= 0)
            continue;
        const double u = fp_random_unit(random);
        if (u < 1 - 0.0331 * (x * x) * (x * x) || log(u) < x * x / 2 + d * (1 - v + log(v)))
            return log(d * v) + boost;
    }
}

/* ln(a! / b!), by Stirling's series in a form that stays precise when both are near 2^53. */
static double log_factorial_ratio(int64_t a, int64_t b)
{
    enum {
        SERIES_FROM = 16
    };
    double small_factors = 1;
    while (a < SERIES_FROM)
        small_factors /= (double)++a;
    while (b < SERIES_FROM)
        small_factors *= (double)++b;
    const double x = (double)a, y = (double)b, gap = (double)(a - b);
    const double tails = (1 - 1 / (30 * x * x)) / (12 * x) - (1 - 1 / (30 * y * y)) / (12 * y);
    return (x + 0.5) * log1p(gap / y) + gap * (log(y) - 1) + tails + log(small_factors);
}

/* Stadlober's ratio of uniforms. Both counts are at most half of the population. */
static int64_t draw_by_ratio(fp_random *random, int64_t picks, int64_t marked, int64_t population)
{
    const double total = (double)population, share = (double)marked / total;
    const double mean = (double)picks * share;
    const double variance = mean * (1 - share) * (total - (double)picks) / (total - 1);
    const double width = 2 * sqrt(2 / M_E) * sqrt(variance + 0.5) + 3 - 2 * sqrt(3 / M_E);
    const int64_t mode = (int64_t)((fp_wide)(picks + 1) * (marked + 1) / (population + 2));
    const int64_t neither = population - marked - picks;
    for (;;) {
        const double u = fp_random_unit(random);
        const double x = mean + 0.5 + width * (fp_random_unit(random) - 0.5) / u;
        if (x < 0 || x >= (double)(FP_MIN(picks, marked) + 1))
            continue;
        const int64_t k = (int64_t)x;
        if (2 * log(u) <= log_factorial_ratio(mode, k) +
                              log_factorial_ratio(marked - mode, marked - k) +
                              log_factorial_ratio(picks - mode, picks - k) +
                              log_factorial_ratio(neither + mode, neither + k))
            return k;
    }
}

int64_t fp_random_hypergeometric(fp_random *random, int64_t picks, int64_t marked,
                                 int64_t population)
{
    enum {
        FEW_PICKS = 32
    };
    if (picks > population - picks)
        return marked - fp_random_hypergeometric(random, population - picks, marked, population);
    if (marked > population - marked)
        return picks - fp_random_hypergeometric(random, picks, population - marked, population);
    if (picks > marked)
        FP_SWAP(picks, marked);
    if (picks > FEW_PICKS)
        return draw_by_ratio(random, picks, marked, population);
    int64_t hits = 0;
    for (int64_t i = 0; i < picks; i++)
        hits += (int64_t)fp_random_below(random, (uint64_t)(population - i)) < marked - hits;
    return hits;
}

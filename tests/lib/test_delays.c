#include "suite.h"

#include <fedplan/delays.h>

enum {
    CLIENTS = 40000
};

static fp_delay_plan plan_of(fp_delay_spec spec, int64_t clients)
{
    spec.clients = clients;
    fp_delay_plan plan;
    assert_ok(fp_plan_delays(&plan, &spec, context));
    return plan;
}

static const double trace_ms[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};

/* With the 10th, 50th and 90th percentiles, from each distribution's formula. */
static const struct {
    fp_delay_spec spec;
    double quantiles_ms[3];
} distributions[] = {
    {{.type = FP_DELAY_UNIFORM, .min_ms = 100, .max_ms = 300}, {120, 200, 280}},
    {{.type = FP_DELAY_NORMAL, .mean_ms = 128.155, .stddev_ms = 100}, {0, 128.155, 256.31}},
    {{.type = FP_DELAY_HALF_NORMAL, .scale_ms = 100}, {12.566, 67.449, 164.485}},
    {{.type = FP_DELAY_LOGNORMAL, .median_ms = 100, .sigma = 1}, {27.761, 100, 360.222}},
    {{.type = FP_DELAY_EXPONENTIAL, .mean_ms = 100}, {10.536, 69.315, 230.259}},
    {{.type = FP_DELAY_PARETO, .min_ms = 100, .alpha = 2}, {105.409, 141.421, 316.228}},
    {{.type = FP_DELAY_TRACE, .samples_ms = trace_ms, .sample_count = 10}, {1, 5, 9}},
};

TEST(each_distribution_has_its_quantiles)
{
    for (size_t i = 0; i < FP_COUNT_OF(distributions); i++) {
        const fp_delay_plan plan = plan_of(distributions[i].spec, CLIENTS);
        for (int q = 0; q < 3; q++) {
            double within = 0;
            for (size_t client = 0; client < CLIENTS; client++)
                within += plan.delays_ms[client] <= distributions[i].quantiles_ms[q];
            assert_near(within / CLIENTS, 0.1 + 0.4 * q, 0.008);
        }
        assert_true(plan.summary.min_ms >= 0);
    }
}

TEST(a_draw_is_in_thousandths_and_stays_when_clients_grow_or_a_cap_is_set)
{
    for (size_t i = 0; i < FP_COUNT_OF(distributions); i++) {
        fp_delay_spec spec = distributions[i].spec;
        const fp_delay_plan many = plan_of(spec, 500);
        spec.has_cap = true;
        spec.cap_ms = distributions[i].quantiles_ms[1];
        const fp_delay_plan few = plan_of(spec, 50);
        for (size_t client = 0; client < 50; client++) {
            assert_near(few.delays_ms[client], fmin(many.delays_ms[client], spec.cap_ms), 0);
            assert_near(many.delays_ms[client], rint(many.delays_ms[client] * 1000) / 1000, 0);
        }
    }
}

TEST(shuffle_deals_the_same_delays_in_another_order)
{
    const fp_delay_spec spec = {.type = FP_DELAY_GROUPS,
                                .groups = (fp_delay_group[]){{0.7, 0}, {0.3, 1}},
                                .group_count = 2,
                                .shuffle = true};
    const fp_delay_plan plan = plan_of(spec, 1000);
    double slow[2] = {0};
    for (size_t client = 0; client < 1000; client++)
        slow[client / 500] += plan.delays_ms[client];
    assert_near(slow[0] + slow[1], 300, 0);
    assert_near(slow[0], 150, 25);
}

SUITE(CASE(each_distribution_has_its_quantiles),
      CASE(a_draw_is_in_thousandths_and_stays_when_clients_grow_or_a_cap_is_set),
      CASE(shuffle_deals_the_same_delays_in_another_order))

#include "suite.h"

#include <fedplan/balance.h>

enum {
    MOST_ROWS = 200
};

static void assert_drawn_by_the_rule(const uint32_t *indices, int64_t before, int64_t after,
                                     bool shuffled)
{
    bool seen[MOST_ROWS] = {0};
    for (int64_t i = 0; i < after; i++) {
        assert_true(indices[i] < before);
        assert_true(i >= before || !seen[indices[i]]);
        seen[indices[i]] = true;
        if (after >= before && i < before && !shuffled)
            assert_int_equal(indices[i], i);
    }
}

TEST(subsamples_are_distinct_and_replicas_follow_the_rows_in_order)
{
    for (int number = 0; number < 1000; number++) {
        fp_random random = case_random(number);
        int64_t rows[5];
        for (size_t i = 0; i < 5; i++)
            rows[i] = between(&random, 1, between(&random, 1, MOST_ROWS));
        const fp_balance_spec spec = {rows, (size_t)between(&random, 1, 5),
                                      .scheme = (fp_balance_scheme)(number % 5), .seed = number,
                                      .indices = true};
        fp_balance_plan plan;
        assert_ok(fp_plan_balance(&plan, &spec, context));
        int64_t change = 0;
        for (size_t i = 0, at = 0; i < plan.workers; at += (size_t)plan.rows_after[i++]) {
            const int64_t targets[] = {rows[i], rows[i], plan.before.min_rows, plan.before.max_rows,
                                       plan.before.avg_rows};
            assert_int_equal(plan.rows_after[i], targets[spec.scheme]);
            assert_drawn_by_the_rule(plan.indices + at, rows[i], plan.rows_after[i],
                                     spec.scheme == FP_BALANCE_SHUFFLE);
            change += plan.rows_after[i] - rows[i];
        }
        assert_int_equal(change, plan.rows_added - plan.rows_dropped);
        fp_context_release(context);
    }
}

TEST(each_order_of_a_shuffle_is_as_likely_as_any_other)
{
    enum {
        WORKERS = 12000
    };
    static int64_t rows[WORKERS];
    for (size_t i = 0; i < WORKERS; i++)
        rows[i] = 3;
    fp_balance_plan plan;
    assert_ok(fp_plan_balance(
        &plan, &(fp_balance_spec){rows, WORKERS, .scheme = FP_BALANCE_SHUFFLE, .indices = true},
        context));
    int counts[3][3] = {0};
    for (size_t i = 0; i < WORKERS; i++)
        counts[plan.indices[3 * i]][plan.indices[3 * i + 1]]++;
    for (int first = 0; first < 3; first++)
        for (int second = 0; second < 3; second++)
            assert_near(counts[first][second], first == second ? 0 : 2000, 130);
}

TEST(a_few_rows_of_very_many_cost_only_the_few)
{
    const fp_balance_spec spec = {(int64_t[]){4, INT64_C(1) << 50}, 2,
                                  .scheme = FP_BALANCE_SUBSAMPLE_TO_MIN, .indices = true};
    fp_balance_plan plan;
    assert_ok(fp_plan_balance(&plan, &spec, context));
    for (size_t i = 4; i < 8; i++)
        assert_in_range(plan.wide_indices[i], UINT32_MAX, (INT64_C(1) << 50) - 1);
}

SUITE(CASE(subsamples_are_distinct_and_replicas_follow_the_rows_in_order),
      CASE(each_order_of_a_shuffle_is_as_likely_as_any_other),
      CASE(a_few_rows_of_very_many_cost_only_the_few))

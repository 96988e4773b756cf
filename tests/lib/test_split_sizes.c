/* Exact sizes, and unequal ones under classes-per-client. */
#include "suite.h"

#include <fedplan/split.h>

enum {
    CLASSES = 4,
    MOST_CLIENTS = 6,
    MOST_ROWS = 3000,
};

TEST(exact_sizes_get_distinct_rows_and_count_the_rest)
{
    for (int number = 0; number < 300; number++) {
        fp_random random = case_random(number);
        int32_t labels[MOST_ROWS];
        int64_t sizes[MOST_CLIENTS];
        const int64_t rows = between(&random, 1, number % 2 ? 40 : MOST_ROWS);
        const int64_t clients = between(&random, 1, MOST_CLIENTS);
        int64_t left = rows;
        for (int64_t row = 0; row < rows; row++)
            labels[row] = (int32_t)between(&random, 0, CLASSES - 1);
        for (int64_t client = 0; client < clients; client++)
            left -= sizes[client] = between(&random, 0, left);
        const fp_split_spec spec = {.scheme = FP_SPLIT_SIZES,
                                    .clients = clients,
                                    .min_rows = 1,
                                    .label_numbers = labels,
                                    .label_count = (size_t)rows,
                                    .sizes = sizes,
                                    .size_count = (size_t)clients,
                                    .seed = number,
                                    .label_counts = true,
                                    .indices = true};
        fp_split_plan plan;
        assert_ok(fp_plan_split(&plan, &spec, context));
        assert_memory_equal(plan.rows, sizes, (size_t)clients * sizeof *sizes);
        assert_int_equal(plan.rows_unused, left);
        bool dealt[MOST_ROWS] = {0};
        for (size_t client = 0, at = 0; client < plan.clients; client++) {
            int64_t counts[CLASSES] = {0};
            for (int64_t i = 0; i < sizes[client]; i++, at++) {
                assert_true(plan.indices[at] < rows && !dealt[plan.indices[at]]);
                dealt[plan.indices[at]] = true;
                counts[labels[plan.indices[at]]]++;
            }
            for (size_t k = 0; k < plan.class_count; k++)
                assert_int_equal(plan.label_counts[client * plan.class_count + k],
                                 counts[plan.classes[k].number]);
        }
        fp_context_release(context);
    }
}

/* Few rows are shuffled, and many are drawn class by class. */
TEST(the_unused_rows_come_from_all_classes_alike)
{
    for (int64_t size = 4; size <= 4000; size *= 1000) {
        fp_split_spec spec = {.scheme = FP_SPLIT_SIZES,
                              .clients = 1,
                              .sizes = &size,
                              .size_count = 1,
                              .label_counts = true,
                              .class_counts = {(int64_t[]){size, 3 * size}, NULL, 2}};
        double share = 0;
        for (spec.seed = 0; spec.seed < 1000; spec.seed++) {
            fp_split_plan plan;
            assert_ok(fp_plan_split(&plan, &spec, context));
            share += (double)plan.label_counts[0] / (double)size / 1000;
        }
        assert_near(share, 0.25, 0.02);
    }
}

TEST(size_sigma_is_the_spread_of_the_logarithms_of_the_sizes)
{
    enum {
        CLIENTS = 8000
    };
    const int64_t counts[CLASSES] = {1000000000000, 1000000000000, 1000000000000, 1000000000000};
    fp_split_spec spec = {.scheme = FP_SPLIT_CLASSES_PER_CLIENT,
                          .clients = CLIENTS,
                          .classes = 2,
                          .class_counts = {counts, NULL, CLASSES}};
    for (int halves = 0; halves <= 3; halves++) {
        spec.size_sigma = halves / 2.0;
        fp_split_plan plan;
        assert_ok(fp_plan_split(&plan, &spec, context));
        double mean = 0, squares = 0;
        for (size_t client = 0; client < CLIENTS; client++)
            mean += log((double)plan.rows[client]) / CLIENTS;
        for (size_t client = 0; client < CLIENTS; client++)
            squares += pow(log((double)plan.rows[client]) - mean, 2);
        assert_near(sqrt(squares / CLIENTS), spec.size_sigma, 0.04);
    }
}

TEST(size_sigma_keeps_the_classes_the_rows_and_any_minimum_that_even_shares_meet)
{
    int planned = 0;
    for (int number = 0; number < 200; number++) {
        fp_random random = case_random(number);
        int64_t counts[CLASSES], rows = 0;
        for (size_t k = 0; k < CLASSES; k++)
            rows += counts[k] = between(&random, 3, between(&random, 3, 200));
        fp_split_spec spec = {.scheme = FP_SPLIT_CLASSES_PER_CLIENT,
                              .clients = 4,
                              .classes = 2,
                              .class_counts = {counts, NULL, CLASSES},
                              .label_counts = true,
                              .min_rows = between(&random, 0, rows / 6),
                              .seed = number};
        fp_split_plan plan;
        if (fp_plan_split(&plan, &spec, context) != FP_OK)
            continue;
        spec.size_sigma = number % 2 ? 1 : 100;
        assert_ok(fp_plan_split(&plan, &spec, context));
        for (size_t client = 0; client < plan.clients; client++) {
            int held = 0;
            for (size_t k = 0; k < CLASSES; k++) {
                held += plan.label_counts[client * CLASSES + k] > 0;
                counts[k] -= plan.label_counts[client * CLASSES + k];
            }
            assert_true(held == 2 && plan.rows[client] >= spec.min_rows);
        }
        assert_memory_equal(counts, (int64_t[CLASSES]){0}, sizeof counts);
        planned++;
    }
    assert_true(planned > 150);
}

/* Some seeds first give one client both small classes, and the classes are then dealt again. */
TEST(size_sigma_still_counts_when_the_minimum_changes_who_holds_what)
{
    fp_split_spec spec = {.scheme = FP_SPLIT_CLASSES_PER_CLIENT,
                          .clients = 4,
                          .classes = 2,
                          .class_counts = {(int64_t[]){9000, 9000, 2, 2}, NULL, CLASSES},
                          .min_rows = 10,
                          .size_sigma = 1,
                          .label_counts = true};
    for (spec.seed = 0; spec.seed < 60; spec.seed++) {
        fp_split_plan plan;
        assert_ok(fp_plan_split(&plan, &spec, context));
        int even_shares = 0;
        for (size_t cell = 0; cell < plan.clients * CLASSES; cell++)
            even_shares += plan.label_counts[cell] == 3000;
        assert_true(even_shares < 3);
    }
}

SUITE(CASE(size_sigma_still_counts_when_the_minimum_changes_who_holds_what),
      CASE(exact_sizes_get_distinct_rows_and_count_the_rest),
      CASE(the_unused_rows_come_from_all_classes_alike),
      CASE(size_sigma_is_the_spread_of_the_logarithms_of_the_sizes),
      CASE(size_sigma_keeps_the_classes_the_rows_and_any_minimum_that_even_shares_meet))

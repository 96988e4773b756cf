/* A continuous target, cut into bins. */
#include "suite.h"

#include <fedplan/split.h>

enum {
    MOST_VALUES = 30,
    MOST_ROWS = 3000,
};

static fp_split_plan bin(const double *labels, size_t rows, int64_t bins)
{
    const fp_split_spec spec = {.scheme = FP_SPLIT_SHARDS,
                                .shards_per_client = 1,
                                .clients = 1,
                                .label_reals = labels,
                                .label_count = rows,
                                .bins = bins,
                                .label_counts = true,
                                .indices = true};
    fp_split_plan plan;
    assert_ok(fp_plan_split(&plan, &spec, context));
    return plan;
}

/* Tries each place for each cut. `ties` has the rows of each value. */
static int64_t least_sum_of_squares(const int64_t *ties, size_t values, size_t bins)
{
    int64_t least[MOST_VALUES + 1] = {0};
    for (size_t end = 1; end <= values; end++)
        least[end] = INT32_MAX;
    for (size_t round = 0; round < bins; round++) {
        for (size_t end = values; end > 0; end--) {
            least[end] = INT32_MAX;
            int64_t rows = 0;
            for (size_t begin = end; begin-- > 0;) {
                rows += ties[begin];
                if (least[begin] + rows * rows < least[end])
                    least[end] = least[begin] + rows * rows;
            }
        }
        least[0] = INT32_MAX;
    }
    return least[values];
}

TEST(bins_rise_by_value_keep_ties_together_and_are_as_even_as_can_be)
{
    for (int number = 0; number < 3000; number++) {
        fp_random random = case_random(number);
        const size_t values = (size_t)between(&random, 1, MOST_VALUES);
        const int64_t most_ties = between(&random, 1, 3), bins = between(&random, 1, MOST_VALUES);
        int64_t ties[MOST_VALUES];
        double labels[MOST_ROWS];
        size_t rows = 0;
        for (size_t value = 0; value < values; value++) {
            ties[value] = between(&random, 1, number % 2 && value % 7 == 3 ? 90 : most_ties);
            for (int64_t i = 0; i < ties[value]; i++, rows++) {
                const size_t place = (size_t)between(&random, 0, (int64_t)rows);
                labels[rows] = place < rows ? labels[place] : 0;
                labels[place] = pow((double)value - 9, 3) / 8;
            }
        }
        const fp_split_plan plan = bin(labels, rows, bins);
        assert_int_equal(plan.class_count, (size_t)bins < values ? (size_t)bins : values);
        int64_t sum_of_squares = 0;
        const uint32_t *row = plan.indices;
        for (size_t id = 0; id < plan.class_count; id++) {
            double least = INFINITY, most = -INFINITY;
            for (int64_t i = 0; i < plan.label_counts[id]; i++, row++) {
                least = fmin(least, labels[*row]);
                most = fmax(most, labels[*row]);
            }
            assert_true(least == plan.bin_ranges[id].least && most == plan.bin_ranges[id].most);
            assert_true(id == 0 || plan.bin_ranges[id - 1].most < least);
            sum_of_squares += plan.label_counts[id] * plan.label_counts[id];
        }
        assert_int_equal(sum_of_squares, least_sum_of_squares(ties, values, plan.class_count));
        release_context(NULL);
    }
}

TEST(both_zeros_are_one_value_and_the_extremes_sort)
{
    const fp_split_plan plan = bin((double[]){0.0, 1e308, -0.0, -5e-324, -1e308}, 5, 9);
    assert_memory_equal(plan.label_counts, ((int64_t[]){1, 1, 2, 1}), 4 * sizeof(int64_t));
    assert_memory_equal(plan.indices, ((uint32_t[]){4, 3, 0, 2, 1}), 5 * sizeof(uint32_t));
}

TEST(a_label_that_is_not_finite_is_refused)
{
    fp_split_spec spec = {.clients = 1, .label_reals = (double[]){1.5, NAN}, .label_count = 2};
    fp_split_plan plan;
    for (spec.bins = 0; spec.bins < 2; spec.bins++)
        assert_refused(fp_plan_split(&plan, &spec, context), FP_INVALID, "/labels/1");
}

SUITE(CASE(bins_rise_by_value_keep_ties_together_and_are_as_even_as_can_be),
      CASE(both_zeros_are_one_value_and_the_extremes_sort),
      CASE(a_label_that_is_not_finite_is_refused))

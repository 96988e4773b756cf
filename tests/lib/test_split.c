#include "suite.h"

#include <fedplan/split.h>

enum {
    MOST_CLASSES = 6,
    MOST_CLIENTS = 9,
    MOST_ROWS = 400
};

static fp_split_spec spec_for(fp_split_scheme scheme, int64_t clients, const int64_t *counts,
                              size_t classes)
{
    return (fp_split_spec){.scheme = scheme,
                           .clients = clients,
                           .class_counts = {counts, NULL, classes},
                           .min_rows = 1,
                           .label_counts = true,
                           .alpha = 0.3,
                           .shards_per_client = 2,
                           .classes = 2,
                           .has_sigma = true,
                           .sigma = 1.5};
}

static fp_split_plan plan_of(const fp_split_spec *spec)
{
    fp_split_plan plan;
    assert_ok(fp_plan_split(&plan, spec, context));
    return plan;
}

static int64_t spread(const int64_t *values, size_t count, size_t stride)
{
    int64_t least = INT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = values[i * stride] < least ? values[i * stride] : least;
        most = values[i * stride] > most ? values[i * stride] : most;
    }
    return most - least;
}

static void assert_rows_dealt_once(const fp_split_plan *plan, const fp_split_spec *spec)
{
    bool dealt[MOST_ROWS] = {0};
    size_t at = 0;
    for (size_t client = 0; client < plan->clients; client++) {
        assert_true(plan->rows[client] >= spec->min_rows);
        int64_t counts[MOST_CLASSES] = {0};
        for (int64_t i = 0; i < plan->rows[client]; i++) {
            const uint32_t row = plan->indices[at++];
            assert_true(row < spec->label_count && !dealt[row]);
            dealt[row] = true;
            counts[spec->labels[row].number]++;
        }
        for (size_t k = 0; k < plan->class_count; k++)
            assert_int_equal(plan->label_counts[client * plan->class_count + k],
                             counts[plan->classes[k].number]);
    }
    assert_int_equal(at, spec->label_count);
}

static void assert_promise_kept(const fp_split_plan *plan, const fp_split_spec *spec)
{
    const bool uneven = spec->scheme == FP_SPLIT_SIZES ||
                        spec->scheme == FP_SPLIT_CLASSES_PER_CLIENT ||
                        (spec->scheme == FP_SPLIT_DIRICHLET && !spec->equal_sizes);
    assert_true(uneven || spread(plan->rows, plan->clients, 1) <= 1);
    for (size_t k = 0; spec->scheme == FP_SPLIT_STRATIFIED && k < plan->class_count; k++)
        assert_true(spread(plan->label_counts + k, plan->clients, plan->class_count) <= 1);
    for (size_t client = 0; spec->scheme == FP_SPLIT_CLASSES_PER_CLIENT && client < plan->clients;
         client++) {
        int64_t held = 0;
        for (size_t k = 0; k < plan->class_count; k++)
            held += plan->label_counts[client * plan->class_count + k] > 0;
        assert_int_equal(held, spec->classes);
    }
}

static fp_split_spec random_spec(fp_class_label *labels, int number)
{
    fp_random random = case_random(number);
    fp_split_spec spec =
        spec_for((fp_split_scheme)(number % 8), between(&random, 1, MOST_CLIENTS), NULL, 0);
    spec.labels = labels;
    spec.label_count = (size_t)between(&random, 2 * spec.clients, MOST_ROWS);
    const int64_t classes = between(&random, 1, MOST_CLASSES);
    for (size_t row = 0; row < spec.label_count; row++)
        labels[row] =
            (fp_class_label){.number = between(&random, 0, between(&random, 0, classes - 1))};
    spec.classes = between(&random, 1, classes);
    spec.min_rows = between(&random, 0, (int64_t)spec.label_count / spec.clients);
    spec.min_rows /= spec.scheme == FP_SPLIT_CLASSES_PER_CLIENT ? 2 : 1;
    spec.alpha = pow(10, (double)between(&random, -3, 3));
    spec.equal_sizes = between(&random, 0, 1);
    spec.seed = number;
    spec.indices = true;
    return spec;
}

TEST(each_row_goes_to_one_client_and_each_scheme_keeps_its_promise)
{
    int planned = 0;
    for (int number = 0; number < 1600; number++) {
        fp_class_label labels[MOST_ROWS];
        const fp_split_spec spec = random_spec(labels, number);
        fp_split_plan plan;
        const fp_status status = fp_plan_split(&plan, &spec, context);
        if (status == FP_INFEASIBLE && spec.scheme == FP_SPLIT_CLASSES_PER_CLIENT)
            continue;
        assert_ok(status);
        assert_rows_dealt_once(&plan, &spec);
        assert_promise_kept(&plan, &spec);
        planned += spec.scheme == FP_SPLIT_CLASSES_PER_CLIENT;
        fp_context_release(context);
    }
    assert_true(planned > 100);
}

TEST(label_counts_do_not_depend_on_the_order_of_rows_or_on_indices)
{
    for (int number = 0; number < 400; number++) {
        fp_class_label labels[MOST_ROWS], reversed[MOST_ROWS];
        fp_split_spec spec = random_spec(labels, number);
        fp_split_plan first;
        if (spec.scheme == FP_SPLIT_CONTIGUOUS || spec.scheme == FP_SPLIT_ROUND_ROBIN ||
            fp_plan_split(&first, &spec, context) != FP_OK)
            continue;
        for (size_t row = 0; row < spec.label_count; row++)
            reversed[row] = labels[spec.label_count - 1 - row];
        spec.labels = reversed;
        spec.indices = false;
        assert_memory_equal(first.label_counts, plan_of(&spec).label_counts,
                            first.clients * first.class_count * sizeof(int64_t));
    }
}

TEST(classes_sort_by_value_only_when_all_are_integers)
{
    fp_class_label labels[] = {{.text = "10"}, {.number = 9},   {.text = "-3"},
                               {.text = "9"},  {.text = "007"}, {.text = "a"}};
    fp_split_spec spec = {.clients = 1, .labels = labels, .label_count = 5, .label_counts = true};
    fp_split_plan plan = plan_of(&spec);
    assert_int_equal(plan.class_count, 4);
    assert_string_equal(plan.classes[0].text, "-3");
    assert_string_equal(plan.classes[1].text, "007");
    assert_int_equal(plan.classes[2].number, 9);
    assert_int_equal(plan.label_counts[2], 2);
    spec.label_count = 6;
    assert_string_equal(plan_of(&spec).classes[2].text, "10");
}

TEST(labels_as_plain_numbers_give_the_same_plan_however_far_apart)
{
    for (int number = 0; number < 400; number++) {
        fp_class_label labels[MOST_ROWS];
        int32_t numbers[MOST_ROWS];
        fp_split_spec spec = random_spec(labels, number);
        const int32_t gap = (int32_t[]){1, -70, 700000000}[number % 3];
        for (size_t row = 0; row < spec.label_count; row++)
            labels[row].number = numbers[row] = (int32_t)(labels[row].number - 2) * gap;
        fp_split_plan want;
        if (fp_plan_split(&want, &spec, context) != FP_OK)
            continue;
        spec.labels = NULL;
        spec.label_numbers = numbers;
        const fp_split_plan got = plan_of(&spec);
        assert_int_equal(got.class_count, want.class_count);
        assert_memory_equal(got.classes, want.classes, got.class_count * sizeof *got.classes);
        assert_memory_equal(got.indices, want.indices, spec.label_count * sizeof *got.indices);
    }
}

TEST(a_label_may_be_as_long_as_its_limit_and_still_sorts_by_value)
{
    static char digits[FP_MAX_CLASS_LABEL_BYTES + 2];
    memset(digits, '1', FP_MAX_CLASS_LABEL_BYTES);
    const fp_class_label labels[] = {
        {.number = 9}, {.text = digits}, {.text = "-20"}, {.text = "-3"}};
    fp_split_spec spec = {.clients = 1, .labels = labels, .label_count = 4};
    fp_split_plan plan = plan_of(&spec);
    assert_string_equal(plan.classes[0].text, "-20");
    assert_ptr_equal(plan.classes[3].text, digits);
    digits[FP_MAX_CLASS_LABEL_BYTES] = '1';
    assert_refused(fp_plan_split(&plan, &spec, context), FP_OVER_LIMIT, "/labels/1");
    spec = (fp_split_spec){.clients = 1, .class_counts = {(int64_t[]){1, 1}, labels, 2}};
    assert_refused(fp_plan_split(&plan, &spec, context), FP_OVER_LIMIT, "/class_counts");
}

TEST(the_minimum_is_met_by_moving_just_the_missing_rows)
{
    const int64_t counts[] = {5000, 5000, 5000, 5000, 5000, 5000, 5000, 5000, 5000, 5000};
    fp_split_spec spec = spec_for(FP_SPLIT_DIRICHLET, 200, counts, 10);
    spec.alpha = 0.1;
    for (spec.seed = 0; spec.seed < 30; spec.seed++) {
        spec.min_rows = 0;
        const fp_split_plan drawn = plan_of(&spec);
        spec.min_rows = 10;
        const fp_split_plan mended = plan_of(&spec);
        int64_t missing = 0, gained = 0;
        for (size_t client = 0; client < 200; client++) {
            missing += drawn.rows[client] < 10 ? 10 - drawn.rows[client] : 0;
            assert_true(mended.rows[client] >= 10);
        }
        for (size_t cell = 0; cell < 2000; cell++)
            gained += llabs(mended.label_counts[cell] - drawn.label_counts[cell]);
        assert_int_equal(mended.rows_moved, missing);
        assert_int_equal(gained, 2 * missing);
    }
}

/* A share's variance is (1/n)(1 - 1/n) / (n alpha + 1). */
TEST(dirichlet_shares_have_the_variance_of_the_distribution)
{
    enum {
        CLASSES = 4000,
        CLIENTS = 5,
        ROWS = 1000000000
    };
    static int64_t counts[CLASSES];
    for (size_t k = 0; k < CLASSES; k++)
        counts[k] = ROWS;
    fp_split_spec spec = spec_for(FP_SPLIT_DIRICHLET, CLIENTS, counts, CLASSES);
    for (int exponent = -3; exponent <= 3; exponent++) {
        spec.alpha = pow(10, exponent);
        const fp_split_plan plan = plan_of(&spec);
        double squares = 0;
        for (size_t cell = 0; cell < (size_t)CLASSES * CLIENTS; cell++)
            squares += pow((double)plan.label_counts[cell] / ROWS - 0.2, 2);
        assert_near(squares / (CLASSES * CLIENTS) / (0.16 / (CLIENTS * spec.alpha + 1)), 1, 0.05);
        for (size_t client = 0; client < CLIENTS; client++)
            assert_near((double)plan.rows[client] / ROWS / CLASSES, 0.2, 0.025);
    }
}

/* Between two clients, a share at alpha 1/2 has the arcsine distribution. */
TEST(dirichlet_shares_have_the_quantiles_of_the_distribution)
{
    enum {
        CLASSES = 10000
    };
    static int64_t counts[CLASSES];
    for (size_t k = 0; k < CLASSES; k++)
        counts[k] = 1000000;
    fp_split_spec spec = spec_for(FP_SPLIT_DIRICHLET, 2, counts, CLASSES);
    spec.alpha = 0.5;
    const fp_split_plan plan = plan_of(&spec);
    for (int tenth = 1; tenth < 10; tenth++) {
        int below = 0;
        for (size_t k = 0; k < CLASSES; k++)
            below += (double)plan.label_counts[k] < 1e6 * pow(sin(M_PI / 20 * tenth), 2);
        assert_near(below, 1000 * tenth, 160);
    }
}

TEST(iid_counts_vary_as_a_shuffle_would_at_any_size)
{
    const int64_t sizes[] = {8, 60, 1000, INT64_C(4000000000000000)};
    for (size_t i = 0; i < FP_COUNT_OF(sizes); i++) {
        const double half = (double)sizes[i];
        const int64_t counts[] = {sizes[i] / 2, sizes[i] * 3 / 2};
        fp_split_spec spec = spec_for(FP_SPLIT_IID, 2, counts, 2);
        const double variance = half * 0.25 * 0.75 * half / (2 * half - 1);
        double sum = 0, squares = 0;
        for (spec.seed = 0; spec.seed < 4000; spec.seed++) {
            const double deviation =
                ((double)plan_of(&spec).label_counts[0] - half / 4) / sqrt(variance);
            sum += deviation;
            squares += deviation * deviation;
            fp_context_release(context);
        }
        assert_near(sum / 4000, 0, 0.06);
        assert_near(squares / 4000, 1, 0.08);
    }
}

/* By Hall's theorem, over each way to give 3 clients 2 of 4 classes. */
static bool any_holding_allows(const int64_t *counts, int64_t least)
{
    static const unsigned pairs[] = {3, 5, 6, 9, 10, 12};
    for (unsigned way = 0; way < 216; way++) {
        const unsigned held[] = {pairs[way % 6], pairs[way / 6 % 6], pairs[way / 36]};
        bool allows = (held[0] | held[1] | held[2]) == 15;
        for (unsigned group = 1; group < 8; group++) {
            int64_t reachable = 0;
            for (unsigned k = 0; k < 4; k++) {
                const unsigned holders =
                    (held[0] >> k & 1) | (held[1] >> k & 1) << 1 | (held[2] >> k & 1) << 2;
                allows &= counts[k] >= __builtin_popcount(holders);
                reachable += holders & group ? counts[k] - __builtin_popcount(holders & ~group) : 0;
            }
            allows &= reachable >= least * __builtin_popcount(group);
        }
        if (allows)
            return true;
    }
    return false;
}

TEST(classes_per_client_meets_the_highest_minimum_that_any_holding_allows)
{
    for (int number = 0; number < 150; number++) {
        fp_random random = case_random(number);
        int64_t counts[4];
        for (size_t k = 0; k < 4; k++)
            counts[k] = between(&random, 2, between(&random, 2, 60));
        fp_split_spec spec = spec_for(FP_SPLIT_CLASSES_PER_CLIENT, 3, counts, 4);
        while (any_holding_allows(counts, spec.min_rows + 1))
            spec.min_rows++;
        const fp_split_plan plan = plan_of(&spec);
        assert_promise_kept(&plan, &spec);
        for (size_t client = 0; client < 3; client++)
            assert_true(plan.rows[client] >= spec.min_rows);
    }
}

TEST(skew_is_the_hellinger_distance_and_the_gini_coefficient)
{
    fp_split_spec spec = spec_for(FP_SPLIT_CLASSES_PER_CLIENT, 2, (int64_t[]){25, 75}, 2);
    spec.classes = 1;
    const fp_split_plan plan = plan_of(&spec);
    assert_near(plan.hellinger, (sqrt(1 - sqrt(0.25)) + sqrt(1 - sqrt(0.75))) / 2, 1e-11);
    assert_near(plan.gini, 0.25, 0);
    spec = spec_for(FP_SPLIT_STRATIFIED, 5, (int64_t[]){35, 15, 50}, 3);
    assert_near(plan_of(&spec).hellinger, 0, 0);
}

TEST(what_cannot_be_done_is_refused_at_its_field)
{
    fp_split_plan plan;
    fp_split_spec spec = spec_for(FP_SPLIT_CLASSES_PER_CLIENT, 2, (int64_t[]){1, 99}, 2);
    assert_refused(fp_plan_split(&plan, &spec, context), FP_INFEASIBLE, "/classes");
    spec.classes = 1;
    spec.min_rows = 2;
    assert_refused(fp_plan_split(&plan, &spec, context), FP_INFEASIBLE, "/min_rows");
    spec = (fp_split_spec){
        .scheme = FP_SPLIT_STRATIFIED, .clients = 2, .has_rows = true, .rows = 30000000};
    assert_refused(fp_plan_split(&plan, &spec, context), FP_INVALID, "/rows");
    spec.scheme = FP_SPLIT_IID;
    spec.indices = true;
    assert_refused(fp_plan_split(&plan, &spec, context), FP_OVER_LIMIT, "/indices");
}

SUITE(CASE(each_row_goes_to_one_client_and_each_scheme_keeps_its_promise),
      CASE(label_counts_do_not_depend_on_the_order_of_rows_or_on_indices),
      CASE(classes_sort_by_value_only_when_all_are_integers),
      CASE(labels_as_plain_numbers_give_the_same_plan_however_far_apart),
      CASE(a_label_may_be_as_long_as_its_limit_and_still_sorts_by_value),
      CASE(the_minimum_is_met_by_moving_just_the_missing_rows),
      CASE(dirichlet_shares_have_the_variance_of_the_distribution),
      CASE(dirichlet_shares_have_the_quantiles_of_the_distribution),
      CASE(iid_counts_vary_as_a_shuffle_would_at_any_size),
      CASE(classes_per_client_meets_the_highest_minimum_that_any_holding_allows),
      CASE(skew_is_the_hellinger_distance_and_the_gini_coefficient),
      CASE(what_cannot_be_done_is_refused_at_its_field))

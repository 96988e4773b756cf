#include "suite.h"

#include <fedplan/allocation.h>

#include <inttypes.h>
#include <stdio.h>

#define SHARES(...)                          \
    .shares = (const double[]){__VA_ARGS__}, \
    .share_count = FP_COUNT_OF(((const double[]){__VA_ARGS__}))

static fp_allocation_plan plan;

static fp_status allocate(fp_allocation_strategy strategy, int64_t cores,
                          const fp_allocation_group *groups, size_t count)
{
    return fp_plan_allocation(&plan, &(fp_allocation_spec){strategy, cores, groups, count},
                              context);
}

/* "core:size" for each range of the one group. */
static const char *pieces(fp_allocation_strategy strategy, int64_t cores, fp_allocation_group group)
{
    static char text[256];
    assert_ok(allocate(strategy, cores, &group, 1));
    size_t used = 0;
    for (size_t i = 0; i < plan.groups->range_count; i++) {
        const fp_core_range range = plan.groups->ranges[i];
        used += (size_t)snprintf(text + used, sizeof text - used, " %" PRId64 ":%" PRId64,
                                 range.core, range.end - range.begin);
    }
    return used ? text + 1 : "";
}

#define assert_pieces(want, strategy, cores, total, ...)                                        \
    assert_string_equal(                                                                        \
        pieces(strategy, cores, (fp_allocation_group){.iterations.end = (total), __VA_ARGS__}), \
        want)

TEST(a_share_counts_as_the_decimal_that_was_typed)
{
    /* In doubles, 0.7 * 45 is 31.499999999999996 and 0.55 * 110 is 60.50000000000001. */
    assert_pieces("0:32 1:13", FP_ALLOCATE_DESCENDING_SHARE, 2, 45, SHARES(0.7, 0.3));
    assert_pieces("0:60 1:50", FP_ALLOCATE_DESCENDING_SHARE, 2, 110, SHARES(0.55, 0.45));
    assert_pieces("0:6305039478318694 1:2702159776422297", FP_ALLOCATE_DESCENDING_SHARE, 2,
                  FP_MAX_INTEGER, SHARES(0.7, 0.3));
    assert_pieces("0:5 1:5", FP_ALLOCATE_DESCENDING_SHARE, 2, 10, SHARES(-0.0, 5e-324));
}

TEST(without_shares_each_core_has_exactly_its_fraction)
{
    /* 9/6 and 15/6 are ties, which no decimal near 1/6 would give. */
    assert_pieces("0:2 1:2 2:2 3:2 4:1", FP_ALLOCATE_DESCENDING_SHARE, 6, 9);
    assert_pieces("0:2 1:2 2:2 3:2 4:2 5:2 0:1 1:1 2:1", FP_ALLOCATE_DESCENDING_SHARE, 6, 15);
}

TEST(proportional_normalises_and_gives_the_remainder_by_largest_fraction)
{
    assert_pieces("0:25 1:63 2:12", FP_ALLOCATE_PROPORTIONAL, 4, 100, SHARES(0.2, 0.5, 0.1));
    assert_pieces("0:1 2:6", FP_ALLOCATE_PROPORTIONAL, 3, 7, SHARES(0.1, 0, 0.9));
    assert_null(context->warnings);
}

TEST(shares_that_go_unused_earn_a_warning)
{
    assert_pieces("0:3 1:2 2:2", FP_ALLOCATE_PROPORTIONAL, 3, 7, SHARES(0, 0));
    assert_true(warned("shares_all_zero"));
    assert_pieces("0:3 1:2 2:2", FP_ALLOCATE_EVEN, 3, 7, SHARES(0, 1));
    assert_true(warned("shares_ignored"));
}

static fp_allocation_group random_group(fp_random *random, int64_t cores)
{
    const int64_t begin = between(random, 0, 50);
    const int64_t size = between(random, 0, INT64_C(1) << between(random, 0, 40));
    fp_allocation_group group = {{begin, begin + size}, .stateful = between(random, 0, 2) == 0};
    if (between(random, 0, 3) == 0)
        return group;
    double *shares;
    group.share_count = (size_t)between(random, 0, cores);
    assert_ok(FP_ALLOC(context, shares, group.share_count));
    for (size_t i = 0; i < group.share_count; i++)
        shares[i] = (double)between(random, 0, 20) / 20;
    group.shares = shares;
    return group;
}

static void assert_covered(fp_group_ranges got, fp_iterations want, int64_t *loads, int64_t cores)
{
    int64_t next = want.begin;
    for (size_t i = 0; i < got.range_count; i++) {
        const fp_core_range range = got.ranges[i];
        assert_in_range(range.core, 0, cores - 1);
        assert_int_equal(range.begin, next);
        assert_true(range.end > range.begin);
        loads[range.core] += range.end - range.begin;
        next = range.end;
    }
    assert_int_equal(next, want.end);
}

TEST(ranges_cover_each_group_once_and_a_stateful_one_stays_whole)
{
    for (int number = 0; number < 1500; number++) {
        fp_random random = case_random(number);
        const fp_allocation_strategy strategy = number % 3;
        int64_t loads[12] = {0};
        const int64_t cores = between(&random, 1, FP_COUNT_OF(loads));
        fp_allocation_group groups[8];
        for (size_t i = 0; i < FP_COUNT_OF(groups); i++)
            groups[i] = random_group(&random, cores);
        assert_ok(allocate(strategy, cores, groups, FP_COUNT_OF(groups)));
        for (size_t i = 0; i < FP_COUNT_OF(groups); i++) {
            int64_t least_loaded = 0;
            for (int64_t core = 0; core < cores; core++)
                least_loaded = loads[core] < loads[least_loaded] ? core : least_loaded;
            assert_covered(plan.groups[i], groups[i].iterations, loads, cores);
            if (!groups[i].stateful || plan.groups[i].range_count == 0)
                continue;
            assert_int_equal(plan.groups[i].range_count, 1);
            if (strategy == FP_ALLOCATE_EVEN)
                assert_int_equal(plan.groups[i].ranges->core, least_loaded);
        }
        assert_memory_equal(plan.core_iterations, loads, (size_t)cores * sizeof *loads);
        fp_context_release(context);
    }
}

TEST(the_limit_counts_ranges_and_not_groups_times_cores)
{
    const size_t count = 100000;
    fp_allocation_group *groups;
    assert_ok(FP_ALLOC(context, groups, count));
    for (size_t i = 0; i < count; i++)
        groups[i].iterations.end = 1000000;
    assert_refused(allocate(FP_ALLOCATE_EVEN, FP_MAX_WORKERS, groups, count), FP_OVER_LIMIT,
                   "/groups");
    for (size_t i = 0; i < count; i++)
        groups[i].stateful = true;
    assert_ok(allocate(FP_ALLOCATE_EVEN, FP_MAX_WORKERS, groups, count));
    assert_int_equal(plan.groups[count - 1].ranges->core, (count - 1) % FP_MAX_WORKERS);
}

TEST(a_bad_spec_is_refused_at_the_member_at_fault)
{
    const fp_allocation_group most = {.iterations.end = FP_MAX_INTEGER};
    assert_refused(allocate(3, 1, &most, 1), FP_INVALID, "/strategy");
    assert_refused(allocate(0, 0, &most, 1), FP_INVALID, "/cores");
    assert_refused(allocate(0, FP_MAX_WORKERS + 1, &most, 1), FP_OVER_LIMIT, "/cores");
    assert_refused(allocate(0, 1, NULL, 1), FP_INVALID, "/groups");
    assert_refused(allocate(0, 1, (fp_allocation_group[]){most, most}, 2), FP_OVER_LIMIT,
                   "/groups/1/iterations");
    const struct {
        fp_allocation_group group;
        const char *pointer;
    } faults[] = {
        {{.iterations = {-1, 5}}, "/groups/0/iterations/begin"},
        {{.iterations = {6, 5}}, "/groups/0/iterations/end"},
        {{.share_count = 1}, "/groups/0/shares"},
        {{SHARES(0, 0, 0)}, "/groups/0/shares"},
        {{SHARES(0, NAN)}, "/groups/0/shares/1"},
    };
    for (size_t i = 0; i < FP_COUNT_OF(faults); i++)
        assert_refused(allocate(0, 2, &faults[i].group, 1), FP_INVALID, faults[i].pointer);
}

SUITE(CASE(a_share_counts_as_the_decimal_that_was_typed),
      CASE(without_shares_each_core_has_exactly_its_fraction),
      CASE(proportional_normalises_and_gives_the_remainder_by_largest_fraction),
      CASE(shares_that_go_unused_earn_a_warning),
      CASE(ranges_cover_each_group_once_and_a_stateful_one_stays_whole),
      CASE(the_limit_counts_ranges_and_not_groups_times_cores),
      CASE(a_bad_spec_is_refused_at_the_member_at_fault))

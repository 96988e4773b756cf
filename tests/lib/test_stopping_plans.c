/* A meter raises the stop flag at each allocation in turn, so each stage of a plan meets it. */
#include "suite.h"

#include <fedplan/allocation.h>
#include <fedplan/balance.h>
#include <fedplan/delays.h>
#include <fedplan/schedule.h>
#include <fedplan/split.h>

static int stop_flag, allocations_left;

static bool charge(fp_meter *meter, size_t bytes)
{
    (void)meter, (void)bytes;
    stop_flag |= allocations_left-- == 0;
    return true;
}

static void refund(fp_meter *meter, size_t bytes)
{
    (void)meter, (void)bytes;
}

static void arm(int allocations)
{
    static fp_meter meter = {charge, refund};
    fp_context_release(context);
    context->arena.meter = &meter;
    context->stop_flag = &stop_flag;
    stop_flag = 0;
    allocations_left = allocations;
}

#define assert_always_stops(call)                                 \
    for (int allocations = 0;; allocations++) {                   \
        arm(allocations);                                         \
        const fp_status status = (call);                          \
        assert_int_equal(status, stop_flag ? FP_STOPPED : FP_OK); \
        if (!stop_flag) {                                         \
            assert_true(allocations > 1);                         \
            break;                                                \
        }                                                         \
    }

TEST(a_split_stops_under_each_scheme)
{
    fp_class_label labels[120];
    for (size_t row = 0; row < FP_COUNT_OF(labels); row++)
        labels[row] = (fp_class_label){.text = (const char *[]){"b", "a", "c"}[row % 3]};
    fp_split_spec spec = {.labels = labels,
                          .label_count = FP_COUNT_OF(labels),
                          .clients = 6,
                          .min_rows = 15,
                          .alpha = 0.1,
                          .shards_per_client = 2,
                          .classes = 2,
                          .size_sigma = 1,
                          .has_sigma = true,
                          .sigma = 2,
                          .indices = true};
    fp_split_plan plan;
    for (spec.scheme = FP_SPLIT_IID; spec.scheme <= FP_SPLIT_SIZES; spec.scheme++)
        assert_always_stops(fp_plan_split(&plan, &spec, context));
}

TEST(a_balance_stops_under_each_scheme)
{
    fp_balance_spec spec = {.rows = (int64_t[]){50, 60, 900}, .row_count = 3, .indices = true};
    fp_balance_plan plan;
    for (spec.scheme = FP_BALANCE_KEEP; spec.scheme <= FP_BALANCE_TO_AVG; spec.scheme++)
        assert_always_stops(fp_plan_balance(&plan, &spec, context));
}

TEST(delays_and_allocations_stop)
{
    const fp_delay_spec delays = {.clients = 9, .type = FP_DELAY_EXPONENTIAL, .mean_ms = 5};
    assert_always_stops(fp_plan_delays(&(fp_delay_plan){0}, &delays, context));
    const fp_allocation_spec allocation = {
        .cores = 2, .groups = &(fp_allocation_group){.iterations.end = 9}, .group_count = 1};
    assert_always_stops(fp_plan_allocation(&(fp_allocation_plan){0}, &allocation, context));
}

TEST(a_schedule_stops_in_each_stage_of_its_search)
{
    fp_random random = case_random(0);
    double costs[60];
    for (size_t i = 0; i < FP_COUNT_OF(costs); i++)
        costs[i] = (double)between(&random, 1, 1000000000);
    const fp_schedule_spec spec = {
        .costs = costs, .client_count = FP_COUNT_OF(costs), .worker_count = 17, .effort = 0.003};
    assert_always_stops(fp_plan_schedule(&(fp_schedule){0}, &spec, context));
}

SUITE(CASE(a_split_stops_under_each_scheme), CASE(a_balance_stops_under_each_scheme),
      CASE(delays_and_allocations_stop), CASE(a_schedule_stops_in_each_stage_of_its_search))

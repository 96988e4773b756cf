#include "suite.h"

#include <fedplan/balance.h>

TEST(warnings_outlive_a_rewind_between_two_plans)
{
    const fp_balance_spec spec = {
        .rows = (int64_t[]){1, 50}, .row_count = 2, .has_batch_size = true, .batch_size = 8};
    fp_balance_plan plan;
    const fp_arena before = context->arena;
    assert_ok(fp_plan_balance(&plan, &spec, context));
    fp_arena_rewind(&context->arena, &before);
    assert_ok(fp_plan_balance(&plan, &spec, context));
    assert_string_equal(context->warnings->code, FP_CODE(smaller_than_batch));
    assert_string_equal(context->warnings->message, context->warnings->next->message);
}

typedef struct counting_meter {
    fp_meter meter;
    size_t held_bytes;
} counting_meter;

static bool charge(fp_meter *meter, size_t bytes)
{
    ((counting_meter *)meter)->held_bytes += bytes;
    return true;
}

static void refund(fp_meter *meter, size_t bytes)
{
    ((counting_meter *)meter)->held_bytes -= bytes;
}

TEST(a_warning_is_charged_until_the_arena_is_released)
{
    counting_meter counter = {{charge, refund}, 0};
    fp_context own = {.arena.meter = &counter.meter};
    const fp_arena before = own.arena;
    assert_int_equal(fp_warn(&own, "mine", "%100s", ""), FP_OK);
    fp_arena_rewind(&own.arena, &before);
    assert_true(counter.held_bytes > 100);
    fp_arena_release(&own.arena);
    assert_int_equal(counter.held_bytes, 0);
}

SUITE(CASE(warnings_outlive_a_rewind_between_two_plans),
      CASE(a_warning_is_charged_until_the_arena_is_released))

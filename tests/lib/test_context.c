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

static fp_status remark_twice(fp_context *context)
{
    FP_TRY(fp_warn_at(context, fp_at("nodes/1/memory"), "mine", "warned"));
    return fp_note(context, FP_HERE, "mine", "noted");
}

static fp_status remark_in_a_pool(fp_context *context)
{
    FP_TRY_IN(context, fp_at("pool"), remark_twice(context));
    return FP_OK;
}

TEST(the_remarks_of_a_part_point_under_it_and_earlier_ones_stay)
{
    assert_ok(remark_twice(context));
    assert_ok(remark_in_a_pool(context));
    assert_string_equal(context->warnings->pointer, "/nodes/1/memory");
    assert_string_equal(context->warnings->next->pointer, "/pool/nodes/1/memory");
    assert_string_equal(context->notes->pointer, "");
    assert_string_equal(context->notes->next->pointer, "/pool");
}

TEST(a_pointer_moves_only_by_whole_names)
{
    assert_ok(remark_twice(context));
    fp_move_remarks(context, 0, "node", fp_at("wrong"));
    fp_move_remarks(context, 0, "nodes/1", fp_at("machines/4"));
    assert_string_equal(context->warnings->pointer, "/machines/4/memory");
    assert_string_equal(context->notes->pointer, "");
}

TEST(only_the_remarks_after_a_mark_are_dropped)
{
    assert_ok(remark_twice(context));
    const size_t mark = fp_mark_remarks(context);
    assert_ok(remark_in_a_pool(context));
    fp_drop_remarks(context, mark);
    assert_string_equal(context->warnings->message, "warned");
    assert_string_equal(context->notes->message, "noted");
    assert_null(context->warnings->next);
    assert_null(context->notes->next);
}

SUITE(CASE(warnings_outlive_a_rewind_between_two_plans),
      CASE(the_remarks_of_a_part_point_under_it_and_earlier_ones_stay),
      CASE(a_pointer_moves_only_by_whole_names), CASE(only_the_remarks_after_a_mark_are_dropped),
      CASE(a_warning_is_charged_until_the_arena_is_released))

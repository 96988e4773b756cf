/* Divides each group twice: first to count its ranges against the limit, then to write them. */
#include <fedplan/allocation.h>

#include "algorithms/apportion.h"
#include "algorithms/heap.h"
#include "allocation_shares.h"
#include "base/check.h"
#include "base/numbers.h"

enum {
    STEPS_PER_SHARE = 100, /* finding its decimal, once to count ranges and once to write them */
};

/* Cuts ranges off the front of one group's iterations. With no `ranges` it only counts them. */
typedef struct range_writer {
    fp_iterations left;
    fp_core_range *ranges;
    size_t range_count;
} range_writer;

/* Gives `piece` iterations to each of `cores` cores from `first_core`, while any are left. */
static void give_pieces(range_writer *group, int64_t first_core, int64_t cores, int64_t piece)
{
    if (piece == 0)
        return;
    const fp_iterations left = group->left;
    const int64_t served = FP_MIN(cores, fp_divide_up(fp_iteration_count(left), piece));
    for (int64_t i = 0; group->ranges && i < served; i++) {
        const int64_t begin = left.begin + i * piece;
        group->ranges[group->range_count + (size_t)i] =
            (fp_core_range){first_core + i, begin, FP_MIN(begin + piece, left.end)};
    }
    group->range_count += (size_t)served;
    group->left.begin = FP_MIN(left.begin + served * piece, left.end);
}

static fp_status give_by_falling_share(range_writer *out, const fp_allocation_group *group,
                                       fp_context *context)
{
    fp_keyed *order;
    FP_TRY(fp_order_by_share(&order, group, context));
    for (size_t i = 0; i < group->share_count; i++) {
        const size_t core = order[i].index;
        give_pieces(out, (int64_t)core, 1, fp_share_iterations(group, core));
    }
    return FP_OK;
}

static fp_status give_in_proportion(range_writer *out, const fp_allocation_group *group,
                                    fp_context *context)
{
    int64_t *parts;
    FP_TRY(FP_ALLOC(context, parts, group->share_count));
    FP_TRY(fp_apportion(parts, fp_iteration_count(group->iterations), group->shares,
                        group->share_count, context));
    for (size_t core = 0; core < group->share_count; core++)
        give_pieces(out, (int64_t)core, 1, parts[core]);
    return FP_OK;
}

static fp_status allocate_group(range_writer *out, const fp_allocation_group *group,
                                const fp_allocation_spec *spec, fp_context *context)
{
    const int64_t total = fp_iteration_count(group->iterations), cores = spec->cores;
    FP_TRY(fp_check_stop(context));
    const fp_arena before = context->arena;
    out->left = group->iterations;
    if (group->stateful) {
        give_pieces(out, fp_core_of_largest_share(group), 1, total);
    } else if (spec->strategy == FP_ALLOCATE_DESCENDING_SHARE) {
        if (group->shares)
            FP_TRY(give_by_falling_share(out, group, context));
        else
            give_pieces(out, 0, cores, fp_divide_half_to_even(total, cores));
        give_pieces(out, 0, cores, fp_divide_up(fp_iteration_count(out->left), cores));
    } else if (spec->strategy == FP_ALLOCATE_PROPORTIONAL && fp_has_a_share(group)) {
        FP_TRY(give_in_proportion(out, group, context));
    } else {
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): check_spec has refused 0 cores. */
        const int64_t larger = total % cores;
        give_pieces(out, 0, larger, total / cores + 1);
        give_pieces(out, larger, cores - larger, total / cores);
    }
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

static fp_status check_group(const fp_allocation_group *group, int64_t cores, fp_context *context)
{
    const fp_iterations iterations = group->iterations;
    FP_TRY(fp_check_count(context, "iterations/begin", iterations.begin, 0, FP_MAX_INTEGER));
    FP_TRY(fp_check_count(context, "iterations/end", iterations.end, iterations.begin,
                          FP_MAX_INTEGER));
    FP_TRY(fp_check_list(context, "shares", group->shares, group->share_count, 0, FP_MAX_WORKERS));
    if (group->share_count > (size_t)cores)
        return fp_fail(context, FP_INVALID, fp_at("shares"),
                       "has %zu entries for %" PRId64 " core%s: drop some, or raise \"cores\"",
                       group->share_count, cores, fp_plural(cores));
    for (size_t core = 0; core < group->share_count; core++)
        FP_TRY_IN(context, fp_at("shares/%zu", core),
                  fp_check_real(context, "", group->shares[core], 0, 1));
    return fp_spend(context, (int64_t)group->share_count * STEPS_PER_SHARE);
}

static fp_status check_spec(const fp_allocation_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_choice(context, "strategy", spec->strategy, FP_ALLOCATE_EVEN));
    FP_TRY(fp_check_count(context, "cores", spec->cores, 1, FP_MAX_WORKERS));
    FP_TRY(fp_check_list(context, "groups", spec->groups, spec->group_count, 0, FP_MAX_CLIENTS));
    for (size_t i = 0; i < spec->group_count; i++)
        FP_TRY_IN(context, fp_at("groups/%zu", i),
                  check_group(&spec->groups[i], spec->cores, context));
    return FP_OK;
}

static fp_status count_ranges(size_t *count, const fp_allocation_spec *spec, fp_context *context)
{
    range_writer counter = {0};
    for (size_t i = 0; i < spec->group_count; i++) {
        FP_TRY(allocate_group(&counter, &spec->groups[i], spec, context));
        if (counter.range_count > FP_MAX_RANGES)
            return fp_fail(context, FP_OVER_LIMIT, fp_at("groups"),
                           "pass the limit of %d ranges (%d cells) at group %zu: send fewer "
                           "groups at a time, or use fewer cores",
                           FP_MAX_RANGES, FP_MAX_CELLS, i);
    }
    *count = counter.range_count;
    return FP_OK;
}

/* Loads only grow, so a key is brought up to date only when it reaches the top. */
static int64_t least_loaded_core(fp_heap *by_load, const int64_t *loads)
{
    for (;;) {
        const fp_keyed top = by_load->items[0];
        const uint64_t load = (uint64_t)loads[top.index];
        if (top.key == load)
            return (int64_t)top.index;
        fp_heap_replace_least(by_load, (fp_keyed){load, top.index});
    }
}

static fp_status add_to_loads(int64_t *loads, fp_group_ranges group, fp_context *context)
{
    for (size_t i = 0; i < group.range_count; i++) {
        const fp_core_range range = group.ranges[i];
        loads[range.core] += range.end - range.begin;
        if (loads[range.core] > FP_MAX_INTEGER)
            return fp_fail(context, FP_OVER_LIMIT, fp_at("iterations"),
                           "takes core %" PRId64 " past the limit of 2^53-1 iterations in all",
                           range.core);
    }
    return FP_OK;
}

fp_status fp_plan_allocation(fp_allocation_plan *plan, const fp_allocation_spec *spec,
                             fp_context *context)
{
    size_t range_count;
    fp_core_range *ranges;
    fp_heap by_load = {0};
    FP_TRY(check_spec(spec, context));
    FP_TRY(count_ranges(&range_count, spec, context));
    FP_TRY(FP_ALLOC(context, ranges, range_count));
    FP_TRY(FP_ALLOC(context, plan->groups, spec->group_count));
    FP_TRY(FP_ALLOC(context, plan->core_iterations, spec->cores));
    FP_TRY(FP_ALLOC(context, by_load.items, spec->cores));
    for (size_t core = 0; core < (size_t)spec->cores; core++)
        fp_heap_push(&by_load, (fp_keyed){0, core});

    for (size_t i = 0; i < spec->group_count; i++) {
        const fp_allocation_group *group = &spec->groups[i];
        range_writer out = {.ranges = ranges};
        FP_TRY(allocate_group(&out, group, spec, context));
        if (group->stateful && spec->strategy == FP_ALLOCATE_EVEN && out.range_count > 0)
            ranges->core = least_loaded_core(&by_load, plan->core_iterations);
        plan->groups[i] = (fp_group_ranges){ranges, out.range_count};
        FP_TRY_IN(context, fp_at("groups/%zu", i),
                  add_to_loads(plan->core_iterations, plan->groups[i], context));
        ranges += out.range_count;
    }
    return fp_warn_of_shares(spec, context);
}

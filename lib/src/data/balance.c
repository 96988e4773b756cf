/* Evens out the rows of workers that keep their data, by dropping or repeating some. */
#include <fedplan/balance.h>

#include "algorithms/sort.h"
#include "balance_indices.h"
#include "base/check.h"
#include "base/numbers.h"
#include "base/stop.h"

enum {
    ROW,
    COLUMN,
};

static fp_status check_spec(const fp_balance_spec *spec, fp_context *context)
{
    if (spec->rows && spec->ranges)
        return fp_fail(context, FP_INVALID, fp_at("ranges"),
                       "cannot be given with \"rows\": give one of them");
    FP_TRY(fp_check_list(context, "rows", spec->rows, spec->row_count, 0, FP_MAX_CLIENTS));
    FP_TRY(fp_check_list(context, "ranges", spec->ranges, spec->range_count, 0, FP_MAX_CLIENTS));
    for (size_t i = 0; spec->rows && i < spec->row_count; i++)
        FP_TRY_IN(context, fp_at("rows/%zu", i),
                  fp_check_count(context, "", spec->rows[i], 0, FP_MAX_INTEGER));
    FP_TRY(fp_check_choice(context, "scheme", spec->scheme, FP_BALANCE_TO_AVG));
    FP_TRY(fp_check_choice(context, "runtime_balancing", spec->runtime_balancing,
                           FP_RUNTIME_SCALE_BATCH));
    if (spec->has_batch_size)
        FP_TRY(fp_check_count(context, "batch_size", spec->batch_size, 1, FP_MAX_INTEGER));
    return fp_check_seed(context, spec->seed);
}

static fp_status check_range(const fp_matrix_range *range, const fp_matrix_range *first,
                             fp_context *context)
{
    for (int axis = ROW; axis <= COLUMN; axis++) {
        FP_TRY_IN(context, fp_at("begin/%d", axis),
                  fp_check_count(context, "", range->begin[axis], 0, FP_MAX_INTEGER));
        FP_TRY_IN(
            context, fp_at("end/%d", axis),
            fp_check_count(context, "", range->end[axis], range->begin[axis], FP_MAX_INTEGER));
    }
    if (range->begin[COLUMN] == first->begin[COLUMN] && range->end[COLUMN] == first->end[COLUMN])
        return FP_OK;
    return fp_fail(context, FP_NOT_ROW_FEDERATED, FP_HERE,
                   "has columns %" PRId64 " to %" PRId64 ", and the first range has %" PRId64
                   " to %" PRId64 ": each worker must hold whole rows",
                   range->begin[COLUMN], range->end[COLUMN], first->begin[COLUMN],
                   first->end[COLUMN]);
}

static fp_status check_overlap(const fp_matrix_range *ranges, size_t count, fp_context *context)
{
    const fp_arena before = context->arena;
    fp_keyed *order;
    FP_TRY(FP_ALLOC(context, order, count));
    size_t filled = 0;
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].end[ROW] > ranges[i].begin[ROW])
            order[filled++] = (fp_keyed){(uint64_t)ranges[i].begin[ROW], i};
    }
    FP_TRY(fp_sort(order, filled, context));
    for (size_t i = 1; i < filled; i++) {
        const size_t lower = order[i - 1].index, upper = order[i].index;
        if (ranges[upper].begin[ROW] < ranges[lower].end[ROW])
            return fp_fail(context, FP_NOT_ROW_FEDERATED, fp_at("ranges/%zu", FP_MAX(lower, upper)),
                           "shares row %" PRId64 " with range %zu: each row must be on one "
                           "worker, and ends are exclusive",
                           ranges[upper].begin[ROW], FP_MIN(lower, upper));
    }
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

static fp_status count_rows(fp_balance_plan *plan, const fp_balance_spec *spec, fp_context *context)
{
    plan->workers = spec->ranges ? spec->range_count : spec->row_count;
    plan->rows_before = spec->rows;
    if (!spec->ranges)
        return FP_OK;
    int64_t *rows;
    FP_TRY(FP_ALLOC(context, rows, plan->workers));
    for (size_t i = 0; i < plan->workers; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        const fp_matrix_range *range = &spec->ranges[i];
        FP_TRY_IN(context, fp_at("ranges/%zu", i), check_range(range, spec->ranges, context));
        rows[i] = range->end[ROW] - range->begin[ROW];
    }
    plan->rows_before = rows;
    return check_overlap(spec->ranges, plan->workers, context);
}

static fp_row_summary summarise(const int64_t *rows, size_t workers)
{
    if (workers == 0)
        return (fp_row_summary){0};
    fp_row_summary summary = {.min_rows = rows[0]};
    fp_wide total = 0;
    for (size_t i = 0; i < workers; i++) {
        summary.min_rows = FP_MIN(summary.min_rows, rows[i]);
        summary.max_rows = FP_MAX(summary.max_rows, rows[i]);
        total += rows[i];
    }
    summary.avg_rows = (int64_t)(total / (fp_wide)workers);
    return summary;
}

static int64_t target_rows(fp_balance_scheme scheme, fp_row_summary before, int64_t own_rows)
{
    switch (scheme) {
    case FP_BALANCE_SUBSAMPLE_TO_MIN:
        return before.min_rows;
    case FP_BALANCE_REPLICATE_TO_MAX:
        return before.max_rows;
    case FP_BALANCE_TO_AVG:
        return before.avg_rows;
    default:
        return own_rows;
    }
}

static fp_status check_empty_workers(const fp_balance_plan *plan, const fp_balance_spec *spec,
                                     fp_context *context)
{
    if (plan->before.min_rows > 0 || plan->before.max_rows == 0 ||
        spec->scheme == FP_BALANCE_KEEP || spec->scheme == FP_BALANCE_SHUFFLE)
        return FP_OK;
    size_t empty = 0;
    while (plan->rows_before[empty] > 0)
        empty++;
    return fp_fail(context, FP_INFEASIBLE, fp_at("%s/%zu", spec->ranges ? "ranges" : "rows", empty),
                   "has no rows, so %s: leave the empty workers out, or use the scheme \"keep\"",
                   target_rows(spec->scheme, plan->before, 0) > 0
                       ? "there is nothing to replicate"
                       : "the target is 0 rows and every row would be dropped");
}

static fp_status resize(fp_balance_plan *plan, fp_balance_scheme scheme, fp_context *context)
{
    FP_TRY(FP_ALLOC(context, plan->rows_after, plan->workers));
    FP_TRY(FP_ALLOC(context, plan->weights, plan->workers));
    const double avg_rows = (double)plan->before.avg_rows;
    for (size_t i = 0; i < plan->workers; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        const int64_t rows = plan->rows_before[i];
        const int64_t target = target_rows(scheme, plan->before, rows);
        plan->rows_after[i] = target;
        plan->weights[i] = avg_rows > 0 ? (double)rows / avg_rows : 0;
        plan->rows_added += FP_MAX(target - rows, 0);
        plan->rows_dropped += FP_MAX(rows - target, 0);
        if (FP_MAX(plan->rows_added, plan->rows_dropped) > FP_MAX_INTEGER)
            return fp_fail(context, FP_OVER_LIMIT, fp_at("scheme"),
                           "would add or drop more than %" PRId64 " rows, which is the limit",
                           FP_MAX_INTEGER);
    }
    plan->after = summarise(plan->rows_after, plan->workers);
    return FP_OK;
}

static int64_t epoch_rows(fp_runtime_balancing balancing, fp_row_summary after, int64_t own_rows)
{
    switch (balancing) {
    case FP_RUNTIME_NONE:
        return own_rows;
    case FP_RUNTIME_BASELINE:
    case FP_RUNTIME_CYCLE_MIN:
        return after.min_rows;
    case FP_RUNTIME_CYCLE_MAX:
        return after.max_rows;
    default:
        return after.avg_rows;
    }
}

static fp_status plan_batches(fp_balance_plan *plan, const fp_balance_spec *spec,
                              fp_context *context)
{
    FP_TRY(FP_ALLOC(context, plan->batches, plan->workers));
    int64_t small_workers = 0;
    size_t smallest = 0;
    for (size_t i = 0; i < plan->workers; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        const int64_t rows = plan->rows_after[i];
        const int64_t count =
            fp_divide_up(epoch_rows(spec->runtime_balancing, plan->after, rows), spec->batch_size);
        const bool scaled = spec->runtime_balancing == FP_RUNTIME_SCALE_BATCH && count > 0;
        plan->batches[i] =
            (fp_batches){scaled ? fp_divide_up(rows, count) : spec->batch_size, count};
        small_workers += rows < spec->batch_size;
        if (rows < plan->rows_after[smallest])
            smallest = i;
    }
    if (small_workers == 0)
        return FP_OK;
    return fp_warn_at(context, fp_at("batch_size"), FP_CODE(smaller_than_batch),
                      "%" PRId64 " worker%s cannot fill one batch of %" PRId64
                      " rows. The smallest is worker %zu, with %" PRId64 ".",
                      small_workers, fp_plural(small_workers), spec->batch_size, smallest,
                      plan->rows_after[smallest]);
}

fp_status fp_plan_balance(fp_balance_plan *plan, const fp_balance_spec *spec, fp_context *context)
{
    *plan = (fp_balance_plan){0};
    FP_TRY(check_spec(spec, context));
    FP_TRY(count_rows(plan, spec, context));
    plan->before = summarise(plan->rows_before, plan->workers);
    FP_TRY(check_empty_workers(plan, spec, context));
    FP_TRY(resize(plan, spec->scheme, context));
    if (spec->has_batch_size)
        FP_TRY(plan_batches(plan, spec, context));
    else if (spec->runtime_balancing != FP_RUNTIME_NONE)
        FP_TRY(fp_warn_at(context, fp_at("runtime_balancing"), FP_CODE(ignored_field),
                          "\"runtime_balancing\" has no effect without \"batch_size\"."));
    return spec->indices ? fp_draw_balance_indices(plan, spec, context) : FP_OK;
}

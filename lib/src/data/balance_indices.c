#include "balance_indices.h"

#include "algorithms/shuffle.h"
#include "base/stop.h"

#include <fedplan/limits.h>

static fp_status draw_subsample(uint32_t *indices, size_t picks, int64_t rows, fp_random *random,
                                fp_context *context)
{
    const fp_arena before = context->arena;
    int64_t *sample;
    FP_TRY(FP_ALLOC(context, sample, picks));
    FP_TRY(fp_random_sample(sample, picks, rows, random, context));
    for (size_t i = 0; i < picks; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        indices[i] = (uint32_t)sample[i];
    }
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

static fp_status draw_worker(uint32_t *indices, size_t target, size_t rows, bool shuffle,
                             fp_random *random, fp_context *context)
{
    if (target < rows)
        return draw_subsample(indices, target, (int64_t)rows, random, context);
    FP_TRY(fp_number_items(indices, rows, context));
    if (shuffle)
        FP_TRY(fp_shuffle(indices, rows, rows, random, context));
    for (size_t i = rows; i < target; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        indices[i] = (uint32_t)fp_random_below(random, rows);
    }
    return FP_OK;
}

/* Within the limit on indices, only subsampling to the minimum can meet so many rows. */
static fp_status draw_wide_worker(int64_t *indices, size_t target, size_t rows, fp_random *random,
                                  fp_context *context)
{
    if (target < rows)
        return fp_random_sample(indices, target, (int64_t)rows, random, context);
    for (size_t i = 0; i < rows; i++)
        indices[i] = (int64_t)i;
    return FP_OK;
}

fp_status fp_draw_balance_indices(fp_balance_plan *plan, const fp_balance_spec *spec,
                                  fp_context *context)
{
    int64_t total = 0;
    for (size_t i = 0; i < plan->workers && total <= FP_MAX_CELLS; i++)
        total += plan->rows_after[i];
    if (total > FP_MAX_CELLS)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("indices"),
                       "would list more than %d rows, which is the limit: leave it out to get "
                       "the counts alone",
                       FP_MAX_CELLS);
    const bool wide = plan->before.max_rows > UINT32_MAX;
    FP_TRY(wide ? FP_ALLOC(context, plan->wide_indices, total)
                : FP_ALLOC(context, plan->indices, total));
    const bool shuffle = spec->scheme == FP_BALANCE_SHUFFLE;
    for (size_t i = 0, at = 0; i < plan->workers; i++) {
        FP_TRY(fp_check_stop(context));
        const size_t rows = (size_t)plan->rows_before[i], target = (size_t)plan->rows_after[i];
        fp_random random = fp_random_stream(spec->seed, FP_STREAM_BALANCE, i);
        FP_TRY(wide ? draw_wide_worker(plan->wide_indices + at, target, rows, &random, context)
                    : draw_worker(plan->indices + at, target, rows, shuffle, &random, context));
        at += target;
    }
    return FP_OK;
}

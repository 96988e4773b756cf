/* What several schemes share. */
#include "split_state.h"

#include "algorithms/apportion.h"
#include "base/stop.h"

#define STEPS_PER_CELL 8
#define STEPS_PER_WEIGHT 16

fp_status fp_reserve_cells(fp_split *split, int64_t most, size_t spare)
{
    const int64_t cells = FP_MIN(most, split->data.rows);
    if (cells > FP_MAX_CELLS + FP_MAX_CLIENTS)
        return fp_fail(split->context, FP_OVER_LIMIT, fp_at("clients"),
                       "would make %" PRId64
                       " pairs of a client and a class, and the limit is %d: use fewer clients",
                       cells, FP_MAX_CELLS);
    FP_TRY(fp_spend(split->context, cells * STEPS_PER_CELL));
    return FP_ALLOC(split->context, split->cells, (size_t)cells + spare);
}

fp_status fp_raise_to_minimum(int64_t *sizes, fp_split *split)
{
    const int64_t least = split->spec->min_rows;
    int64_t missing = 0;
    for (size_t i = 0; i < split->clients; i++)
        missing += FP_MAX(least - sizes[i], 0);
    split->rows_moved = missing;
    if (missing == 0)
        return FP_OK;
    double *surplus;
    int64_t *given;
    FP_TRY(FP_ALLOC(split->context, surplus, split->clients));
    FP_TRY(FP_ALLOC(split->context, given, split->clients));
    for (size_t i = 0; i < split->clients; i++) {
        FP_TRY(fp_check_stop_at(split->context, i));
        surplus[i] = (double)FP_MAX(sizes[i] - least, 0);
    }
    FP_TRY(fp_apportion(given, missing, surplus, split->clients, split->context));
    for (size_t i = 0; i < split->clients; i++)
        sizes[i] = FP_MAX(sizes[i] - given[i], least);
    return FP_OK;
}

fp_status fp_draw_log_weights(double **log_weights, double sigma, const fp_split *split)
{
    FP_TRY(fp_spend(split->context, (int64_t)split->clients * STEPS_PER_WEIGHT));
    FP_TRY(FP_ALLOC(split->context, *log_weights, split->clients));
    fp_random random = fp_random_stream(split->spec->seed, FP_STREAM_SPLIT_COUNTS, 1);
    for (size_t i = 0; i < split->clients; i++) {
        FP_TRY(fp_check_stop_at(split->context, i));
        (*log_weights)[i] = sigma * fp_random_normal(&random);
    }
    return FP_OK;
}

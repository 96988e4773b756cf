/* The clients' data, where a run gives only their number, or leaves that to its pilot too. */
#include "algorithms/shuffle.h"
#include "algorithms/sort.h"
#include "stages.h"

#include <fedplan/limits.h>

double fp_total_rows_of(const fp_pilot *pilot)
{
    double total = 0;
    for (int64_t i = 0; i < pilot->clients; i++)
        total += (double)pilot->rows[i];
    return total;
}

int64_t fp_mean_rows(double total_rows, int64_t clients)
{
    return (int64_t)fmin(round(total_rows / (double)clients), FP_MAX_INTEGER);
}

void fp_settle_total_rows(fp_workload_builder *builder)
{
    fp_workload *workload = builder->workload;
    const fp_run_spec *run = builder->spec.run;
    const fp_pilot_size *piloted = &builder->piloted;
    if (run && (run->rows || run->split)) {
        workload->sources.total_rows = FP_SOURCE_TYPED;
        return;
    }
    if (!builder->pilot || !builder->pilot->rows)
        return;
    if (workload->clients == piloted->clients || builder->scale.rows == FP_ROWS_TOTAL) {
        workload->total_rows = piloted->total_rows;
        workload->sources.total_rows = FP_SOURCE_PILOT;
        return;
    }
    workload->total_rows =
        (double)workload->clients * (double)fp_mean_rows(piloted->total_rows, piloted->clients);
    workload->sources.total_rows = FP_SOURCE_SCALED;
}

/* Evenly spaced quantiles of the pilot's sizes, shuffled since ids set the order of start. */
static fp_status sample_sizes(int64_t *rows, size_t count, const fp_pilot *pilot,
                              fp_context *context)
{
    const size_t known = (size_t)pilot->clients;
    const fp_arena before = context->arena;
    fp_keyed *by_size;
    uint32_t *places;
    FP_TRY(FP_ALLOC(context, by_size, known));
    FP_TRY(FP_ALLOC(context, places, count));
    for (size_t i = 0; i < known; i++)
        by_size[i].key = (uint64_t)pilot->rows[i];
    FP_TRY(fp_sort(by_size, known, context));
    fp_count_up(places, count);
    fp_random random = fp_random_stream(0, FP_STREAM_SPLIT_ORDER, 0);
    FP_TRY(fp_shuffle(places, count, count, &random, context));
    for (size_t rank = 0; rank < count; rank++)
        rows[places[rank]] = (int64_t)by_size[(2 * rank + 1) * known / (2 * count)].key;
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

/* It rounds the running sum and not each size, so that no row is lost. */
static void stretch_to_total(int64_t *rows, size_t count, double total_rows)
{
    double all_weights = 0, weights = 0, dealt_rows = 0;
    for (size_t i = 0; i < count; i++)
        all_weights += (double)rows[i];
    for (size_t i = 0; i < count; i++) {
        weights += (double)rows[i];
        const double share =
            all_weights > 0 ? weights / all_weights : (double)(i + 1) / (double)count;
        const double sum_rows = round(share * total_rows);
        rows[i] = (int64_t)fmin(sum_rows - dealt_rows, FP_MAX_INTEGER);
        dealt_rows = sum_rows;
    }
}

fp_status fp_make_client_rows(const int64_t **rows, const fp_workload *workload,
                              const fp_run_spec *run, fp_context *context)
{
    const fp_pilot *pilot = run->pilot;
    if (pilot && pilot->clients == workload->clients) {
        *rows = pilot->rows;
        return FP_OK;
    }
    const size_t count = (size_t)workload->clients;
    int64_t *made;
    FP_TRY(FP_ALLOC(context, made, count));
    *rows = made;
    if (pilot && run->scale.rows == FP_ROWS_TOTAL) {
        FP_TRY(sample_sizes(made, count, pilot, context));
        stretch_to_total(made, count, fp_total_rows_of(pilot));
        return FP_OK;
    }
    const int64_t each = pilot ? fp_mean_rows(fp_total_rows_of(pilot), pilot->clients) : 1;
    for (size_t i = 0; i < count; i++)
        made[i] = each;
    return FP_OK;
}

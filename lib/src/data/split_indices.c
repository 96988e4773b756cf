/* From counts to row numbers. */
#include "algorithms/shuffle.h"
#include "base/stop.h"
#include "split_state.h"

#include <string.h>

static fp_status deal_in_turn(uint32_t *indices, const fp_split *split)
{
    for (size_t client = 0, at = 0; client < split->clients; client++) {
        for (size_t row = client; row < (size_t)split->data.rows; row += split->clients) {
            FP_TRY(fp_check_stop_at(split->context, at));
            indices[at++] = (uint32_t)row;
        }
    }
    return FP_OK;
}

static fp_status shuffle_each(uint32_t *items, const int64_t *sizes, size_t count, fp_stream stream,
                              const fp_split *split)
{
    for (size_t i = 0; i < count; items += sizes[i++]) {
        if (sizes[i] == 0)
            continue;
        fp_random random = fp_random_stream(split->spec->seed, stream, i);
        FP_TRY(fp_shuffle(items, (size_t)sizes[i], (size_t)sizes[i], &random, split->context));
    }
    return FP_OK;
}

/* Each cell takes the next of its class's rows. Any that are left at the end stay unused. */
static fp_status copy_cells(uint32_t *indices, const uint32_t *rows_by_class, const fp_split *split)
{
    uint32_t *places;
    FP_TRY(FP_ALLOC(split->context, places, split->clients));
    for (size_t client = 1; client < split->clients; client++)
        places[client] = places[client - 1] + (uint32_t)split->sizes[client - 1];
    const fp_cell *cell = split->cells, *end = cell + split->cell_count;
    for (size_t class_id = 0; class_id < split->data.class_count; class_id++) {
        for (const uint32_t *rows = rows_by_class; cell < end && cell->class_id == class_id;
             cell++) {
            FP_TRY(fp_check_stop(split->context));
            memcpy(indices + places[cell->client], rows, (size_t)cell->rows * sizeof *rows);
            places[cell->client] += (uint32_t)cell->rows;
            rows += cell->rows;
        }
        rows_by_class += split->data.class_rows[class_id];
    }
    return FP_OK;
}

static fp_status deal_cells(uint32_t *indices, fp_split *split)
{
    const fp_data_set *data = &split->data;
    uint32_t *rows;
    FP_TRY(FP_ALLOC(split->context, rows, data->rows));
    FP_TRY(data->row_keys.keys ? fp_list_rows_by_class(rows, data, split->context)
                               : fp_number_items(rows, (size_t)data->rows, split->context));
    /* A shard is a run of the sorted rows, and stays one. */
    const bool mixes = split->spec->scheme != FP_SPLIT_SHARDS;
    if (mixes)
        FP_TRY(
            shuffle_each(rows, data->class_rows, data->class_count, FP_STREAM_SPLIT_ROWS, split));
    FP_TRY(copy_cells(indices, rows, split));
    /* Otherwise a client that reads its rows in order would meet one class after another. */
    if (mixes && data->class_count > 1)
        FP_TRY(shuffle_each(indices, split->sizes, split->clients, FP_STREAM_SPLIT_ORDER, split));
    return FP_OK;
}

fp_status fp_deal_indices(uint32_t **indices, fp_split *split)
{
    const fp_split_scheme scheme = split->spec->scheme;
    FP_TRY(FP_ALLOC(split->context, *indices, split->data.rows - split->rows_unused));
    const fp_arena before = split->context->arena;
    if (scheme == FP_SPLIT_CONTIGUOUS)
        FP_TRY(fp_number_items(*indices, (size_t)split->data.rows, split->context));
    else if (scheme == FP_SPLIT_ROUND_ROBIN)
        FP_TRY(deal_in_turn(*indices, split));
    else
        FP_TRY(deal_cells(*indices, split));
    fp_arena_rewind(&split->context->arena, &before);
    return FP_OK;
}

/* From counts to row numbers. */
#include "split_state.h"

#include <string.h>

static void deal_in_turn(uint32_t *indices, const fp_split *split)
{
    for (size_t client = 0; client < split->clients; client++) {
        for (size_t row = client; row < (size_t)split->data.rows; row += split->clients)
            *indices++ = (uint32_t)row;
    }
}

static void shuffle_each(uint32_t *items, const int64_t *sizes, size_t count, int64_t seed,
                         fp_stream stream)
{
    for (size_t i = 0; i < count; items += sizes[i++]) {
        fp_random random = fp_random_stream(seed, stream, i);
        fp_random_shuffle(items, (size_t)sizes[i], (size_t)sizes[i], &random);
    }
}

static fp_status deal_cells(uint32_t *indices, fp_split *split)
{
    const fp_data_set *data = &split->data;
    uint32_t *rows = data->by_class, *places;
    if (!rows) {
        FP_TRY(FP_ALLOC(split->context, rows, data->rows));
        fp_count_up(rows, (size_t)data->rows);
    }
    /* A shard is a run of the sorted rows, and stays one. */
    const bool mixes = split->spec->scheme != FP_SPLIT_SHARDS;
    if (mixes)
        shuffle_each(rows, data->class_rows, data->class_count, split->spec->seed,
                     FP_STREAM_SPLIT_ROWS);

    FP_TRY(FP_ALLOC(split->context, places, split->clients));
    for (size_t client = 1; client < split->clients; client++)
        places[client] = places[client - 1] + (uint32_t)split->sizes[client - 1];
    for (const fp_cell *cell = split->cells; cell < split->cells + split->cell_count; cell++) {
        memcpy(indices + places[cell->client], rows, (size_t)cell->rows * sizeof *rows);
        places[cell->client] += (uint32_t)cell->rows;
        rows += cell->rows;
    }
    /* Otherwise a client that reads its rows in order would meet one class after another. */
    if (mixes && data->class_count > 1)
        shuffle_each(indices, split->sizes, split->clients, split->spec->seed,
                     FP_STREAM_SPLIT_ORDER);
    return FP_OK;
}

fp_status fp_deal_indices(uint32_t **indices, fp_split *split)
{
    const fp_split_scheme scheme = split->spec->scheme;
    FP_TRY(FP_ALLOC(split->context, *indices, split->data.rows));
    const fp_arena before = split->context->arena;
    if (scheme == FP_SPLIT_CONTIGUOUS)
        fp_count_up(*indices, (size_t)split->data.rows);
    else if (scheme == FP_SPLIT_ROUND_ROBIN)
        deal_in_turn(*indices, split);
    else
        FP_TRY(deal_cells(*indices, split));
    fp_arena_rewind(&split->context->arena, &before);
    return FP_OK;
}

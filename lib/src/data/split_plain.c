/* The schemes that fix each client's size first: all but dirichlet and classes-per-client. */
#include "algorithms/apportion.h"
#include "algorithms/shuffle.h"
#include "base/stop.h"
#include "split_state.h"

#include <assert.h>

enum {
    /* A hypergeometric draw for a cell costs about as much as shuffling so many rows. */
    ROWS_PER_DRAW = 16,
    STEPS_PER_DRAW = 60,
};

static int64_t even_size(const fp_split *split, size_t client)
{
    return fp_even_part(split->data.rows, (int64_t)split->clients, (int64_t)client);
}

/* owners[] has a client for each row, class by class. An unused row has the number of clients. */
static fp_status tally_owners(fp_split *split, const uint32_t *owners)
{
    uint32_t *tallies;
    FP_TRY(FP_ALLOC(split->context, tallies, split->clients + 1));
    FP_TRY(fp_reserve_cells(split, fp_table_cells(split), 0));
    for (size_t class_id = 0; class_id < split->data.class_count; class_id++) {
        const uint32_t *end = owners + split->data.class_rows[class_id];
        for (const uint32_t *owner = owners; owner < end; owner++) {
            FP_TRY(fp_check_stop(split->context));
            tallies[*owner]++;
        }
        tallies[split->clients] = 0;
        for (; owners < end; owners++) {
            FP_TRY(fp_check_stop(split->context));
            fp_add_cell(split, *owners, class_id, tallies[*owners]);
            tallies[*owners] = 0;
        }
    }
    return FP_OK;
}

static fp_status mix_by_shuffle(fp_split *split, const int64_t *sizes, fp_random *random)
{
    const size_t rows = (size_t)split->data.rows;
    uint32_t *owners;
    FP_TRY(FP_ALLOC(split->context, owners, rows));
    for (size_t client = 0, at = 0; client <= split->clients; client++) {
        FP_TRY(fp_check_stop(split->context));
        const int64_t size = client < split->clients ? sizes[client] : split->rows_unused;
        for (int64_t i = 0; i < size; i++)
            owners[at++] = (uint32_t)client;
    }
    FP_TRY(fp_shuffle(owners, rows, rows, random, split->context));
    return tally_owners(split, owners);
}

/* Gives each client sizes[client] rows, drawn without regard to their class. */
static fp_status mix_classes(fp_split *split, const int64_t *sizes)
{
    const fp_data_set *data = &split->data;
    const int64_t cells = fp_table_cells(split);
    fp_random random = fp_random_stream(split->spec->seed, FP_STREAM_SPLIT_COUNTS, 0);
    if (data->class_count > 1 && data->rows <= FP_MIN(cells * ROWS_PER_DRAW, FP_MAX_CELLS))
        return mix_by_shuffle(split, sizes, &random);
    if (cells > FP_MAX_CELLS)
        return fp_fail(split->context, FP_OVER_LIMIT, fp_at("clients"),
                       "times the classes is %" PRId64
                       ", and with so many rows the limit is %d: use fewer clients",
                       cells, FP_MAX_CELLS);
    FP_TRY(fp_spend(split->context, (cells - (int64_t)split->clients) * STEPS_PER_DRAW));
    FP_TRY(fp_reserve_cells(split, cells, 0));
    int64_t undealt = data->rows;
    for (size_t class_id = 0; class_id < data->class_count;
         undealt -= data->class_rows[class_id++]) {
        int64_t left = data->class_rows[class_id], places = undealt;
        for (size_t client = 0; left > 0 && client < split->clients; client++) {
            FP_TRY(fp_check_stop(split->context));
            const int64_t room = sizes[client] - split->sizes[client];
            const int64_t rows = fp_random_hypergeometric(&random, room, left, places);
            fp_add_cell(split, client, class_id, rows);
            left -= rows;
            places -= room;
        }
    }
    return FP_OK;
}

fp_status fp_split_iid(fp_split *split)
{
    int64_t *sizes;
    FP_TRY(FP_ALLOC(split->context, sizes, split->clients));
    for (size_t client = 0; client < split->clients; client++)
        sizes[client] = even_size(split, client);
    return mix_classes(split, sizes);
}

static fp_status draw_weights(const double **drawn, const fp_split *split)
{
    double *weights, largest = -INFINITY;
    FP_TRY(fp_draw_log_weights(&weights, split->spec->sigma, split));
    for (size_t i = 0; i < split->clients; i++)
        largest = FP_MAX(largest, weights[i]);
    for (size_t i = 0; i < split->clients; i++) {
        FP_TRY(fp_check_stop_at(split->context, i));
        weights[i] = fp_whole_weight(weights[i] - largest);
    }
    *drawn = weights;
    return FP_OK;
}

static fp_status split_exactly(fp_split *split)
{
    fp_wide total = 0;
    for (size_t i = 0; i < split->clients; i++)
        total += split->spec->sizes[i];
    if (total > split->data.rows)
        return fp_fail(split->context, FP_INFEASIBLE, fp_at("sizes"),
                       "add up to %.0f rows, but the data set has %" PRId64
                       ": lower them, or give them as \"weights\"",
                       (double)total, split->data.rows);
    split->rows_unused = split->data.rows - (int64_t)total;
    return mix_classes(split, split->spec->sizes);
}

fp_status fp_split_sizes(fp_split *split)
{
    if (split->spec->sizes)
        return split_exactly(split);
    const double *weights = split->spec->weights;
    if (!weights)
        FP_TRY(draw_weights(&weights, split));
    int64_t *sizes;
    FP_TRY(FP_ALLOC(split->context, sizes, split->clients));
    FP_TRY(fp_apportion(sizes, split->data.rows, weights, split->clients, split->context));
    FP_TRY(fp_raise_to_minimum(sizes, split));
    return mix_classes(split, sizes);
}

/* Each class starts with the client at which the last one stopped, which keeps the sizes even. */
fp_status fp_split_stratified(fp_split *split)
{
    const int64_t clients = (int64_t)split->clients;
    assert(clients > 0);
    FP_TRY(fp_reserve_cells(split, fp_table_cells(split), 0));
    int64_t first = 0;
    for (size_t class_id = 0; class_id < split->data.class_count; class_id++) {
        const int64_t rows = split->data.class_rows[class_id];
        for (int64_t i = 0; i < FP_MIN(rows, clients); i++) {
            FP_TRY(fp_check_stop(split->context));
            fp_add_cell(split, (size_t)((first + i) % clients), class_id,
                        fp_even_part(rows, clients, i));
        }
        first = (first + rows) % clients;
    }
    return FP_OK;
}

/*
 * Cuts the rows, class by class, into shards. Shard number `client * each + i` is one of `each`
 * even parts of an even size, and `order` lists the numbers as they are cut.
 */
static fp_status cut_shards(fp_split *split, const uint32_t *order, int64_t each)
{
    const int64_t shards = (int64_t)split->clients * each;
    FP_TRY(fp_reserve_cells(split, shards + (int64_t)split->data.class_count, 0));
    size_t class_id = 0;
    int64_t left = split->data.class_rows[0];
    for (int64_t i = 0; i < shards; i++) {
        FP_TRY(fp_check_stop(split->context));
        const size_t client = (size_t)(order[i] / each);
        for (int64_t wanted = fp_even_part(even_size(split, client), each, order[i] % each);
             wanted > 0;) {
            while (left == 0)
                left = split->data.class_rows[++class_id];
            const int64_t rows = FP_MIN(wanted, left);
            fp_add_cell(split, client, class_id, rows);
            wanted -= rows;
            left -= rows;
        }
    }
    return FP_OK;
}

fp_status fp_split_shards(fp_split *split)
{
    const int64_t each = split->spec->shards_per_client;
    const size_t shards = split->clients * (size_t)each;
    if ((int64_t)shards > split->data.rows)
        return fp_fail(split->context, FP_INFEASIBLE, fp_at("shards_per_client"),
                       "makes %zu shards of only %" PRId64 " rows: lower it, or use fewer clients",
                       shards, split->data.rows);
    uint32_t *order;
    FP_TRY(FP_ALLOC(split->context, order, shards));
    FP_TRY(fp_number_items(order, shards, split->context));
    fp_random random = fp_random_stream(split->spec->seed, FP_STREAM_SPLIT_COUNTS, 0);
    FP_TRY(fp_shuffle(order, shards, shards, &random, split->context));
    return cut_shards(split, order, each);
}

/* For labelled rows, under a scheme that goes by a row's number. */
static fp_status tally_by_number(fp_split *split, bool in_turn)
{
    const size_t rows = (size_t)split->data.rows, clients = split->clients;
    const size_t size = rows / clients, in_larger_blocks = rows % clients * (size + 1);
    uint32_t *owners;
    FP_TRY(FP_ALLOC(split->context, owners, rows));
    FP_TRY(fp_list_rows_by_class(owners, &split->data, split->context));
    for (size_t i = 0; i < rows; i++) {
        FP_TRY(fp_check_stop_at(split->context, i));
        const size_t row = owners[i];
        if (in_turn)
            owners[i] = (uint32_t)(row % clients);
        else if (row < in_larger_blocks)
            owners[i] = (uint32_t)(row / (size + 1));
        else
            owners[i] = (uint32_t)((row - rows % clients) / size);
    }
    return tally_owners(split, owners);
}

fp_status fp_split_contiguous(fp_split *split)
{
    if (split->data.row_keys.keys)
        return tally_by_number(split, false);
    uint32_t *order;
    FP_TRY(FP_ALLOC(split->context, order, split->clients));
    fp_count_up(order, split->clients);
    return cut_shards(split, order, 1);
}

fp_status fp_split_round_robin(fp_split *split)
{
    return split->data.row_keys.keys ? tally_by_number(split, true) : fp_split_stratified(split);
}

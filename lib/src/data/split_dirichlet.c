/* Label skew by a Dirichlet draw for each class, and the fewest moves that then meet the sizes. */
#include "algorithms/shuffle.h"
#include "algorithms/sort.h"
#include "base/stop.h"
#include "split_state.h"

enum {
    STEPS_PER_DRAW = 20
};

/* The shares are laid end to end and cut at a random offset, so that rounding favours nobody. */
static fp_status share_class(fp_split *split, size_t class_id, double *weights)
{
    fp_random random = fp_random_stream(split->spec->seed, FP_STREAM_SPLIT_COUNTS, class_id);
    double largest = -INFINITY;
    for (size_t i = 0; i < split->clients; i++) {
        FP_TRY(fp_check_stop_at(split->context, i));
        weights[i] = fp_random_log_gamma(&random, split->spec->alpha);
        largest = FP_MAX(largest, weights[i]);
    }
    int64_t total = 0;
    for (size_t i = 0; i < split->clients; i++) {
        FP_TRY(fp_check_stop_at(split->context, i));
        weights[i] = fp_whole_weight(weights[i] - largest);
        total += (int64_t)weights[i];
    }
    fp_wide carried = fp_random_below(&random, (uint64_t)total);
    for (size_t i = 0; i < split->clients; i++) {
        FP_TRY(fp_check_stop_at(split->context, i));
        carried += (fp_wide)(int64_t)weights[i] * split->data.class_rows[class_id];
        if (carried >= total) {
            const int64_t rows = (int64_t)(carried / total);
            carried -= (fp_wide)rows * total;
            fp_add_cell(split, i, class_id, rows);
        }
    }
    return FP_OK;
}

/* The largest clients keep the odd rows, so that fewer move. */
static fp_status even_out(int64_t *targets, fp_split *split)
{
    fp_keyed *order;
    FP_TRY(FP_ALLOC(split->context, order, split->clients));
    for (size_t i = 0; i < split->clients; i++) {
        FP_TRY(fp_check_stop_at(split->context, i));
        order[i] = (fp_keyed){~(uint64_t)split->sizes[i], i};
    }
    FP_TRY(fp_sort(order, split->clients, split->context));
    for (size_t rank = 0; rank < split->clients; rank++) {
        FP_TRY(fp_check_stop_at(split->context, rank));
        const size_t client = order[rank].index;
        targets[client] = fp_even_part(split->data.rows, (int64_t)split->clients, (int64_t)rank);
        split->rows_moved += FP_MAX(targets[client] - split->sizes[client], 0);
    }
    return FP_OK;
}

typedef struct row_moves {
    int64_t *unseen; /* each client's drawn rows in the cells still to come */
    int64_t *excess; /* what it has yet to give; below 0, to get */
    uint32_t *queue; /* the clients, in the order in which they get rows */
    size_t served;
} row_moves;

/* Each taker is filled up before the next, so that it gets few classes, as the draw would give. */
static fp_status give_to_takers(fp_split *split, row_moves *moves, size_t class_id, int64_t rows)
{
    while (rows > 0) {
        FP_TRY(fp_check_stop(split->context));
        const uint32_t client = moves->queue[moves->served];
        const int64_t taken = FP_MAX(FP_MIN(rows, -moves->excess[client]), 0);
        fp_add_cell(split, client, class_id, taken);
        moves->excess[client] += taken;
        rows -= taken;
        moves->served += moves->excess[client] >= 0;
    }
    return FP_OK;
}

/* A giver gives the same share of each of its classes, which keeps its mix. */
static fp_status move_rows(fp_split *split, int64_t *targets, size_t spare_cells)
{
    row_moves moves = {.unseen = split->sizes, .excess = targets};
    FP_TRY(FP_ALLOC(split->context, split->sizes, split->clients));
    FP_TRY(FP_ALLOC(split->context, moves.queue, split->clients));
    fp_count_up(moves.queue, split->clients);
    fp_random random = fp_random_stream(split->spec->seed, FP_STREAM_SPLIT_COUNTS, FP_MAX_CLIENTS);
    FP_TRY(fp_shuffle(moves.queue, split->clients, split->clients, &random, split->context));
    for (size_t i = 0; i < split->clients; i++)
        moves.excess[i] = moves.unseen[i] - targets[i];

    /* Rewritten in place: the new cells are too few to catch up with the old. */
    const size_t count = split->cell_count;
    fp_cell *drawn = split->cells + spare_cells;
    for (size_t i = count; i-- > 0;) {
        FP_TRY(fp_check_stop_at(split->context, i));
        drawn[i] = split->cells[i];
    }
    split->cell_count = 0;
    int64_t freed = 0;
    for (size_t i = 0; i < count; i++) {
        FP_TRY(fp_check_stop(split->context));
        const fp_cell cell = drawn[i];
        const int64_t excess = FP_MAX(moves.excess[cell.client], 0),
                      unseen = moves.unseen[cell.client];
        const int64_t given = (int64_t)(((fp_wide)excess * cell.rows + unseen / 2) / unseen);
        moves.excess[cell.client] -= given;
        moves.unseen[cell.client] -= cell.rows;
        freed += given;
        fp_add_cell(split, cell.client, cell.class_id, cell.rows - given);
        if (i + 1 == count || drawn[i + 1].class_id != cell.class_id) {
            FP_TRY(give_to_takers(split, &moves, cell.class_id, freed));
            freed = 0;
        }
    }
    return FP_OK;
}

fp_status fp_split_dirichlet(fp_split *split)
{
    const int64_t draws = fp_table_cells(split);
    if (draws > FP_MAX_DIRICHLET_DRAWS)
        return fp_fail(split->context, FP_OVER_LIMIT, fp_at("clients"),
                       "times the classes is %" PRId64
                       ", and the limit for this scheme is %d: use fewer clients",
                       draws, FP_MAX_DIRICHLET_DRAWS);
    FP_TRY(fp_spend(split->context, draws * STEPS_PER_DRAW));
    const size_t spare_cells = split->clients + split->data.class_count;
    FP_TRY(fp_reserve_cells(split, draws, spare_cells));
    double *weights;
    FP_TRY(FP_ALLOC(split->context, weights, split->clients));
    for (size_t class_id = 0; class_id < split->data.class_count; class_id++) {
        if (split->data.class_rows[class_id] > 0)
            FP_TRY(share_class(split, class_id, weights));
    }

    int64_t *targets;
    FP_TRY(FP_ALLOC(split->context, targets, split->clients));
    memcpy(targets, split->sizes, split->clients * sizeof *targets);
    FP_TRY(split->spec->equal_sizes ? even_out(targets, split)
                                    : fp_raise_to_minimum(targets, split));
    return split->rows_moved > 0 ? move_rows(split, targets, spare_cells) : FP_OK;
}

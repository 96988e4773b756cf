/* How far a split is from even, in its labels and in its sizes. */
#include "algorithms/sort.h"
#include "base/stop.h"
#include "split_state.h"

#define SKEW_STEPS_PER_UNIT 1e12

/* One client's distance from the global mix, added up class by class. */
typedef struct distance {
    double squares;
    int64_t covered_rows; /* of the classes that it has */
    int64_t class_rows;   /* of the class at hand */
} distance;

static fp_status add_class(distance *distances, const fp_cell *first, const fp_cell *end,
                           const fp_split *split)
{
    const int64_t class_rows = split->data.class_rows[first->class_id];
    const double global_root = sqrt((double)class_rows / (double)split->data.rows);
    for (const fp_cell *cell = first; cell < end; cell++) {
        FP_TRY(fp_check_stop(split->context));
        distances[cell->client].class_rows += cell->rows;
    }
    for (const fp_cell *cell = first; cell < end; cell++) {
        FP_TRY(fp_check_stop(split->context));
        distance *own = &distances[cell->client];
        if (own->class_rows == 0)
            continue;
        const double gap =
            sqrt((double)own->class_rows / (double)split->sizes[cell->client]) - global_root;
        *own = (distance){own->squares + gap * gap, own->covered_rows + class_rows, 0};
    }
    return FP_OK;
}

fp_status fp_measure_label_skew(double *hellinger, const fp_split *split)
{
    const fp_arena before = split->context->arena;
    distance *distances;
    FP_TRY(FP_ALLOC(split->context, distances, split->clients));
    const fp_cell *last = split->cells + split->cell_count;
    for (const fp_cell *first = split->cells, *end = first; first < last; first = end) {
        while (end < last && end->class_id == first->class_id)
            end++;
        FP_TRY(add_class(distances, first, end, split));
    }
    double sum = 0, holders = 0;
    for (size_t i = 0; i < split->clients; i++) {
        FP_TRY(fp_check_stop_at(split->context, i));
        if (split->sizes[i] == 0)
            continue;
        const double lacking =
            (double)(split->data.rows - distances[i].covered_rows) / (double)split->data.rows;
        sum += sqrt((distances[i].squares + lacking) / 2);
        holders++;
    }
    *hellinger = holders > 0 ? fp_round_to(sum / holders, SKEW_STEPS_PER_UNIT) : 0;
    fp_arena_rewind(&split->context->arena, &before);
    return FP_OK;
}

fp_status fp_measure_size_skew(double *gini, const fp_split *split)
{
    const fp_arena before = split->context->arena;
    fp_keyed *order;
    FP_TRY(FP_ALLOC(split->context, order, split->clients));
    for (size_t i = 0; i < split->clients; i++) {
        FP_TRY(fp_check_stop_at(split->context, i));
        order[i].key = (uint64_t)split->sizes[i];
    }
    FP_TRY(fp_sort(order, split->clients, split->context));
    const int64_t clients = (int64_t)split->clients;
    fp_wide gaps = 0; /* between each pair of sizes */
    for (int64_t rank = 0; rank < clients; rank++)
        gaps += (fp_wide)(2 * rank + 1 - clients) * (int64_t)order[rank].key;
    const int64_t rows = split->data.rows - split->rows_unused;
    *gini =
        gaps ? fp_round_to((double)gaps / (double)clients / (double)rows, SKEW_STEPS_PER_UNIT) : 0;
    fp_arena_rewind(&split->context->arena, &before);
    return FP_OK;
}

/*
 * Meeting the minimum is a maximum flow: a client takes rows from another holder of one of its
 * classes, who may have to take from a third. Each wave finds how far each client is from one
 * with rows to spare, and lets the farthest take first.
 */
#include "split_holdings.h"

#include <string.h>

#define UNREACHED UINT32_MAX

fp_status fp_open_holdings(fp_holdings *holdings, const fp_split *split)
{
    const size_t each = (size_t)split->spec->classes, classes = split->data.class_count;
    *holdings = (fp_holdings){.split = split, .each = each, .slot_count = split->clients * each};
    fp_context *context = split->context;
    FP_TRY(FP_ALLOC(context, holdings->classes, holdings->slot_count));
    FP_TRY(FP_ALLOC(context, holdings->rows, holdings->slot_count));
    FP_TRY(FP_ALLOC(context, holdings->by_class, holdings->slot_count));
    FP_TRY(FP_ALLOC(context, holdings->sizes, split->clients));
    FP_TRY(FP_ALLOC(context, holdings->client_levels, split->clients));
    FP_TRY(FP_ALLOC(context, holdings->queue, split->clients));
    FP_TRY(FP_ALLOC(context, holdings->starts, classes + 1));
    FP_TRY(FP_ALLOC(context, holdings->class_levels, classes));
    return FP_ALLOC(context, holdings->cursors, classes);
}

void fp_share_holdings(fp_holdings *holdings)
{
    const fp_data_set *data = &holdings->split->data;
    uint32_t *starts = holdings->starts;
    memset(starts, 0, (data->class_count + 1) * sizeof *starts);
    memset(holdings->sizes, 0, holdings->split->clients * sizeof *holdings->sizes);
    for (size_t slot = 0; slot < holdings->slot_count; slot++)
        starts[holdings->classes[slot]]++;
    for (size_t class_id = 0; class_id < data->class_count; class_id++)
        starts[class_id + 1] += starts[class_id];
    for (size_t slot = holdings->slot_count; slot-- > 0;)
        holdings->by_class[--starts[holdings->classes[slot]]] = (uint32_t)slot;
    for (size_t class_id = 0; class_id < data->class_count; class_id++) {
        const uint32_t holders = starts[class_id + 1] - starts[class_id];
        for (uint32_t i = 0; i < holders; i++) {
            const uint32_t slot = holdings->by_class[starts[class_id] + i];
            holdings->rows[slot] = fp_even_part(data->class_rows[class_id], holders, i);
            holdings->sizes[slot / holdings->each] += holdings->rows[slot];
        }
    }
    holdings->steps += (int64_t)(holdings->slot_count + data->class_count);
}

/* Breadth first from the clients with rows to spare. Returns how many the queue then holds. */
static size_t find_levels(fp_holdings *holdings)
{
    const fp_split *split = holdings->split;
    size_t reached = 0;
    memset(holdings->class_levels, 0xff, split->data.class_count * sizeof *holdings->class_levels);
    for (uint32_t client = 0; client < split->clients; client++) {
        const bool spares = holdings->sizes[client] > split->spec->min_rows;
        holdings->client_levels[client] = spares ? 0 : UNREACHED;
        if (spares)
            holdings->queue[reached++] = client;
    }
    for (size_t i = 0; i < reached * holdings->each; i++) {
        const size_t giver = holdings->queue[i / holdings->each];
        const size_t slot = giver * holdings->each + i % holdings->each,
                     class_id = holdings->classes[slot];
        if (holdings->rows[slot] == 1 || holdings->class_levels[class_id] != UNREACHED)
            continue;
        holdings->class_levels[class_id] = holdings->client_levels[giver];
        holdings->cursors[class_id] = holdings->starts[class_id];
        for (uint32_t at = holdings->starts[class_id]; at < holdings->starts[class_id + 1]; at++) {
            const uint32_t taker = (uint32_t)(holdings->by_class[at] / holdings->each);
            if (holdings->client_levels[taker] == UNREACHED) {
                holdings->client_levels[taker] = holdings->client_levels[giver] + 1;
                holdings->queue[reached++] = taker;
            }
        }
    }
    holdings->steps += (int64_t)(2 * holdings->slot_count + split->data.class_count);
    return reached;
}

static bool take_into(fp_holdings *holdings, size_t slot)
{
    const int64_t least = holdings->split->spec->min_rows;
    const size_t taker = slot / holdings->each, class_id = holdings->classes[slot];
    const uint32_t level = holdings->class_levels[class_id];
    uint32_t *cursor = &holdings->cursors[class_id];
    bool took = false;
    while (level < holdings->client_levels[taker] && holdings->sizes[taker] < least &&
           *cursor < holdings->starts[class_id + 1]) {
        const size_t source = holdings->by_class[*cursor], giver = source / holdings->each;
        const int64_t movable =
            holdings->client_levels[giver] == level ? holdings->rows[source] - 1 : 0;
        const int64_t offered =
            level == 0 ? FP_MIN(movable, holdings->sizes[giver] - least) : movable;
        const int64_t rows = FP_MIN(offered, least - holdings->sizes[taker]);
        if (rows <= 0) {
            ++*cursor;
            continue;
        }
        holdings->rows[source] -= rows;
        holdings->sizes[giver] -= rows;
        holdings->rows[slot] += rows;
        holdings->sizes[taker] += rows;
        took = true;
    }
    return took;
}

int64_t fp_fill_holdings(fp_holdings *holdings, int64_t step_limit)
{
    for (bool moved = true; moved && holdings->steps < step_limit;) {
        moved = false;
        for (size_t i = find_levels(holdings); i-- > 0;) {
            for (size_t j = 0; j < holdings->each; j++)
                moved |= take_into(holdings, holdings->queue[i] * holdings->each + j);
        }
    }
    int64_t missing = 0;
    for (size_t client = 0; client < holdings->split->clients; client++)
        missing += FP_MAX(holdings->split->spec->min_rows - holdings->sizes[client], 0);
    return missing;
}

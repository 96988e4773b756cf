/*
 * Meeting the minimum is a maximum flow: a client takes rows from another holder of one of its
 * classes, who may have to take from a third. Each wave finds how far each client is from one
 * with rows to spare, and lets the farthest take first.
 */
#include "split_holdings.h"

#include "base/stop.h"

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

static fp_status sort_slots_by_class(fp_holdings *holdings)
{
    const fp_split *split = holdings->split;
    uint32_t *starts = holdings->starts;
    memset(starts, 0, (split->data.class_count + 1) * sizeof *starts);
    for (size_t slot = 0; slot < holdings->slot_count; slot++) {
        FP_TRY(fp_check_stop_at(split->context, slot));
        starts[holdings->classes[slot]]++;
    }
    for (size_t class_id = 0; class_id < split->data.class_count; class_id++)
        starts[class_id + 1] += starts[class_id];
    for (size_t slot = holdings->slot_count; slot-- > 0;) {
        FP_TRY(fp_check_stop(split->context));
        holdings->by_class[--starts[holdings->classes[slot]]] = (uint32_t)slot;
    }
    return FP_OK;
}

/* Each holder gets one row. The rest are cut where the running sum of the weights falls. */
static fp_status share_by_weight(fp_holdings *holdings, const uint32_t *slots, size_t holders,
                                 int64_t rows, const double *log_weights)
{
    const fp_context *context = holdings->split->context;
    double largest = -INFINITY;
    for (size_t i = 0; i < holders; i++)
        largest = FP_MAX(largest, log_weights[slots[i] / holdings->each]);
    int64_t total = 0;
    for (size_t i = 0; i < holders; i++) {
        FP_TRY(fp_check_stop(context));
        /* The slot keeps its weight until the next loop. */
        const double log_weight = log_weights[slots[i] / holdings->each];
        total += holdings->rows[slots[i]] = (int64_t)fp_whole_weight(log_weight - largest);
    }
    fp_wide carried = total / 2;
    for (size_t i = 0; i < holders && total > 0; i++) {
        FP_TRY(fp_check_stop(context));
        carried += (fp_wide)holdings->rows[slots[i]] * (rows - (int64_t)holders);
        holdings->rows[slots[i]] = 1 + (int64_t)(carried / total);
        carried %= total;
    }
    return FP_OK;
}

fp_status fp_share_holdings(fp_holdings *holdings, const double *log_weights)
{
    const fp_split *split = holdings->split;
    FP_TRY(sort_slots_by_class(holdings));
    memset(holdings->sizes, 0, split->clients * sizeof *holdings->sizes);
    for (size_t class_id = 0; class_id < split->data.class_count; class_id++) {
        const uint32_t *slots = holdings->by_class + holdings->starts[class_id];
        const uint32_t holders = holdings->starts[class_id + 1] - holdings->starts[class_id];
        const int64_t rows = split->data.class_rows[class_id];
        if (log_weights)
            FP_TRY(share_by_weight(holdings, slots, holders, rows, log_weights));
        for (uint32_t i = 0; i < holders; i++) {
            FP_TRY(fp_check_stop(split->context));
            if (!log_weights)
                holdings->rows[slots[i]] = fp_even_part(rows, holders, i);
            holdings->sizes[slots[i] / holdings->each] += holdings->rows[slots[i]];
        }
    }
    holdings->steps += (int64_t)(holdings->slot_count + split->data.class_count);
    return FP_OK;
}

/* Breadth first from the clients with rows to spare. Counts those that the queue then holds. */
static fp_status find_levels(size_t *queued, fp_holdings *holdings)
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
        FP_TRY(fp_check_stop_at(split->context, i));
        const size_t giver = holdings->queue[i / holdings->each];
        const size_t slot = giver * holdings->each + i % holdings->each,
                     class_id = holdings->classes[slot];
        if (holdings->rows[slot] == 1 || holdings->class_levels[class_id] != UNREACHED)
            continue;
        holdings->class_levels[class_id] = holdings->client_levels[giver];
        holdings->cursors[class_id] = holdings->starts[class_id];
        for (uint32_t at = holdings->starts[class_id]; at < holdings->starts[class_id + 1]; at++) {
            FP_TRY(fp_check_stop_at(split->context, at));
            const uint32_t taker = (uint32_t)(holdings->by_class[at] / holdings->each);
            if (holdings->client_levels[taker] == UNREACHED) {
                holdings->client_levels[taker] = holdings->client_levels[giver] + 1;
                holdings->queue[reached++] = taker;
            }
        }
    }
    holdings->steps += (int64_t)(2 * holdings->slot_count + split->data.class_count);
    *queued = reached;
    return FP_OK;
}

static fp_status take_into(bool *took, fp_holdings *holdings, size_t slot)
{
    const int64_t least = holdings->split->spec->min_rows;
    const size_t taker = slot / holdings->each, class_id = holdings->classes[slot];
    const uint32_t level = holdings->class_levels[class_id];
    uint32_t *cursor = &holdings->cursors[class_id];
    while (level < holdings->client_levels[taker] && holdings->sizes[taker] < least &&
           *cursor < holdings->starts[class_id + 1]) {
        FP_TRY(fp_check_stop(holdings->split->context));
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
        *took = true;
    }
    return fp_check_stop(holdings->split->context);
}

fp_status fp_fill_holdings(fp_holdings *holdings, int64_t step_limit)
{
    for (bool moved = true; moved && holdings->steps < step_limit;) {
        moved = false;
        size_t queued;
        FP_TRY(find_levels(&queued, holdings));
        for (size_t i = queued; i-- > 0;) {
            for (size_t j = 0; j < holdings->each; j++)
                FP_TRY(take_into(&moved, holdings, holdings->queue[i] * holdings->each + j));
        }
    }
    holdings->missing = 0;
    for (size_t client = 0; client < holdings->split->clients; client++)
        holdings->missing += FP_MAX(holdings->split->spec->min_rows - holdings->sizes[client], 0);
    return FP_OK;
}

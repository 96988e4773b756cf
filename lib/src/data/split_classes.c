/*
 * The scheme classes-per-client, in which each client has a fixed number of slots, each for another
 * class. First the slots are shared among the classes, so that a larger class gets more holders.
 * Then the classes are dealt to the clients at random, and each class's rows are divided among its
 * holders, evenly or by each client's log-normal weight. If a client is then under the minimum,
 * rows move between the holders of a class. If that is not enough, the classes are dealt again by
 * size, and a random search changes one slot at a time.
 */
#include "algorithms/heap.h"
#include "base/stop.h"
#include "split_holdings.h"

enum {
    SEARCH_STEPS = 20000000,
    STEPS_PER_SLOT = 100,
};

static fp_status check_counts(const fp_split *split)
{
    const int64_t clients = (int64_t)split->clients, each = split->spec->classes;
    int64_t classes = 0, places = 0;
    for (size_t class_id = 0; class_id < split->data.class_count; class_id++) {
        classes += split->data.class_rows[class_id] > 0;
        places += FP_MIN(split->data.class_rows[class_id], clients);
    }
    if (places < clients * each)
        return fp_fail(split->context, FP_INFEASIBLE, fp_at("classes"),
                       "is %" PRId64 ", but the %" PRId64
                       " classes have rows enough to give each client only %" PRId64
                       ": lower it, or use fewer clients",
                       each, classes, places / clients);
    if (classes > clients * each)
        return fp_fail(split->context, FP_INFEASIBLE, fp_at("classes"),
                       "is %" PRId64 ", which leaves some of the %" PRId64
                       " classes with no client: raise it to %" PRId64 ", or use more clients",
                       each, classes, fp_divide_up(classes, clients));
    return FP_OK;
}

/* Shares the slots by D'Hondt's rule, which makes the smallest holding as large as it can be. */
static fp_status count_holders(int64_t *holders, const fp_holdings *holdings)
{
    const fp_split *split = holdings->split;
    fp_heap claims = {0};
    FP_TRY(FP_ALLOC(split->context, claims.items, split->data.class_count));
    for (size_t class_id = 0; class_id < split->data.class_count; class_id++) {
        if (split->data.class_rows[class_id] > 0)
            fp_heap_push(&claims, (fp_keyed){0, class_id});
    }
    for (size_t slot = 0; slot < holdings->slot_count; slot++) {
        FP_TRY(fp_check_stop(split->context));
        const size_t class_id = fp_heap_pop(&claims).index;
        const int64_t rows = split->data.class_rows[class_id];
        if (++holders[class_id] < FP_MIN(rows, (int64_t)split->clients))
            fp_heap_push(
                &claims,
                (fp_keyed){~fp_key_of((double)rows / (double)(holders[class_id] + 1)), class_id});
    }
    return FP_OK;
}

/* Classes are assigned in passes, in each of which every client gets one class. */
typedef struct class_assignment {
    fp_holdings *holdings;
    const int64_t *holders;
    fp_keyed *classes; /* in the order in which they are assigned */
    fp_keyed *clients; /* in this pass's order */
    bool by_size;      /* large pieces first, each to the smallest client; or else at random */
    fp_random random;
} class_assignment;

static fp_status order_clients(class_assignment *assignment, size_t first, size_t end)
{
    for (fp_keyed *client = assignment->clients + first; client < assignment->clients + end;
         client++)
        client->key = assignment->by_size ? (uint64_t)assignment->holdings->sizes[client->index]
                                          : fp_random_next(&assignment->random);
    return fp_sort(assignment->clients + first, end - first, assignment->holdings->split->context);
}

static fp_status assign_classes(class_assignment *assignment)
{
    fp_holdings *holdings = assignment->holdings;
    const fp_split *split = holdings->split;
    for (size_t class_id = 0; class_id < split->data.class_count; class_id++) {
        const uint64_t piece =
            (uint64_t)(split->data.class_rows[class_id] / FP_MAX(assignment->holders[class_id], 1));
        assignment->classes[class_id] = (fp_keyed){
            assignment->by_size ? ~piece : fp_random_next(&assignment->random), class_id};
    }
    FP_TRY(fp_sort(assignment->classes, split->data.class_count, split->context));
    for (size_t client = 0; client < split->clients; client++) {
        FP_TRY(fp_check_stop_at(split->context, client));
        assignment->clients[client].index = client;
        holdings->sizes[client] = 0;
    }
    FP_TRY(order_clients(assignment, 0, split->clients));
    for (size_t i = 0, pass = 0, turn = 0; i < split->data.class_count; i++) {
        const size_t class_id = assignment->classes[i].index,
                     holders = (size_t)assignment->holders[class_id];
        for (size_t dealt = 0; dealt < holders; dealt++) {
            FP_TRY(fp_check_stop(split->context));
            if (turn == split->clients) {
                /* Those that just got this class go behind its next holders, or they would get it
                 * twice. */
                FP_TRY(order_clients(assignment, 0, split->clients - dealt));
                FP_TRY(order_clients(assignment, holders - dealt, split->clients));
                pass++;
                turn = 0;
            }
            const size_t client = assignment->clients[turn++].index;
            holdings->classes[client * holdings->each + pass] = (uint32_t)class_id;
            holdings->sizes[client] += split->data.class_rows[class_id] / (int64_t)holders;
        }
    }
    return FP_OK;
}

/* Shares the classes that each client now holds, and moves rows toward the minimum. */
static fp_status share_and_fill(fp_holdings *holdings, const double *log_weights, int64_t steps)
{
    FP_TRY(fp_share_holdings(holdings, log_weights));
    return fp_fill_holdings(holdings, holdings->steps + steps);
}

/* Whether a choice of classes allows the minimum does not depend on weights, so none are used. */
static fp_status change_holders(class_assignment *assignment, int64_t *holders, int64_t flow_steps)
{
    fp_holdings *holdings = assignment->holdings;
    FP_TRY(fp_spend(holdings->split->context, SEARCH_STEPS));
    assignment->by_size = true;
    FP_TRY(assign_classes(assignment));
    FP_TRY(share_and_fill(holdings, NULL, flow_steps));
    return fp_search_holdings(holdings, holders, holdings->steps + SEARCH_STEPS,
                              &assignment->random);
}

/* Moves rows, and only if that is not enough changes who holds which class. */
static fp_status meet_minimum(class_assignment *assignment, int64_t *holders,
                              const double *log_weights)
{
    fp_holdings *holdings = assignment->holdings;
    const int64_t flow_steps = SEARCH_STEPS + STEPS_PER_SLOT * (int64_t)holdings->slot_count;
    FP_TRY(fp_fill_holdings(holdings, holdings->steps + flow_steps));
    if (holdings->missing > 0 && holdings->each > 1) {
        FP_TRY(change_holders(assignment, holders, flow_steps));
        if (holdings->missing == 0 && log_weights)
            FP_TRY(share_and_fill(holdings, log_weights, flow_steps));
    }
    if (holdings->missing == 0)
        return FP_OK;
    return fp_fail(
        holdings->split->context, FP_INFEASIBLE, fp_at("min_rows"),
        "cannot be met when each client holds just %zu class%s, since some classes are too "
        "small: lower it, or raise \"classes\"",
        holdings->each, holdings->each == 1 ? "" : "es");
}

/* The rows that each client now has beyond those that it was first dealt, class by class. */
static fp_status count_moves(fp_split *split, const fp_holdings *holdings)
{
    int64_t *first_rows;
    FP_TRY(FP_ALLOC(split->context, first_rows, split->clients));
    const fp_cell *cell = split->cells, *last = cell + split->cell_count;
    for (uint32_t class_id = 0; class_id < split->data.class_count; class_id++) {
        const fp_cell *first = cell;
        for (; cell < last && cell->class_id == class_id; cell++) {
            FP_TRY(fp_check_stop(split->context));
            first_rows[cell->client] = cell->rows;
        }
        for (uint32_t at = holdings->starts[class_id]; at < holdings->starts[class_id + 1]; at++) {
            FP_TRY(fp_check_stop_at(split->context, at));
            const size_t slot = holdings->by_class[at];
            split->rows_moved +=
                FP_MAX(holdings->rows[slot] - first_rows[slot / holdings->each], 0);
        }
        for (; first < cell; first++)
            first_rows[first->client] = 0;
    }
    return FP_OK;
}

static fp_status write_cells(fp_split *split, const fp_holdings *holdings)
{
    split->cell_count = 0;
    memset(split->sizes, 0, split->clients * sizeof *split->sizes);
    for (size_t at = 0; at < holdings->slot_count; at++) {
        FP_TRY(fp_check_stop_at(split->context, at));
        const size_t slot = holdings->by_class[at];
        fp_add_cell(split, slot / holdings->each, holdings->classes[slot], holdings->rows[slot]);
    }
    return FP_OK;
}

fp_status fp_split_classes_per_client(fp_split *split)
{
    fp_context *context = split->context;
    FP_TRY(check_counts(split));
    const int64_t slots = (int64_t)split->clients * split->spec->classes;
    FP_TRY(fp_spend(context, slots * STEPS_PER_SLOT));
    FP_TRY(fp_reserve_cells(split, slots, 0));
    fp_holdings holdings;
    int64_t *holders;
    FP_TRY(fp_open_holdings(&holdings, split));
    FP_TRY(FP_ALLOC(context, holders, split->data.class_count));
    FP_TRY(count_holders(holders, &holdings));

    class_assignment assignment = {
        &holdings, holders,
        .random = fp_random_stream(split->spec->seed, FP_STREAM_SPLIT_COUNTS, 0)};
    FP_TRY(FP_ALLOC(context, assignment.classes, split->data.class_count));
    FP_TRY(FP_ALLOC(context, assignment.clients, split->clients));
    FP_TRY(assign_classes(&assignment));
    double *log_weights = NULL;
    if (split->spec->size_sigma > 0)
        FP_TRY(fp_draw_log_weights(&log_weights, split->spec->size_sigma, split));
    FP_TRY(fp_share_holdings(&holdings, log_weights));
    FP_TRY(write_cells(split, &holdings));
    FP_TRY(meet_minimum(&assignment, holders, log_weights));
    FP_TRY(count_moves(split, &holdings));
    return write_cells(split, &holdings);
}

/* classes-per-client: how many clients hold each class, and which. */
#include "algorithms/heap.h"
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

/* D'Hondt's rule, from one holder each, which makes the smallest piece as large as it can be. */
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
        const size_t class_id = fp_heap_pop(&claims).index;
        const int64_t rows = split->data.class_rows[class_id];
        if (++holders[class_id] < FP_MIN(rows, (int64_t)split->clients))
            fp_heap_push(
                &claims,
                (fp_keyed){~fp_key_of((double)rows / (double)(holders[class_id] + 1)), class_id});
    }
    return FP_OK;
}

/* Deals in rounds, in each of which every client gets one class. */
typedef struct dealer {
    fp_holdings *holdings;
    const int64_t *holders;
    fp_keyed *classes; /* in the order of dealing */
    fp_keyed *clients; /* in this round's order */
    bool by_size;      /* large pieces first, each to the smallest client; or else at random */
    fp_random random;
} dealer;

static fp_status line_up(dealer *deal, size_t first, size_t end)
{
    for (fp_keyed *client = deal->clients + first; client < deal->clients + end; client++)
        client->key = deal->by_size ? (uint64_t)deal->holdings->sizes[client->index]
                                    : fp_random_next(&deal->random);
    return fp_sort(deal->clients + first, end - first, deal->holdings->split->context);
}

static fp_status deal_classes(dealer *deal)
{
    fp_holdings *holdings = deal->holdings;
    const fp_split *split = holdings->split;
    for (size_t class_id = 0; class_id < split->data.class_count; class_id++) {
        const uint64_t piece =
            (uint64_t)(split->data.class_rows[class_id] / FP_MAX(deal->holders[class_id], 1));
        deal->classes[class_id] =
            (fp_keyed){deal->by_size ? ~piece : fp_random_next(&deal->random), class_id};
    }
    FP_TRY(fp_sort(deal->classes, split->data.class_count, split->context));
    for (size_t client = 0; client < split->clients; client++) {
        deal->clients[client].index = client;
        holdings->sizes[client] = 0;
    }
    FP_TRY(line_up(deal, 0, split->clients));
    for (size_t i = 0, round = 0, turn = 0; i < split->data.class_count; i++) {
        const size_t class_id = deal->classes[i].index, holders = (size_t)deal->holders[class_id];
        for (size_t dealt = 0; dealt < holders; dealt++) {
            if (turn == split->clients) {
                /* The last round's last clients have this class, so they go behind its next
                 * holders. */
                FP_TRY(line_up(deal, 0, split->clients - dealt));
                FP_TRY(line_up(deal, holders - dealt, split->clients));
                round++;
                turn = 0;
            }
            const size_t client = deal->clients[turn++].index;
            holdings->classes[client * holdings->each + round] = (uint32_t)class_id;
            holdings->sizes[client] += split->data.class_rows[class_id] / (int64_t)holders;
        }
    }
    fp_share_holdings(holdings);
    return FP_OK;
}

static bool can_take(const fp_holdings *holdings, size_t slot, uint32_t class_id)
{
    const uint32_t *own = holdings->classes + slot - slot % holdings->each;
    for (size_t i = 0; i < holdings->each; i++) {
        if (own[i] == class_id)
            return false;
    }
    return true;
}

/* Gives one slot another class, in exchange or outright. False if that would break a rule. */
static bool change_slot(fp_holdings *holdings, size_t slot, size_t partner, bool exchange,
                        const int64_t *holders)
{
    const uint32_t old_class = holdings->classes[slot], new_class = holdings->classes[partner];
    const bool allowed = exchange
                             ? can_take(holdings, partner, old_class)
                             : holders[old_class] > 1 &&
                                   holders[new_class] < holdings->split->data.class_rows[new_class];
    if (!allowed || !can_take(holdings, slot, new_class))
        return false;
    holdings->classes[slot] = new_class;
    holdings->classes[partner] = exchange ? old_class : new_class;
    return true;
}

/* Whether any choice of classes allows the minimum is NP-hard, so this search has a budget. */
static int64_t search_classes(fp_holdings *holdings, int64_t *holders, int64_t missing,
                              fp_random *random)
{
    const int64_t step_limit = holdings->steps + SEARCH_STEPS;
    for (size_t stalled = 0; missing > 0 && holdings->steps++ < step_limit;) {
        size_t slot = fp_random_below(random, holdings->slot_count);
        const size_t partner = fp_random_below(random, holdings->slot_count);
        const uint64_t choice = fp_random_next(random);
        for (size_t tries = 0;
             choice & 2 && tries < holdings->slot_count &&
             holdings->sizes[slot / holdings->each] >= holdings->split->spec->min_rows;
             tries++)
            slot = (slot + 1) % holdings->slot_count;
        const uint32_t old_class = holdings->classes[slot], new_class = holdings->classes[partner];
        holdings->steps += (int64_t)(holdings->slot_count / 4 + holdings->each);
        if (!change_slot(holdings, slot, partner, choice & 1, holders))
            continue;
        fp_share_holdings(holdings);
        const int64_t now_missing = fp_fill_holdings(holdings, step_limit);
        stalled = now_missing < missing ? 0 : stalled + 1;
        if (now_missing > missing && stalled < 4 * holdings->slot_count) {
            holdings->classes[slot] = old_class;
            holdings->classes[partner] = new_class;
            continue;
        }
        stalled = now_missing > missing ? 0 : stalled;
        missing = now_missing;
        holders[old_class] -= !(choice & 1);
        holders[new_class] += !(choice & 1);
    }
    return missing;
}

/* Moves rows, and only if that is not enough changes who holds which class. */
static fp_status meet_minimum(dealer *deal, int64_t *holders)
{
    fp_holdings *holdings = deal->holdings;
    fp_context *context = holdings->split->context;
    const int64_t flow_steps = SEARCH_STEPS + STEPS_PER_SLOT * (int64_t)holdings->slot_count;
    int64_t missing = fp_fill_holdings(holdings, holdings->steps + flow_steps);
    if (missing > 0 && holdings->each > 1) {
        FP_TRY(fp_spend(context, SEARCH_STEPS));
        deal->by_size = true;
        FP_TRY(deal_classes(deal));
        missing = fp_fill_holdings(holdings, holdings->steps + flow_steps);
        missing = search_classes(holdings, holders, missing, &deal->random);
    }
    if (missing == 0)
        return FP_OK;
    return fp_fail(
        context, FP_INFEASIBLE, fp_at("min_rows"),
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
        for (; cell < last && cell->class_id == class_id; cell++)
            first_rows[cell->client] = cell->rows;
        for (uint32_t at = holdings->starts[class_id]; at < holdings->starts[class_id + 1]; at++) {
            const size_t slot = holdings->by_class[at];
            split->rows_moved +=
                FP_MAX(holdings->rows[slot] - first_rows[slot / holdings->each], 0);
        }
        for (; first < cell; first++)
            first_rows[first->client] = 0;
    }
    return FP_OK;
}

static void write_cells(fp_split *split, const fp_holdings *holdings)
{
    split->cell_count = 0;
    memset(split->sizes, 0, split->clients * sizeof *split->sizes);
    for (size_t at = 0; at < holdings->slot_count; at++) {
        const size_t slot = holdings->by_class[at];
        fp_add_cell(split, slot / holdings->each, holdings->classes[slot], holdings->rows[slot]);
    }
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

    dealer deal = {&holdings, holders,
                   .random = fp_random_stream(split->spec->seed, FP_STREAM_SPLIT_COUNTS, 0)};
    FP_TRY(FP_ALLOC(context, deal.classes, split->data.class_count));
    FP_TRY(FP_ALLOC(context, deal.clients, split->clients));
    FP_TRY(deal_classes(&deal));
    write_cells(split, &holdings);
    FP_TRY(meet_minimum(&deal, holders));
    FP_TRY(count_moves(split, &holdings));
    write_cells(split, &holdings);
    return FP_OK;
}

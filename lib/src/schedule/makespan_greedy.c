/* Schedules that take the clients in order, and never move one again. */
#include "makespan.h"

#include "algorithms/tournament.h"
#include "base/numbers.h"
#include "base/stop.h"

enum {
    STEPS_PER_DEAL = 8
};

/* Whether each speed is 1, and each load fits in a word above `worker_bits`. */
static bool loads_can_be_packed(const int64_t *sizes, size_t clients, const double *speeds,
                                size_t workers, int worker_bits)
{
    for (size_t worker = 0; worker < workers; worker++) {
        if (speeds[worker] != 1)
            return false;
    }
    uint64_t total = 0;
    for (size_t client = 0; client < clients; client++)
        total += (uint64_t)sizes[client];
    return total < UINT64_MAX >> worker_bits;
}

/* The usual case. A worker's load and number make one word, so a match takes one comparison. */
static fp_status deal_by_packed_loads(uint32_t *owners, const int64_t *sizes, size_t clients,
                                      size_t workers, int worker_bits, fp_context *context)
{
    const size_t leaves = (size_t)1 << worker_bits;
    uint64_t *nodes;
    FP_TRY(FP_ALLOC(context, nodes, 2 * leaves));
    for (size_t worker = 0; worker < leaves; worker++)
        nodes[leaves + worker] = worker < workers ? worker : UINT64_MAX;
    for (size_t node = leaves - 1; node > 0; node--)
        nodes[node] = nodes[2 * node];

    uint64_t least = 0;
    for (size_t client = 0; client < clients; client++) {
        FP_TRY(fp_check_stop_at(context, client));
        const size_t worker = least & (leaves - 1);
        owners[client] = (uint32_t)worker;
        least += (uint64_t)sizes[client] << worker_bits;
        for (size_t node = leaves + worker; node > 1; node /= 2) {
            nodes[node] = least;
            least = FP_MIN(least, nodes[node ^ 1]);
        }
    }
    return FP_OK;
}

static fp_status deal_by_times(uint32_t *owners, const int64_t *sizes, size_t clients,
                               const double *speeds, size_t workers, fp_context *context)
{
    fp_tournament tree;
    int64_t *loads;
    FP_TRY(fp_tournament_open(&tree, workers, context));
    FP_TRY(FP_ALLOC(context, loads, workers));
    fp_tournament_start(&tree, workers);

    size_t worker = 0;
    for (size_t client = 0; client < clients; client++) {
        FP_TRY(fp_check_stop_at(context, client));
        owners[client] = (uint32_t)worker;
        loads[worker] += sizes[client];
        const fp_keyed free_at = {fp_key_of((double)loads[worker] / speeds[worker]), worker};
        worker = fp_tournament_replay(tree, worker, free_at).index;
    }
    return FP_OK;
}

fp_status fp_deal_to_first_free(uint32_t *owners, const int64_t *sizes, size_t clients,
                                const double *speeds, size_t workers, fp_context *context)
{
    const fp_arena before = context->arena;
    FP_TRY(fp_spend(context, (int64_t)clients * STEPS_PER_DEAL));
    const int worker_bits = __builtin_ctzll(fp_leaves_for(workers));
    if (loads_can_be_packed(sizes, clients, speeds, workers, worker_bits))
        FP_TRY(deal_by_packed_loads(owners, sizes, clients, workers, worker_bits, context));
    else
        FP_TRY(deal_by_times(owners, sizes, clients, speeds, workers, context));
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

/*
 * With unequal speeds, who would finish a client first depends on its size. Sizes only fall, so a
 * match keeps its winner until a known size, and is played again only then: a kinetic tournament.
 */
typedef struct match {
    size_t winner;
    double stale_at; /* at this size or less, this match or one below may have another winner */
} match;

static void play(match *tree, size_t node, double size, const fp_makespan *search)
{
    const match left = tree[2 * node], right = tree[2 * node + 1];
    tree[node] = (match){left.winner, FP_MAX(left.stale_at, right.stale_at)};
    if (right.winner >= search->workers)
        return;
    const double fast = search->speeds[left.winner], slow = search->speeds[right.winner];
    const double fast_load = (double)search->loads[left.winner];
    const double slow_load = (double)search->loads[right.winner];
    if ((slow_load + size) / slow < (fast_load + size) / fast) {
        tree[node].winner = right.winner; /* and smaller sizes only favour it more */
    } else if (slow < fast) {
        const double overtaken_at = (fast_load * slow - slow_load * fast) / (fast - slow);
        tree[node].stale_at = FP_MAX(tree[node].stale_at, FP_MIN(overtaken_at, size - 1));
    }
}

static void play_stale(match *tree, size_t node, double size, const fp_makespan *search)
{
    if (size > tree[node].stale_at)
        return;
    play_stale(tree, 2 * node, size, search);
    play_stale(tree, 2 * node + 1, size, search);
    play(tree, node, size, search);
}

static fp_status deal_to_first_finisher(fp_makespan *search)
{
    const fp_arena before = search->context->arena;
    const size_t leaves = fp_leaves_for(search->workers);
    match *tree;
    FP_TRY(fp_makespan_spend(search, search->clients * STEPS_PER_DEAL * 4));
    FP_TRY(FP_ALLOC(search->context, tree, 2 * leaves));
    for (size_t node = 1; node < 2 * leaves; node++)
        tree[node] = node < leaves ? (match){0, INFINITY} : (match){node - leaves, 0};

    for (size_t client = 0; client < search->clients; client++) {
        FP_TRY(fp_check_stop(search->context));
        const double size = (double)search->sizes[client];
        play_stale(tree, 1, size, search);
        const size_t worker = tree[1].winner;
        search->owners[client] = (uint32_t)worker;
        search->loads[worker] += search->sizes[client];
        for (size_t node = (leaves + worker) / 2; node > 0; node /= 2)
            play(tree, node, size, search);
    }
    fp_arena_rewind(&search->context->arena, &before);
    return FP_OK;
}

/* Longest first, each to the worker that would finish it soonest. */
fp_status fp_makespan_greedy(fp_makespan *search)
{
    if (fp_makespan_has_equal_speeds(search))
        FP_TRY(fp_deal_to_first_free(search->owners, search->sizes, search->clients, search->speeds,
                                     search->workers, search->context));
    else
        FP_TRY(deal_to_first_finisher(search));
    fp_makespan_recount(search);
    return FP_OK;
}

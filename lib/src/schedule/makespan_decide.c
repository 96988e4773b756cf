/*
 * Exhaustive search by bin completion: the largest client left opens a worker, which is then
 * filled in each way that is worth trying. The room left empty may add up to the slack at most.
 */
#include "makespan.h"

#include "base/numbers.h"

#define NOBODY UINT32_MAX

typedef struct decider {
    fp_makespan *search;
    int64_t *capacities;
    bool *opened;
    uint32_t *owners;
    int64_t steps_left;
} decider;

/* The worker that is being filled. */
typedef struct filling {
    uint32_t worker;
    size_t opener;
    int64_t room;
    int64_t most_waste; /* with more room left than this, the filling is not worth trying */
    int64_t slack;
    int64_t smallest; /* of the clients that were left when it was opened */
} filling;

static bool open_worker(decider *tree, size_t client, int64_t slack);

/*
 * Adds clients from rank `from` on. A filling is skipped if a client that was passed over could
 * take the place of a smaller one, since the smaller one then fits wherever that one would go.
 */
static bool fill(decider *tree, filling now, size_t from)
{
    const fp_makespan *search = tree->search;
    tree->steps_left -= 8;
    const size_t first_fit = fp_makespan_first_within(search, now.room);
    int64_t passed_over = 0;
    bool any_fits = false;
    for (size_t client = FP_MAX(from, first_fit); client < search->clients; client++) {
        const int64_t size = search->sizes[client];
        if (--tree->steps_left < 0)
            return false;
        if (tree->owners[client] != NOBODY || size == passed_over)
            continue;
        filling next = now;
        next.room -= size;
        if (passed_over)
            next.most_waste = FP_MIN(now.most_waste, passed_over - size - 1);
        passed_over = size;
        any_fits = true;
        if (next.room > next.most_waste && next.room < now.smallest) {
            if (now.room < 2 * now.smallest)
                break;
            continue;
        }
        tree->owners[client] = now.worker;
        if (fill(tree, next, client + 1))
            return true;
        tree->owners[client] = NOBODY;
    }
    return !any_fits && now.room <= now.most_waste &&
           open_worker(tree, now.opener + 1, now.slack - now.room);
}

static bool open_worker(decider *tree, size_t client, int64_t slack)
{
    const fp_makespan *search = tree->search;
    while (client < search->clients && tree->owners[client] != NOBODY)
        client++;
    if (client == search->clients)
        return true;
    size_t last = search->clients - 1;
    while (tree->owners[last] != NOBODY)
        last--;
    tree->steps_left -= (int64_t)(search->workers + search->clients - last) / 2;

    int64_t tried_capacity = 0;
    for (size_t worker = search->workers; worker-- > 0 && tree->steps_left >= 0;) {
        const int64_t capacity = tree->capacities[worker], room = capacity - search->sizes[client];
        if (tree->opened[worker] || room < 0 || capacity == tried_capacity)
            continue;
        tried_capacity = capacity;
        tree->opened[worker] = true;
        tree->owners[client] = (uint32_t)worker;
        const filling start = {(uint32_t)worker, client, room, slack, slack, search->sizes[last]};
        if (fill(tree, start, client + 1))
            return true;
        tree->owners[client] = NOBODY;
        tree->opened[worker] = false;
    }
    return false;
}

/* The first time at which some worker can hold more. */
static double next_time(const decider *tree)
{
    double time = INFINITY;
    for (size_t worker = 0; worker < tree->search->workers; worker++)
        time = fmin(time, (double)(tree->capacities[worker] + 1) / tree->search->speeds[worker]);
    return time;
}

fp_status fp_makespan_decide(fp_makespan *search, double time, int64_t until)
{
    const fp_arena before = search->context->arena;
    const int64_t allowed = until - search->steps;
    decider tree = {.search = search, .steps_left = allowed - (int64_t)search->clients};
    FP_TRY(FP_ALLOC(search->context, tree.capacities, search->workers));
    FP_TRY(FP_ALLOC(search->context, tree.opened, search->workers));
    FP_TRY(FP_ALLOC(search->context, tree.owners, search->clients));
    int64_t slack = -search->total;
    for (size_t worker = 0; worker < search->workers; worker++) {
        tree.capacities[worker] = fp_makespan_capacity(search, worker, time);
        slack += tree.capacities[worker];
    }
    for (size_t client = 0; client < search->clients; client++)
        tree.owners[client] = NOBODY;

    if (open_worker(&tree, 0, slack)) {
        for (size_t client = 0; client < search->clients; client++)
            search->owners[client] = tree.owners[client];
        fp_makespan_recount(search);
    } else if (tree.steps_left >= 0) {
        search->bound = next_time(&tree);
    }
    fp_arena_rewind(&search->context->arena, &before);
    return fp_makespan_spend(search, (size_t)(allowed - tree.steps_left));
}

/*
 * Exhaustive search by bin completion: the largest client left opens a worker, which is then
 * filled in each way that is worth trying. The slack is the room that all workers
 * have beyond the total cost, so a packing that leaves more than that empty cannot succeed.
 */
#include "makespan.h"

#include "base/numbers.h"

#define NOBODY UINT32_MAX

typedef struct packing_search {
    fp_makespan *search;
    int64_t *capacities;
    bool *opened;
    uint32_t *owners;
    int64_t steps_left;
} packing_search;

/* The worker that is being filled. */
typedef struct filling {
    uint32_t worker;
    size_t opener;
    int64_t room;
    int64_t most_waste; /* with more room left than this, the filling is not worth trying */
    int64_t slack;
    int64_t smallest; /* of the clients that were left when it was opened */
} filling;

static bool open_worker(packing_search *packing, size_t client, int64_t slack);

/*
 * Adds clients from rank `from` on. A filling is skipped if a client that was passed over could
 * take the place of a smaller one, since the smaller one then fits wherever that one would go.
 */
static bool fill(packing_search *packing, filling now, size_t from)
{
    const fp_makespan *search = packing->search;
    packing->steps_left -= 8;
    if (fp_check_stop(search->context) != FP_OK)
        packing->steps_left = -1;
    const size_t first_fit = fp_makespan_first_within(search, now.room);
    int64_t passed_over = 0;
    bool any_fits = false;
    for (size_t client = FP_MAX(from, first_fit); client < search->clients; client++) {
        const int64_t size = search->sizes[client];
        if (--packing->steps_left < 0)
            return false;
        if (packing->owners[client] != NOBODY || size == passed_over)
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
        packing->owners[client] = now.worker;
        if (fill(packing, next, client + 1))
            return true;
        packing->owners[client] = NOBODY;
    }
    return !any_fits && now.room <= now.most_waste &&
           open_worker(packing, now.opener + 1, now.slack - now.room);
}

static bool open_worker(packing_search *packing, size_t client, int64_t slack)
{
    const fp_makespan *search = packing->search;
    while (client < search->clients && packing->owners[client] != NOBODY)
        client++;
    if (client == search->clients)
        return true;
    size_t last = search->clients - 1;
    while (packing->owners[last] != NOBODY)
        last--;
    packing->steps_left -= (int64_t)(search->workers + search->clients - last) / 2;

    int64_t tried_capacity = 0;
    for (size_t worker = search->workers; worker-- > 0 && packing->steps_left >= 0;) {
        const int64_t capacity = packing->capacities[worker],
                      room = capacity - search->sizes[client];
        if (packing->opened[worker] || room < 0 || capacity == tried_capacity)
            continue;
        tried_capacity = capacity;
        packing->opened[worker] = true;
        packing->owners[client] = (uint32_t)worker;
        const filling start = {(uint32_t)worker, client, room, slack, slack, search->sizes[last]};
        if (fill(packing, start, client + 1))
            return true;
        packing->owners[client] = NOBODY;
        packing->opened[worker] = false;
    }
    return false;
}

/* The first time at which some worker can hold more. */
static double next_time(const packing_search *packing)
{
    double time = INFINITY;
    for (size_t worker = 0; worker < packing->search->workers; worker++)
        time =
            fmin(time, (double)(packing->capacities[worker] + 1) / packing->search->speeds[worker]);
    return time;
}

fp_status fp_makespan_decide(fp_makespan *search, double time, int64_t until)
{
    const fp_arena before = search->context->arena;
    const int64_t allowed = until - search->steps;
    packing_search packing = {.search = search, .steps_left = allowed - (int64_t)search->clients};
    FP_TRY(FP_ALLOC(search->context, packing.capacities, search->workers));
    FP_TRY(FP_ALLOC(search->context, packing.opened, search->workers));
    FP_TRY(FP_ALLOC(search->context, packing.owners, search->clients));
    int64_t slack = -search->total;
    for (size_t worker = 0; worker < search->workers; worker++) {
        packing.capacities[worker] = fp_makespan_capacity(search, worker, time);
        slack += packing.capacities[worker];
    }
    for (size_t client = 0; client < search->clients; client++)
        packing.owners[client] = NOBODY;

    if (open_worker(&packing, 0, slack)) {
        for (size_t client = 0; client < search->clients; client++)
            search->owners[client] = packing.owners[client];
        fp_makespan_recount(search);
    } else if (packing.steps_left >= 0) {
        search->bound = next_time(&packing);
    }
    fp_arena_rewind(&search->context->arena, &before);
    return fp_makespan_spend(search, (size_t)(allowed - packing.steps_left));
}

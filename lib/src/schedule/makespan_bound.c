/*
 * Finds a time before which no schedule can end. With unequal speeds, it bisects for the least time
 * at which the workers have room for all clients.
 */
#include "makespan.h"

#include "algorithms/heap.h"
#include "base/numbers.h"
#include "base/stop.h"

/* sums[k] is the total of the k largest clients. */
typedef struct bound_search {
    fp_makespan *search;
    int64_t *sums;
} bound_search;

/*
 * Of the q * workers + r largest clients, the r workers that hold most have r * (q + 1) or more
 * between them. At best those are the smallest, and evenly shared.
 */
static int64_t crowding_bound(const bound_search *bounds)
{
    const size_t workers = bounds->search->workers;
    int64_t bound = 0;
    for (size_t count = 1; count <= bounds->search->clients; count++) {
        const size_t crowded = (count - 1) % workers + 1;
        const size_t held = crowded * ((count - 1) / workers + 1);
        const int64_t load = bounds->sums[count] - bounds->sums[count - held];
        if (load > (fp_wide)bound * (int64_t)crowded)
            bound = fp_divide_up(load, (int64_t)crowded);
    }
    return bound;
}

/* The clients that are too large for a worker must fit on the faster ones. */
static bool lacks_room(const bound_search *bounds, double time)
{
    const fp_makespan *search = bounds->search;
    int64_t room = 0;
    for (size_t worker = 0; worker < search->workers && room < search->total; worker++) {
        const int64_t capacity = fp_makespan_capacity(search, worker, time);
        if (bounds->sums[fp_makespan_first_within(search, capacity)] > room)
            return true;
        room += capacity;
    }
    return room < search->total;
}

fp_status fp_makespan_bound(fp_makespan *search)
{
    const bool equal_speeds = fp_makespan_has_equal_speeds(search);
    const int64_t even_load = fp_divide_up(search->total, (int64_t)search->workers);
    search->bound = (double)FP_MAX(even_load, search->sizes[0]);
    if (fp_makespan_is_solved(search))
        return FP_OK;

    const fp_arena before = search->context->arena;
    bound_search bounds = {.search = search};
    FP_TRY(FP_ALLOC(search->context, bounds.sums, search->clients + 1));
    for (size_t client = 0; client < search->clients; client++) {
        FP_TRY(fp_check_stop_at(search->context, client));
        bounds.sums[client + 1] = bounds.sums[client] + search->sizes[client];
    }
    search->bound = fmax(search->bound, (double)crowding_bound(&bounds));

    /* Positive doubles sort as their bits do, so bisecting the bits ends within 64 steps. */
    uint64_t least = fp_key_of(search->bound), most = fp_key_of(search->best);
    while (!equal_speeds && least < most) {
        const uint64_t middle = least + (most - least) / 2;
        FP_TRY(fp_makespan_spend(search, search->workers * 8));
        if (lacks_room(&bounds, fp_real_of(middle)))
            least = middle + 1;
        else
            most = middle;
    }
    search->bound = fp_real_of(least);
    fp_arena_rewind(&search->context->arena, &before);
    return FP_OK;
}

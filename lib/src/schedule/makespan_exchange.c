/*
 * Descent. Each pass pairs late workers with early ones, and evens out each pair by its best
 * single move or swap. A pass takes linear time, so this is the stage that serves large inputs.
 */
#include "makespan.h"

#include "algorithms/sort.h"
#include "base/numbers.h"

enum {
    STEPS_PER_WORKER = 24, /* to sort them */
    /* A pass may run this far past the budget, which is enough for any usual one to end. */
    SPARE_STEPS_PER_CLIENT = 16,
};

typedef struct exchange_pass {
    fp_makespan *search;
    fp_keyed *by_finish;
    /* Worker w holds members[starts[w] .. starts[w + 1]), the largest first. */
    uint32_t *members;
    size_t *starts;
} exchange_pass;

static double finish_with(const fp_makespan *search, size_t worker, int64_t extra_load)
{
    return (double)(search->loads[worker] + extra_load) / search->speeds[worker];
}

static void list_members(exchange_pass *pass)
{
    const fp_makespan *search = pass->search;
    memset(pass->starts, 0, (search->workers + 1) * sizeof *pass->starts);
    for (size_t client = 0; client < search->clients; client++)
        pass->starts[search->owners[client]]++;
    for (size_t worker = 0; worker < search->workers; worker++)
        pass->starts[worker + 1] += pass->starts[worker];
    for (size_t client = search->clients; client-- > 0;)
        pass->members[--pass->starts[search->owners[client]]] = (uint32_t)client;
}

/* Walks both lists at once. The place past the early worker's last client stands for a move. */
static bool even_out(exchange_pass *pass, size_t late, size_t early)
{
    fp_makespan *search = pass->search;
    const size_t given_end = pass->starts[late + 1], taken_end = pass->starts[early + 1];
    size_t given = pass->starts[late], taken = pass->starts[early];
    size_t best_given = given_end, best_taken = taken_end;
    double best = finish_with(search, late, 0);
    while (given < given_end && taken <= taken_end) {
        const int64_t shift = search->sizes[pass->members[given]] -
                              (taken < taken_end ? search->sizes[pass->members[taken]] : 0);
        const double late_finish = finish_with(search, late, -shift);
        const double early_finish = finish_with(search, early, shift);
        if (FP_MAX(late_finish, early_finish) < best) {
            best = FP_MAX(late_finish, early_finish);
            best_given = given;
            best_taken = taken;
        }
        if (early_finish > late_finish)
            given++;
        else
            taken++;
    }
    if (best_given == given_end)
        return false;
    search->owners[pass->members[best_given]] = (uint32_t)early;
    if (best_taken < taken_end)
        search->owners[pass->members[best_taken]] = (uint32_t)late;
    return true;
}

/*
 * The latest worker may try all others. If none helps it, the descent is over. Each try reads all
 * of its clients, so on a crowded worker the pass must heed the budget too.
 */
static fp_status exchange_once(bool *changed, exchange_pass *pass, int64_t until)
{
    fp_makespan *search = pass->search;
    FP_TRY(fp_makespan_spend(search, search->workers * STEPS_PER_WORKER + search->clients * 4));
    for (size_t worker = 0; worker < search->workers; worker++)
        pass->by_finish[worker] = (fp_keyed){fp_key_of(finish_with(search, worker, 0)), worker};
    FP_TRY(fp_sort(pass->by_finish, search->workers, search->context));
    list_members(pass);

    *changed = false;
    const int64_t last_step =
        FP_MAX(until, search->steps) + (int64_t)search->clients * SPARE_STEPS_PER_CLIENT;
    for (size_t early = 0, late = search->workers - 1; early < late && search->steps < last_step;
         early++) {
        const size_t worker = pass->by_finish[late].index;
        FP_TRY(fp_makespan_spend(search, pass->starts[worker + 1] - pass->starts[worker]));
        if (even_out(pass, worker, pass->by_finish[early].index)) {
            *changed = true;
            late--;
        }
    }
    fp_makespan_recount(search);
    return FP_OK;
}

fp_status fp_makespan_exchange(fp_makespan *search, int64_t until)
{
    const fp_arena before = search->context->arena;
    exchange_pass pass = {.search = search};
    FP_TRY(FP_ALLOC(search->context, pass.by_finish, search->workers));
    FP_TRY(FP_ALLOC(search->context, pass.members, search->clients));
    FP_TRY(FP_ALLOC(search->context, pass.starts, search->workers + 1));
    for (bool changed = true; changed && fp_makespan_goes_on(search, until);)
        FP_TRY(exchange_once(&changed, &pass, until));
    fp_arena_rewind(&search->context->arena, &before);
    return FP_OK;
}

/*
 * Runs the stages of the search, and shares the budget of steps among them. Longest-first gives a
 * first schedule, and the bound tells when to stop. Exchanges between pairs of workers then improve
 * it. Any steps that are left go to a random walk and an exhaustive search, which take turns.
 */
#include "makespan.h"

#include "base/numbers.h"

enum {
    BASE_STEPS = 30000000,
    STEPS_PER_CLIENT = 50,
    FIRST_TURN_STEPS = 20000,
    MOST_CLIENTS_TO_DECIDE = 512, /* the exhaustive search recurses once for each client */
};

/*
 * One turn of the exhaustive search. It first aims at the lower bound. That time leaves the least
 * spare room, so it has the fewest packings to try, and a perfect one is often found sooner than
 * one that is a little worse.
 */
static fp_status search_exhaustively(fp_makespan *search, int64_t steps)
{
    if (search->clients > MOST_CLIENTS_TO_DECIDE)
        return FP_OK;
    const int64_t until = search->steps + steps;
    if (fp_makespan_capacity(search, 0, fp_makespan_just_under_best(search)) >
        (int64_t)search->bound)
        FP_TRY(fp_makespan_decide(search, search->bound, until - steps / 2));
    while (fp_makespan_goes_on(search, until))
        FP_TRY(fp_makespan_decide(search, fp_makespan_just_under_best(search), until));
    return FP_OK;
}

fp_status fp_makespan_solve(fp_makespan *search, double effort)
{
    FP_TRY(FP_ALLOC(search->context, search->owners, search->clients));
    FP_TRY(FP_ALLOC(search->context, search->loads, search->workers));
    FP_TRY(fp_makespan_greedy(search));
    FP_TRY(fp_makespan_bound(search));

    const double budget = effort * (BASE_STEPS + STEPS_PER_CLIENT * (double)search->clients);
    const int64_t until = search->steps + (int64_t)budget;
    if (fp_makespan_goes_on(search, until))
        FP_TRY(fp_makespan_exchange(search, until));
    if (!fp_makespan_goes_on(search, until) || search->workers < 2)
        return FP_OK;

    /* Either search may be the one that succeeds, so they take turns of growing length. */
    fp_walker *walker;
    FP_TRY(fp_walker_create(&walker, search));
    for (int64_t turn_steps = FIRST_TURN_STEPS; fp_makespan_goes_on(search, until);
         turn_steps *= 2) {
        FP_TRY(fp_makespan_walk(walker, FP_MIN(search->steps + turn_steps, until)));
        if (fp_makespan_goes_on(search, until))
            FP_TRY(search_exhaustively(search, FP_MIN(turn_steps / 2, until - search->steps)));
    }
    return FP_OK;
}

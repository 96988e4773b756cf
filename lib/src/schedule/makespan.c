/* Shares the budget of steps among the stages of the search. */
#include "makespan.h"

#include "base/numbers.h"

enum {
    BASE_STEPS = 30000000,
    STEPS_PER_CLIENT = 50,
    FIRST_SLICE_STEPS = 20000,
    MOST_CLIENTS_TO_DECIDE = 512, /* that stage recurses once for each */
};

void fp_makespan_recount(fp_makespan *search)
{
    for (size_t worker = 0; worker < search->workers; worker++)
        search->loads[worker] = 0;
    for (size_t client = 0; client < search->clients; client++)
        search->loads[search->owners[client]] += search->sizes[client];
    search->best = 0;
    for (size_t worker = 0; worker < search->workers; worker++) {
        const double finish = (double)search->loads[worker] / search->speeds[worker];
        search->best = FP_MAX(search->best, finish);
    }
}

int64_t fp_makespan_capacity(const fp_makespan *search, size_t worker, double time)
{
    const double speed = search->speeds[worker];
    int64_t load = (int64_t)FP_MIN(time * speed, (double)search->total);
    /* The product may round the other way from the quotient, which is what counts. */
    while (load < search->total && (double)(load + 1) / speed <= time)
        load++;
    while ((double)load / speed > time)
        load--;
    return load;
}

size_t fp_makespan_first_within(const fp_makespan *search, int64_t size)
{
    size_t first = 0;
    for (size_t count = search->clients; count > 1; count -= count / 2)
        first += search->sizes[first + count / 2] > size ? count / 2 : 0;
    return first + (search->sizes[first] > size);
}

/*
 * The bound comes first: it leaves the least room, so it has the smallest tree, and a perfect
 * packing is found there sooner than anything a little worse.
 */
static fp_status decide_slice(fp_makespan *search, int64_t steps)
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

    /* Which of the two will succeed is not known, so they take turns of growing length. */
    fp_walker *walker;
    FP_TRY(fp_walker_create(&walker, search));
    for (int64_t slice = FIRST_SLICE_STEPS; fp_makespan_goes_on(search, until); slice *= 2) {
        FP_TRY(fp_makespan_walk(walker, FP_MIN(search->steps + slice, until)));
        if (fp_makespan_goes_on(search, until))
            FP_TRY(decide_slice(search, FP_MIN(slice / 2, until - search->steps)));
    }
    return FP_OK;
}

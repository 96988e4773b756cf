/*
 * The search behind fp_plan_schedule. Sizes are whole units, so loads add exactly, and a time is
 * always a load divided by a speed. Clients and workers are numbered by rank, the greatest first.
 */
#ifndef FEDPLAN_MAKESPAN_H
#define FEDPLAN_MAKESPAN_H

#include <fedplan/context.h>

#include <math.h>

typedef struct fp_makespan {
    const int64_t *sizes; /* falling, each above 0 */
    size_t clients;
    int64_t total;        /* of the sizes: below 2^53 */
    const double *speeds; /* falling from 1 */
    size_t workers;       /* at least 1, and no more than clients */

    /* The best schedule so far. */
    uint32_t *owners;
    int64_t *loads;
    double best;

    double bound; /* no schedule finishes sooner */
    int64_t seed;
    int64_t steps;
    fp_context *context;
} fp_makespan;

/* Fills in the best schedule that `effort` finds, and the bound. */
fp_status fp_makespan_solve(fp_makespan *search, double effort);

static inline bool fp_makespan_is_solved(const fp_makespan *search)
{
    return search->best <= search->bound;
}

static inline double fp_makespan_just_under_best(const fp_makespan *search)
{
    return nextafter(search->best, 0);
}

static inline bool fp_makespan_has_equal_speeds(const fp_makespan *search)
{
    return search->speeds[search->workers - 1] == 1;
}

/* Whether a stage that may run until the step count `until` should go on. */
static inline bool fp_makespan_goes_on(const fp_makespan *search, int64_t until)
{
    return search->steps < until && !fp_makespan_is_solved(search);
}

static inline fp_status fp_makespan_spend(fp_makespan *search, size_t steps)
{
    search->steps += (int64_t)steps;
    return fp_spend(search->context, (int64_t)steps);
}

/* Works out `loads` and `best` after a change to `owners`. */
void fp_makespan_recount(fp_makespan *search);

/* The greatest load that the worker finishes by `time`, up to the total. */
int64_t fp_makespan_capacity(const fp_makespan *search, size_t worker, double time);

/* The rank of the largest client no larger than `size`, or `clients`. */
size_t fp_makespan_first_within(const fp_makespan *search, int64_t size);

/* The stages, in the order of their use. Each has a file, which explains it. */

fp_status fp_makespan_greedy(fp_makespan *search);
fp_status fp_makespan_bound(fp_makespan *search);
fp_status fp_makespan_exchange(fp_makespan *search, int64_t until);
/* Finds a schedule that ends by `time`, or raises the bound past it, or runs out of steps. */
fp_status fp_makespan_decide(fp_makespan *search, double time, int64_t until);

typedef struct fp_walker fp_walker;
fp_status fp_walker_create(fp_walker **walker, fp_makespan *search);
/* Looks for better schedules, carrying on from where the last call stopped. */
fp_status fp_makespan_walk(fp_walker *state, int64_t until);

/* Gives each size in turn to the first free worker. Neither list need be in order. */
fp_status fp_deal_to_first_free(uint32_t *owners, const int64_t *sizes, size_t clients,
                                const double *speeds, size_t workers, fp_context *context);

#endif

/*
 * A random walk toward a time just under the best. The energy is the load that lies above the
 * workers' capacities for that time. A move takes a few clients from each of two workers, lists all
 * ways to divide them, and picks any that does not raise the energy. Most moves leave it as it is,
 * but shift spare room around until some reaches a late worker.
 */
#include "makespan.h"

#include "algorithms/shuffle.h"
#include "base/numbers.h"
#include "base/stop.h"

#include <fedplan/random.h>

#define NOBODY UINT32_MAX

enum {
    MOST_FROM_EACH = 4,
    MOST_TAKEN = 2 * MOST_FROM_EACH,
    STEPS_PER_MOVE = 12,
    MOVES_PER_BATCH = 64,
    MOVES_PER_LATE_PICK = 3, /* one in so many starts from a late worker */
    MOVES_PER_RISE = 100, /* one in so many may raise the energy by a unit, to leave a dead end */
};

typedef struct worker {
    int64_t excess; /* its load less its capacity */
    uint32_t last;  /* of its clients, which form a ring */
    uint32_t place; /* in `late`, or NOBODY */
} worker;

struct fp_walker {
    fp_makespan *search;
    fp_random random;
    worker *workers;
    uint32_t *next; /* each client's in its ring */
    uint32_t *late; /* the workers that are over capacity */
    size_t late_count;
    double time;
    int64_t sums[1 << MOST_TAKEN];
    uint8_t choices[(1 << MOST_TAKEN) + 1];
};

static void give(fp_walker *state, worker *to, uint32_t client)
{
    state->next[client] = to->last == NOBODY ? client : state->next[to->last];
    if (to->last != NOBODY)
        state->next[to->last] = client;
    to->last = client;
    to->excess += state->search->sizes[client];
}

/* Takes from the front of the ring and gives to its back, so each client's turn comes. */
static size_t take(uint32_t *taken, fp_walker *state, worker *from, size_t most)
{
    size_t count = 0;
    for (; count < most && from->last != NOBODY; count++) {
        const uint32_t client = state->next[from->last];
        state->next[from->last] = state->next[client];
        from->last = client == from->last ? NOBODY : from->last;
        from->excess -= state->search->sizes[client];
        taken[count] = client;
    }
    return count;
}

static void note_if_late(fp_walker *state, worker *changed)
{
    if (changed->excess > 0 && changed->place == NOBODY) {
        changed->place = (uint32_t)state->late_count;
        state->late[state->late_count++] = (uint32_t)(changed - state->workers);
    } else if (changed->excess <= 0 && changed->place != NOBODY) {
        const uint32_t moved = state->late[--state->late_count];
        state->late[changed->place] = moved;
        state->workers[moved].place = changed->place;
        changed->place = NOBODY;
    }
}

/* Picks which of the taken clients go to `a`, so that neither worker is over `allowed` late. */
static unsigned divide(fp_walker *state, const uint32_t *taken, size_t count, const worker *a,
                       const worker *b, int64_t allowed)
{
    int64_t *sums = state->sums;
    for (size_t i = 0; i < count; i++) {
        const int64_t size = state->search->sizes[taken[i]];
        for (size_t subset = 0; subset < (size_t)1 << i; subset++)
            sums[((size_t)1 << i) + subset] = sums[subset] + size;
    }
    const size_t subsets = (size_t)1 << count;
    const int64_t least = sums[subsets - 1] + b->excess - allowed, most = allowed - a->excess;
    size_t choice_count = 0;
    for (size_t subset = 0; subset < subsets; subset++) {
        state->choices[choice_count] = (uint8_t)subset;
        choice_count += (uint64_t)(sums[subset] - least) <= (uint64_t)(most - least);
    }
    return state->choices[fp_random_below(&state->random, choice_count)];
}

/* Returns the steps that it took. */
static size_t move(fp_walker *state)
{
    fp_random *random = &state->random;
    const size_t workers = state->search->workers;
    const size_t first = fp_random_below(random, MOVES_PER_LATE_PICK) == 0
                             ? state->late[fp_random_below(random, state->late_count)]
                             : fp_random_below(random, workers);
    const size_t second = fp_random_below(random, workers - 1);
    worker *a = &state->workers[first], *b = &state->workers[second + (second >= first)];
    const int64_t allowed = FP_MAX(a->excess, 0) + FP_MAX(b->excess, 0) +
                            (fp_random_below(random, MOVES_PER_RISE) == 0);

    /* Always taking the same number would keep the same clients of a long ring together. */
    const bool long_rings = state->search->clients > MOST_FROM_EACH * workers;
    uint32_t taken[MOST_TAKEN];
    size_t count =
        take(taken, state, a, MOST_FROM_EACH - (long_rings ? fp_random_below(random, 2) : 0));
    count += take(taken + count, state, b, MOST_FROM_EACH);
    const unsigned chosen = divide(state, taken, count, a, b, allowed);
    for (size_t i = 0; i < count; i++)
        give(state, chosen >> i & 1 ? a : b, taken[i]);
    note_if_late(state, a);
    note_if_late(state, b);
    return STEPS_PER_MOVE + ((size_t)1 << count) / 4;
}

fp_status fp_walker_create(fp_walker **walker, fp_makespan *search)
{
    fp_context *context = search->context;
    FP_TRY(FP_ALLOC(context, *walker, 1));
    fp_walker *state = *walker;
    FP_TRY(FP_ALLOC(context, state->workers, search->workers));
    FP_TRY(FP_ALLOC(context, state->late, search->workers));
    FP_TRY(FP_ALLOC(context, state->next, search->clients));
    state->search = search;
    state->random = fp_random_stream(search->seed, FP_STREAM_SCHEDULE, 0);
    uint32_t *order;
    FP_TRY(FP_ALLOC(context, order, search->clients));
    fp_count_up(order, search->clients);
    FP_TRY(fp_shuffle(order, search->clients, search->clients, &state->random, context));
    for (size_t i = 0; i < search->workers; i++)
        state->workers[i] = (worker){.last = NOBODY, .place = NOBODY};
    for (size_t i = 0; i < search->clients; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        give(state, &state->workers[search->owners[order[i]]], order[i]);
    }
    return FP_OK;
}

static void aim_under_best(fp_walker *state)
{
    const fp_makespan *search = state->search;
    const double time = fp_makespan_just_under_best(search);
    for (size_t i = 0; i < search->workers; i++) {
        worker *each = &state->workers[i];
        each->excess +=
            fp_makespan_capacity(search, i, state->time) - fp_makespan_capacity(search, i, time);
        note_if_late(state, each);
    }
    state->time = time;
}

static fp_status record(fp_walker *state)
{
    fp_makespan *search = state->search;
    for (uint32_t i = 0; i < search->workers; i++) {
        const uint32_t last = state->workers[i].last;
        for (uint32_t client = last; client != NOBODY;
             client = state->next[client] == last ? NOBODY : state->next[client]) {
            FP_TRY(fp_check_stop(search->context));
            search->owners[client] = i;
        }
    }
    fp_makespan_recount(search);
    return FP_OK;
}

fp_status fp_makespan_walk(fp_walker *state, int64_t until)
{
    fp_makespan *search = state->search;
    aim_under_best(state);
    while (fp_makespan_goes_on(search, until)) {
        size_t steps = 0;
        for (int i = 0; i < MOVES_PER_BATCH && state->late_count > 0; i++)
            steps += move(state);
        if (state->late_count == 0) {
            FP_TRY(record(state));
            aim_under_best(state);
            steps += search->clients + 4 * search->workers;
        }
        FP_TRY(fp_makespan_spend(search, steps));
    }
    return FP_OK;
}

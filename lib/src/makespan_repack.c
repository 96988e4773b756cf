/*
 * Local search for a target time. No worker is ever over its capacity; the clients that do not fit
 * wait in a pool. Each worker in turn takes the most valuable set from its own clients and the
 * pool's. A client's value starts as its size and rises while it waits, so the ones that are hard
 * to place come to displace the easy ones, until the pool is empty.
 */
#include "makespan.h"

#include "numbers.h"

#include <fedplan/random.h>
#include <stdlib.h>
#include <string.h>
#define P(n, d) (getenv(n) ? atof(getenv(n)) : (d))
static size_t HAND, PHAND;
static double BUMP, DECAY, FLOOR;
static int TIE;

#define NOBODY UINT32_MAX

enum {
    MOST_IN_HAND = 10,
    MOST_SUBSETS = 1 << MOST_IN_HAND,
};

typedef struct subset {
    int64_t size;
    int64_t value;
    unsigned members; /* a bit for each client of the hand */
} subset;

/* A few clients, and those of their subsets that no other beats in both size and value. */
typedef struct hand {
    uint32_t clients[MOST_IN_HAND];
    size_t count;
    subset subsets[MOST_SUBSETS + 1]; /* by rising size, and so by rising value */
    size_t subset_count;
} hand;

struct fp_repacker {
    fp_makespan *search;
    fp_random random;
    int64_t *values;
    int64_t *capacities;
    int64_t *loads;
    uint32_t *first; /* each worker's clients are a list */
    uint32_t *next;
    uint32_t *pool;
    size_t waiting;
    uint32_t *held; /* scratch for one worker's clients */
    hand own, offered;
    subset merged[MOST_SUBSETS + 1];
    size_t turn;
    size_t steps;
};

static void give(fp_repacker *state, size_t worker, uint32_t client)
{
    state->next[client] = state->first[worker];
    state->first[worker] = client;
    state->loads[worker] += state->search->sizes[client];
}

fp_status fp_repacker_create(fp_repacker **repacker, fp_makespan *search)
{
    HAND = (size_t)P("HAND", 6);
    PHAND = (size_t)P("PHAND", 6);
    BUMP = P("BUMP", 0.05);
    DECAY = P("DECAY", 0);
    FLOOR = P("FLOOR", 0);
    TIE = (int)P("TIE", 1);
    fp_context *context = search->context;
    FP_TRY(FP_ALLOC(context, *repacker, 1));
    fp_repacker *state = *repacker;
    FP_TRY(FP_ALLOC(context, state->values, search->clients));
    FP_TRY(FP_ALLOC(context, state->capacities, search->workers));
    FP_TRY(FP_ALLOC(context, state->loads, search->workers));
    FP_TRY(FP_ALLOC(context, state->first, search->workers));
    FP_TRY(FP_ALLOC(context, state->next, search->clients));
    FP_TRY(FP_ALLOC(context, state->pool, search->clients));
    FP_TRY(FP_ALLOC(context, state->held, search->clients));
    state->search = search;
    state->random = fp_random_stream(search->seed, FP_STREAM_SCHEDULE, 0);
    for (size_t worker = 0; worker < search->workers; worker++)
        state->first[worker] = NOBODY;
    for (uint32_t client = 0; client < search->clients; client++) {
        give(state, search->owners[client], client);
        state->values[client] =
            (int64_t)((double)search->sizes[client] / (double)search->sizes[0] * 0x1p36) + 1;
    }
    return FP_OK;
}

static void set_target(fp_repacker *state, double time)
{
    const fp_makespan *search = state->search;
    for (size_t worker = 0; worker < search->workers; worker++) {
        state->capacities[worker] = fp_makespan_capacity(search, worker, time);
        while (state->loads[worker] > state->capacities[worker]) {
            const uint32_t client = state->first[worker];
            state->first[worker] = state->next[client];
            state->loads[worker] -= search->sizes[client];
            state->pool[state->waiting++] = client;
        }
    }
    state->steps += search->workers * 4;
}

/* Nemhauser and Ullmann: merges the list with a copy of itself that holds one more client. */
static void extend(fp_repacker *state, hand *cards, subset client, int64_t room)
{
    subset *old = cards->subsets, *out = state->merged;
    const size_t count = cards->subset_count;
    size_t without = 1, with = 0, kept = 1;
    out[0] = old[0];
    old[count].size = INT64_MAX / 2;
    for (;;) {
        subset next = {old[with].size + client.size, old[with].value + client.value,
                       old[with].members | client.members};
        if (next.size < old[without].size)
            with++;
        else
            next = old[without++];
        if (next.size > room)
            break;
        out[kept] = next;
        kept += next.value > out[kept - 1].value;
    }
    memcpy(old, out, kept * sizeof *out);
    cards->subset_count = kept;
    state->steps += with + without + 4;
}

/* Draws a hand from the front of `clients`, which it reorders. */
static void draw(fp_repacker *state, hand *cards, uint32_t *clients, size_t count, size_t most)
{
    cards->count = FP_MIN(count, most);
    if (count > most)
        fp_random_shuffle(clients, count, most, &state->random);
    memcpy(cards->clients, clients, cards->count * sizeof *clients);
}

static void list_subsets(fp_repacker *state, hand *cards, int64_t room)
{
    cards->subsets[0] = (subset){0};
    cards->subset_count = 1;
    for (size_t i = 0; i < cards->count; i++) {
        const uint32_t client = cards->clients[i];
        extend(state, cards, (subset){state->search->sizes[client], state->values[client], 1U << i},
               room);
    }
}

static void offer_pool(fp_repacker *state)
{
    draw(state, &state->offered, state->pool, state->waiting, PHAND);
    list_subsets(state, &state->offered, state->capacities[0]);
}

static void settle(fp_repacker *state, size_t worker, const hand *cards, unsigned members)
{
    for (size_t i = 0; i < cards->count; i++) {
        if (members >> i & 1)
            give(state, worker, cards->clients[i]);
        else
            state->pool[state->waiting++] = cards->clients[i];
    }
}

static bool repack_worker(fp_repacker *state, size_t worker)
{
    hand *own = &state->own;
    const hand *offered = &state->offered;
    size_t count = 0;
    for (uint32_t client = state->first[worker]; client != NOBODY; client = state->next[client])
        state->held[count++] = client;
    state->steps += count + 8;
    draw(state, own, state->held, count, HAND);
    int64_t room = state->capacities[worker] - state->loads[worker], value = 0;
    for (size_t i = 0; i < own->count; i++) {
        room += state->search->sizes[own->clients[i]];
        value += state->values[own->clients[i]];
    }
    list_subsets(state, own, room);

    unsigned kept = 0, taken = 0;
    const subset *keep = own->subsets + own->subset_count - 1;
    for (size_t i = 1; i < offered->subset_count && offered->subsets[i].size <= room; i++) {
        const subset *take = &offered->subsets[i];
        while (keep->size + take->size > room)
            keep--;
        if (keep->value + take->value > value) {
            value = keep->value + take->value;
            kept = keep->members;
            taken = take->members;
        }
    }
    state->steps += offered->subset_count / 2;
    if (!taken)
        return false;

    state->first[worker] = NOBODY;
    state->loads[worker] = 0;
    for (size_t i = own->count; i < count; i++)
        give(state, worker, state->held[i]);
    for (size_t i = offered->count; i-- > 0;)
        state->pool[i] = state->pool[--state->waiting];
    settle(state, worker, own, kept);
    settle(state, worker, offered, taken);
    return true;
}

static void raise_values(fp_repacker *state)
{
    const fp_makespan *search = state->search;
    bool high = false;
    for (size_t i = 0; i < state->waiting; i++) {
        const uint32_t client = state->pool[i];
        const double base = TIE == 1 ? (double)state->values[client]
                            : TIE == 2
                                ? 0x1p36
                                : (double)search->sizes[client] / (double)search->sizes[0] * 0x1p36;
        state->values[client] += (int64_t)(base * BUMP * fp_random_unit(&state->random)) + 1;
        high |= state->values[client] > INT64_C(1) << 56;
    }
    for (size_t client = 0; high && client < search->clients; client++)
        state->values[client] = (state->values[client] >> 16) + 1;
    state->steps += state->waiting;
}

static void record(fp_repacker *state)
{
    fp_makespan *search = state->search;
    for (uint32_t worker = 0; worker < search->workers; worker++) {
        for (uint32_t client = state->first[worker]; client != NOBODY; client = state->next[client])
            search->owners[client] = worker;
    }
    fp_makespan_recount(search);
    state->steps += search->clients * 2;
}

fp_status fp_repack(fp_repacker *state, double time, int64_t until)
{
    fp_makespan *search = state->search;
    set_target(state, time);
    offer_pool(state);
    while (state->waiting > 0 && search->steps < until) {
        bool changed = repack_worker(state, state->turn);
        if (++state->turn == search->workers) {
            state->turn = 0;
            raise_values(state);
            changed = true;
        }
        if (changed)
            offer_pool(state);
        if (state->waiting == 0)
            record(state);
        FP_TRY(fp_makespan_spend(search, state->steps));
        state->steps = 0;
    }
    return FP_OK;
}

#include <fedplan/random.h>

#include "base/numbers.h"
#include "base/stop.h"
#include "shuffle.h"

uint64_t fp_splitmix64(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

fp_random fp_random_stream(int64_t seed, fp_stream stream, uint64_t index)
{
    /* Mixing after each part keeps (seed, index + 1) unrelated to (seed + 1, index). */
    uint64_t key = (uint64_t)seed;
    key = fp_splitmix64(&key) ^ (uint64_t)stream;
    key = fp_splitmix64(&key) ^ index;
    key = fp_splitmix64(&key);
    fp_random random;
    for (size_t i = 0; i < FP_COUNT_OF(random.state); i++)
        random.state[i] = fp_splitmix64(&key);
    return random;
}

void fp_random_shuffle(uint32_t *items, size_t count, size_t picks, fp_random *random)
{
    enum {
        MOST_CACHED_ITEMS = 1 << 17,
        BATCH = 64,
    };
    fp_random local = *random;
    if (count <= MOST_CACHED_ITEMS) {
        for (size_t i = 0; i < picks; i++) {
            const size_t partner = i + fp_random_below(&local, count - i);
            FP_SWAP(items[i], items[partner]);
        }
        *random = local;
        return;
    }
    /* Drawing a batch ahead lets its cache misses overlap. */
    size_t partners[BATCH];
    for (size_t first = 0; first < picks; first += BATCH) {
        const size_t batch = FP_MIN(picks - first, (size_t)BATCH);
        for (size_t i = 0; i < batch; i++) {
            partners[i] = first + i + fp_random_below(&local, count - first - i);
            __builtin_prefetch(&items[partners[i]], 1);
        }
        for (size_t i = 0; i < batch; i++)
            FP_SWAP(items[first + i], items[partners[i]]);
    }
    *random = local;
}

fp_status fp_number_items(uint32_t *items, size_t count, const fp_context *context)
{
    for (size_t first = 0; first < count; first += FP_PASSES_PER_STOP_CHECK) {
        FP_TRY(fp_check_stop(context));
        const size_t end = FP_MIN(first + FP_PASSES_PER_STOP_CHECK, count);
        for (size_t i = first; i < end; i++)
            items[i] = (uint32_t)i;
    }
    return FP_OK;
}

fp_status fp_shuffle(uint32_t *items, size_t count, size_t picks, fp_random *random,
                     const fp_context *context)
{
    for (size_t first = 0; first < picks; first += FP_PASSES_PER_STOP_CHECK) {
        FP_TRY(fp_check_stop(context));
        fp_random_shuffle(items + first, count - first,
                          FP_MIN(picks - first, FP_PASSES_PER_STOP_CHECK), random);
    }
    return FP_OK;
}

static fp_status sample_dense(int64_t *sample, size_t picks, size_t population, fp_random *random,
                              fp_context *context)
{
    uint32_t *items;
    FP_TRY(FP_ALLOC(context, items, population));
    FP_TRY(fp_number_items(items, population, context));
    FP_TRY(fp_shuffle(items, population, picks, random, context));
    for (size_t i = 0; i < picks; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        sample[i] = items[i];
    }
    return FP_OK;
}

/* A position that no longer holds its own number. Position 0 never is one, so 0 marks a gap. */
typedef struct moved_item {
    int64_t position;
    int64_t item;
} moved_item;

static moved_item *find_moved(moved_item *table, size_t slots, int64_t position)
{
    const uint64_t hash = (uint64_t)position * UINT64_C(0x9e3779b97f4a7c15);
    size_t slot = (size_t)((__uint128_t)hash * slots >> 64);
    while (table[slot].position && table[slot].position != position)
        slot = slot + 1 == slots ? 0 : slot + 1;
    return &table[slot];
}

/* Shuffles an array that exists only where it differs from 0, 1, 2, ... */
static fp_status sample_sparse(int64_t *sample, size_t picks, int64_t population, fp_random *random,
                               fp_context *context)
{
    const size_t slots = picks + picks / 3 + 1;
    moved_item *table;
    FP_TRY(FP_ALLOC(context, table, slots));
    for (int64_t i = 0; i < (int64_t)picks; i++) {
        FP_TRY(fp_check_stop_at(context, (size_t)i));
        sample[i] = i;
    }
    for (int64_t i = 0; i < (int64_t)picks; i++) {
        FP_TRY(fp_check_stop(context));
        const int64_t partner = i + (int64_t)fp_random_below(random, (uint64_t)(population - i));
        if (partner < (int64_t)picks) {
            FP_SWAP(sample[i], sample[partner]);
            continue;
        }
        moved_item *moved = find_moved(table, slots, partner);
        if (!moved->position)
            *moved = (moved_item){partner, partner};
        FP_SWAP(sample[i], moved->item);
    }
    return FP_OK;
}

fp_status fp_random_sample(int64_t *sample, size_t picks, int64_t population, fp_random *random,
                           fp_context *context)
{
    if (population < 0 || picks > (uint64_t)population)
        return fp_fail(context, FP_INVALID, FP_HERE, "a sample cannot exceed its population");
    const fp_arena before = context->arena;
    const bool dense = population <= UINT32_MAX && (size_t)population / 6 <= picks;
    FP_TRY(dense ? sample_dense(sample, picks, (size_t)population, random, context)
                 : sample_sparse(sample, picks, population, random, context));
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

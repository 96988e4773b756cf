/* A binary min-heap of (key, index), in an array that the caller owns. Ties go by lower index. */
#ifndef FEDPLAN_HEAP_H
#define FEDPLAN_HEAP_H

#include "sort.h"

typedef struct fp_heap {
    fp_keyed *items; /* items[0] is the least */
    size_t count;
} fp_heap;

/* One wide comparison, which compiles without a branch. */
static inline bool fp_heap_before(fp_keyed a, fp_keyed b)
{
    return ((__uint128_t)a.key << 64 | a.index) < ((__uint128_t)b.key << 64 | b.index);
}

static inline void fp_heap_lift(fp_heap *heap, size_t hole, fp_keyed item)
{
    for (; hole > 0 && fp_heap_before(item, heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap->items[hole] = heap->items[(hole - 1) / 2];
    heap->items[hole] = item;
}

static inline void fp_heap_push(fp_heap *heap, fp_keyed item)
{
    fp_heap_lift(heap, heap->count++, item);
}

/* The new item mostly belongs near the leaves, so the hole sinks all the way first. */
static inline void fp_heap_replace_least(fp_heap *heap, fp_keyed item)
{
    fp_keyed *items = heap->items;
    const size_t count = heap->count;
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        if (child + 1 < count)
            child += fp_heap_before(items[child + 1], items[child]);
        items[hole] = items[child];
        hole = child;
    }
    fp_heap_lift(heap, hole, item);
}

static inline fp_keyed fp_heap_pop(fp_heap *heap)
{
    const fp_keyed least = heap->items[0];
    heap->count--;
    fp_heap_replace_least(heap, heap->items[heap->count]);
    return least;
}

#endif

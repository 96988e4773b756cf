#include "sort.h"

#include "base/numbers.h"

enum {
    DIGIT_BITS = 8,
    DIGIT_VALUES = 1 << DIGIT_BITS,
    FEW_ITEMS = 48,
};

static void insertion_sort(fp_keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const fp_keyed item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void sort_by_digit(fp_keyed *sorted, const fp_keyed *items, size_t count, int shift)
{
    size_t starts[DIGIT_VALUES] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(items[i].key >> shift) % DIGIT_VALUES]++;
    for (size_t digit = 0, start = 0; digit < DIGIT_VALUES; digit++) {
        const size_t size = starts[digit];
        starts[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        sorted[starts[(items[i].key >> shift) % DIGIT_VALUES]++] = items[i];
}

fp_status fp_sort(fp_keyed *items, size_t count, fp_context *context)
{
    if (count <= FEW_ITEMS) {
        insertion_sort(items, count);
        return FP_OK;
    }
    const fp_arena before = context->arena;
    fp_keyed *from = items, *to;
    FP_TRY(FP_ALLOC(context, to, count));

    uint64_t unsorted_bits = 0;
    for (size_t i = 1; i < count; i++)
        unsorted_bits |= items[i].key ^ items[0].key;
    while (unsorted_bits) {
        const int shift = __builtin_ctzll(unsorted_bits);
        sort_by_digit(to, from, count, shift);
        FP_SWAP(from, to);
        unsorted_bits &= ~((uint64_t)(DIGIT_VALUES - 1) << shift);
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

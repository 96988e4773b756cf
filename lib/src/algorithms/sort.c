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

static fp_status sort_by_digit(fp_keyed *sorted, const fp_keyed *items, size_t count, int shift,
                               const fp_context *context)
{
    size_t starts[DIGIT_VALUES] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(items[i].key >> shift) % DIGIT_VALUES]++;
    for (size_t digit = 0, start = 0; digit < DIGIT_VALUES; digit++) {
        const size_t size = starts[digit];
        starts[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++) {
        FP_TRY(fp_check_stop(context));
        sorted[starts[(items[i].key >> shift) % DIGIT_VALUES]++] = items[i];
    }
    return FP_OK;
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
        FP_TRY(sort_by_digit(to, from, count, shift, context));
        FP_SWAP(from, to);
        unsorted_bits &= ~((uint64_t)(DIGIT_VALUES - 1) << shift);
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

typedef struct merge_sort {
    fp_comparison *compare;
    const void *items;
    uint32_t *spare; /* room for half of the list */
    const fp_context *context;
} merge_sort;

static fp_status sort_halves(uint32_t *order, size_t count, const merge_sort *sort)
{
    if (count < 2)
        return FP_OK;
    const size_t half = count / 2;
    FP_TRY(sort_halves(order, half, sort));
    FP_TRY(sort_halves(order + half, count - half, sort));
    if (sort->compare(sort->items, order[half - 1], order[half]) <= 0)
        return fp_check_stop(sort->context);
    memcpy(sort->spare, order, half * sizeof *order);
    for (size_t left = 0, right = half, out = 0; left < half; out++) {
        FP_TRY(fp_check_stop(sort->context));
        const bool takes_right =
            right < count && sort->compare(sort->items, sort->spare[left], order[right]) > 0;
        order[out] = takes_right ? order[right++] : sort->spare[left++];
    }
    return FP_OK;
}

fp_status fp_sort_by(uint32_t *order, size_t count, fp_comparison *compare, const void *items,
                     fp_context *context)
{
    const fp_arena before = context->arena;
    merge_sort sort = {compare, items, NULL, context};
    FP_TRY(FP_ALLOC(context, sort.spare, count / 2));
    FP_TRY(sort_halves(order, count, &sort));
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

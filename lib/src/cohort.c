#include "cohort.h"

#include "numbers.h"

fp_status fp_cohort_open(fp_cohort *cohort, size_t size, size_t population, fp_context *context)
{
    *cohort = (fp_cohort){.size = size, .population = population, .top_words = population};
    for (size_t level = 0; level < FP_COHORT_LEVELS; level++) {
        cohort->top_words = cohort->top_words / 64 + 1;
        FP_TRY(FP_ALLOC(context, cohort->marks[level], cohort->top_words));
    }
    FP_TRY(FP_ALLOC(context, cohort->members, size));
    fp_count_up(cohort->members, size);
    return FP_ALLOC(context, cohort->scratch, size + cohort->top_words);
}

/* Lists the bits that are set in the given words, and clears them. */
static size_t take_marks(uint32_t *bits, uint64_t *marks, const uint32_t *words, size_t word_count)
{
    size_t count = 0;
    for (size_t i = 0; i < word_count; i++) {
        for (uint64_t word = marks[words[i]]; word; word &= word - 1)
            bits[count++] = words[i] * 64 + (uint32_t)__builtin_ctzll(word);
        marks[words[i]] = 0;
    }
    return count;
}

void fp_cohort_draw(fp_cohort *cohort, fp_random *random)
{
    if (cohort->size == cohort->population)
        return;
    /* Floyd's algorithm: one draw for each member, with no retries. */
    fp_random local = *random;
    for (size_t last = cohort->population - cohort->size; last < cohort->population; last++) {
        size_t bit = fp_random_below(&local, last + 1);
        if (cohort->marks[0][bit / 64] >> bit % 64 & 1)
            bit = last;
        for (size_t level = 0; level < FP_COHORT_LEVELS; level++, bit /= 64)
            cohort->marks[level][bit / 64] |= UINT64_C(1) << bit % 64;
    }
    *random = local;

    fp_count_up(cohort->scratch, cohort->top_words);
    size_t count =
        take_marks(cohort->members, cohort->marks[2], cohort->scratch, cohort->top_words);
    count = take_marks(cohort->scratch, cohort->marks[1], cohort->members, count);
    take_marks(cohort->members, cohort->marks[0], cohort->scratch, count);
}

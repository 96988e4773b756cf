#include "cohort.h"

#include "base/numbers.h"

fp_status fp_cohort_open(fp_cohort *cohort, size_t size, size_t population, fp_context *context)
{
    *cohort = (fp_cohort){.size = size, .population = population, .top_words = population};
    for (size_t level = 0; level < FP_COHORT_LEVELS; level++) {
        cohort->top_words = cohort->top_words / 64 + 1;
        FP_TRY(FP_ALLOC(context, cohort->marks[level], cohort->top_words));
    }
    FP_TRY(FP_ALLOC(context, cohort->members, size + 1));
    fp_count_up(cohort->members, size);
    return FP_ALLOC(context, cohort->scratch, size + cohort->top_words);
}

/*
 * Lists the bits that are set in the given words, and clears them. A word's first `batch` bits are
 * taken with no branch to mispredict, which writes one entry past the last.
 */
static inline size_t take_marks(uint32_t *bits, uint64_t *marks, const uint32_t *words,
                                size_t word_count, int batch)
{
    size_t count = 0;
    for (size_t i = 0; i < word_count; i++) {
        const uint32_t first_bit = words[i] * 64;
        uint64_t word = marks[words[i]];
        marks[words[i]] = 0;
        do {
            for (int taken = 0; taken < batch; taken++, word &= word - 1) {
                bits[count] = first_bit + (uint32_t)__builtin_ctzll(word | UINT64_C(1) << 63);
                count += word != 0;
            }
        } while (word);
    }
    return count;
}

void fp_cohort_draw(fp_cohort *cohort, fp_random *random, const void *table, size_t entry_bytes)
{
    if (cohort->size == cohort->population)
        return;
    /* Floyd's algorithm: one draw for each member, with no retries. */
    fp_random local = *random;
    const size_t population = cohort->population;
    for (size_t last = population - cohort->size; last < population; last++) {
        size_t bit = fp_random_below(&local, last + 1);
        if (cohort->marks[0][bit / 64] >> bit % 64 & 1)
            bit = last;
        __builtin_prefetch((const char *)table + bit * entry_bytes, 0, 2);
        for (size_t level = 0; level < FP_COHORT_LEVELS; level++, bit /= 64)
            cohort->marks[level][bit / 64] |= UINT64_C(1) << bit % 64;
    }
    *random = local;

    fp_count_up(cohort->scratch, cohort->top_words);
    size_t count =
        take_marks(cohort->members, cohort->marks[2], cohort->scratch, cohort->top_words, 1);
    count = take_marks(cohort->scratch, cohort->marks[1], cohort->members, count, 4);
    take_marks(cohort->members, cohort->marks[0], cohort->scratch, count, 1);
}

/* Draws clients without replacement and in order of id, in time that follows the cohort alone. */
#ifndef FEDPLAN_COHORT_H
#define FEDPLAN_COHORT_H

#include <fedplan/random.h>

enum {
    FP_COHORT_LEVELS = 3
};

typedef struct fp_cohort {
    uint32_t *members;
    size_t size;
    size_t population;
    /* Level 0 has a bit for each client, and each level above it a bit for each word below. */
    uint64_t *marks[FP_COHORT_LEVELS];
    size_t top_words;
    uint32_t *scratch;
} fp_cohort;

fp_status fp_cohort_open(fp_cohort *cohort, size_t size, size_t population, fp_context *context);

/* Fills `members`, and meanwhile has the CPU fetch their entries of `table`, which is read next. */
void fp_cohort_draw(fp_cohort *cohort, fp_random *random, const void *table, size_t entry_bytes);

#endif

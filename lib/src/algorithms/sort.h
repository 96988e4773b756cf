/* Stable sorts that can be stopped, so that ties never depend on the C library's qsort. */
#ifndef FEDPLAN_SORT_H
#define FEDPLAN_SORT_H

#include <fedplan/context.h>

#include <string.h>

typedef struct fp_keyed {
    uint64_t key;
    size_t index;
} fp_keyed;

/* A key that sorts as the real does, which must be at least 0. Use ~key for falling order. */
static inline uint64_t fp_key_of(double value)
{
    uint64_t key;
    value += 0.0; /* turns -0 into 0 */
    memcpy(&key, &value, sizeof key);
    return key;
}

/* The inverse of fp_key_of. */
static inline double fp_real_of(uint64_t key)
{
    double value;
    memcpy(&value, &key, sizeof value);
    return value;
}

/* By rising key, in linear time. Equal keys keep their order. */
fp_status fp_sort(fp_keyed *items, size_t count, fp_context *context);

/* Below 0 if entry `a` of `items` goes before entry `b`, as with qsort. */
typedef int fp_comparison(const void *items, size_t a, size_t b);

/* For what has no key, such as text: sorts a list of places in `items`. It is stable too. */
fp_status fp_sort_by(uint32_t *order, size_t count, fp_comparison *compare, const void *items,
                     fp_context *context);

#endif

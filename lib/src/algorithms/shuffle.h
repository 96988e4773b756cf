/* For lists so long that a plan must be able to stop part way. */
#ifndef FEDPLAN_SHUFFLE_H
#define FEDPLAN_SHUFFLE_H

#include <fedplan/random.h>

/* Fills items[] with 0, 1, 2, ... */
fp_status fp_number_items(uint32_t *items, size_t count, const fp_context *context);

/* The same draws as fp_random_shuffle. */
fp_status fp_shuffle(uint32_t *items, size_t count, size_t picks, fp_random *random,
                     const fp_context *context);

#endif

/* Under classes-per-client: which classes each client holds, and how many rows of each. */
#ifndef FEDPLAN_SPLIT_HOLDINGS_H
#define FEDPLAN_SPLIT_HOLDINGS_H

#include "split_state.h"

/* Client c has the slots from c * each to (c + 1) * each. A slot never has less than one row. */
typedef struct fp_holdings {
    const fp_split *split;
    size_t each;
    size_t slot_count;
    uint32_t *classes; /* for each slot */
    int64_t *rows;     /* for each slot */
    int64_t *sizes;    /* for each client */

    /* Class k is in the slots by_class[starts[k] .. starts[k + 1]). */
    uint32_t *by_class;
    uint32_t *starts;

    uint32_t *client_levels, *class_levels, *cursors, *queue; /* scratch for fp_fill_holdings */
    int64_t missing; /* the rows by which clients are under the minimum */
    int64_t steps;
} fp_holdings;

fp_status fp_open_holdings(fp_holdings *holdings, const fp_split *split);

/*
 * From `classes`, works out the rest. Each class is shared among its holders in proportion to their
 * weights, or evenly if `log_weights` is NULL.
 */
fp_status fp_share_holdings(fp_holdings *holdings, const double *log_weights);

/* Moves rows between holders of a class toward the minimum, and sets `missing`. */
fp_status fp_fill_holdings(fp_holdings *holdings, int64_t step_limit);

/* Changes one slot's class at a time, until no row is missing or the steps run out. */
fp_status fp_search_holdings(fp_holdings *holdings, int64_t *holders, int64_t step_limit,
                             fp_random *random);

#endif

/* Evens out data that must stay on its workers. docs/balance.md has the rules. */
#ifndef FEDPLAN_BALANCE_H
#define FEDPLAN_BALANCE_H

#include <fedplan/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum fp_balance_scheme {
    FP_BALANCE_KEEP,
    FP_BALANCE_SHUFFLE,
    FP_BALANCE_SUBSAMPLE_TO_MIN,
    FP_BALANCE_REPLICATE_TO_MAX,
    FP_BALANCE_TO_AVG,
} fp_balance_scheme;

typedef enum fp_runtime_balancing {
    FP_RUNTIME_NONE,
    FP_RUNTIME_BASELINE,
    FP_RUNTIME_CYCLE_MIN,
    FP_RUNTIME_CYCLE_AVG,
    FP_RUNTIME_CYCLE_MAX,
    FP_RUNTIME_SCALE_BATCH,
} fp_runtime_balancing;

/* One worker's part of a federated matrix. Corners are {row, column}, and `end` is exclusive. */
typedef struct fp_matrix_range {
    const char *worker; /* optional */
    int64_t begin[2];
    int64_t end[2];
} fp_matrix_range;

typedef struct fp_balance_spec {
    /* One of the two lists, with an entry for each worker. The other is NULL. */
    const int64_t *rows;
    size_t row_count;
    const fp_matrix_range *ranges;
    size_t range_count;

    fp_balance_scheme scheme;
    int64_t seed;
    bool indices;

    bool has_batch_size;
    int64_t batch_size;
    fp_runtime_balancing runtime_balancing;
} fp_balance_spec;

typedef struct fp_row_summary {
    int64_t min_rows;
    int64_t avg_rows; /* rounded down */
    int64_t max_rows;
} fp_row_summary;

typedef struct fp_batches {
    int64_t batch_size;
    int64_t batches_per_epoch;
} fp_batches;

typedef struct fp_balance_plan {
    size_t workers;
    fp_row_summary before;
    fp_row_summary after;
    int64_t rows_added;
    int64_t rows_dropped;

    /* One for each worker. */
    const int64_t *rows_before;
    int64_t *rows_after;
    double *weights;
    fp_batches *batches; /* NULL without a batch size */

    /*
     * On request, each worker's own row numbers: rows_after[0] of them, then rows_after[1], and so
     * on. They are in `indices`, or in `wide_indices` when a worker has 2^32 rows or more.
     */
    uint32_t *indices;
    int64_t *wide_indices;
} fp_balance_plan;

/*
 * A worker's draws depend only on the seed, its position and its rows before and after. Fails with
 * FP_INFEASIBLE at "/rows/N" or "/ranges/N" when an empty worker defeats the scheme.
 */
fp_status fp_plan_balance(fp_balance_plan *plan, const fp_balance_spec *spec, fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

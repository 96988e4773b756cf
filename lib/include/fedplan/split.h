/* Divides one data set among clients, without the data. docs/split.md has the rules. */
#ifndef FEDPLAN_SPLIT_H
#define FEDPLAN_SPLIT_H

#include <fedplan/context.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_MAX_CLASS_LABEL_BYTES 4096

typedef enum fp_split_scheme {
    FP_SPLIT_IID,
    FP_SPLIT_CONTIGUOUS,
    FP_SPLIT_ROUND_ROBIN,
    FP_SPLIT_STRATIFIED,
    FP_SPLIT_DIRICHLET,
    FP_SPLIT_SHARDS,
    FP_SPLIT_CLASSES_PER_CLIENT,
    FP_SPLIT_SIZES,
} fp_split_scheme;

/* Text, or a number when `text` is NULL. The number 7 and the text "7" are the same label. */
typedef struct fp_class_label {
    const char *text;
    int64_t number;
} fp_class_label;

typedef struct fp_class_counts {
    const int64_t *rows;
    const fp_class_label *labels; /* distinct and in any order, or NULL for 0, 1, 2, ... */
    size_t count;
} fp_class_counts;

typedef struct fp_split_spec {
    /* The data set is one of these three. */
    bool has_rows;
    int64_t rows;
    fp_class_counts class_counts;
    const fp_class_label *labels; /* one for each row */
    size_t label_count;

    int64_t clients;
    int64_t min_rows;
    int64_t seed;
    fp_split_scheme scheme;

    double alpha;              /* dirichlet */
    bool equal_sizes;          /* dirichlet */
    int64_t shards_per_client; /* shards */
    int64_t classes;           /* classes-per-client */
    const double *weights;     /* sizes: one for each client, or else sigma */
    size_t weight_count;
    bool has_sigma;
    double sigma;

    /* What to put in the plan. Neither changes what is drawn. */
    bool label_counts;
    bool indices;

    /* In place of `labels`, when all are small whole numbers. It is far quicker, and smaller. */
    const int32_t *label_numbers;

    const int64_t *sizes; /* sizes: the exact rows of each client, in place of weights or sigma */
    size_t size_count;
    double size_sigma; /* classes-per-client: above 0, a class's holders get log-normal shares */

    /* Above 0, the labels are numbers, and are cut by value into that many classes. */
    int64_t bins;
    const double *label_reals; /* in place of `labels`, when all are numbers */
} fp_split_spec;

/* The least and the greatest label in one bin. */
typedef struct fp_bin_range {
    double least, most;
} fp_bin_range;

typedef struct fp_split_plan {
    size_t clients;
    int64_t *rows;           /* for each client */
    fp_class_label *classes; /* sorted */
    size_t class_count;      /* 0 when the data set is a bare count of rows */
    int64_t rows_moved;      /* after the draw, to meet min_rows or equal_sizes */
    double hellinger;        /* from the global label mix: the mean over clients that have rows */
    double gini;             /* of rows[] */

    int64_t *label_counts; /* on request: [client * class_count + class] */
    uint32_t *indices;     /* on request: rows[0] row numbers, then rows[1], and so on */

    int64_t rows_unused; /* those that the spec's `sizes` leave over */

    fp_bin_range *bin_ranges; /* with `bins`: one for each class */
} fp_split_plan;

/*
 * Every row goes to exactly one client, unless `sizes` leave some over. A minimum that cannot be
 * met is FP_INFEASIBLE.
 */
fp_status fp_plan_split(fp_split_plan *plan, const fp_split_spec *spec, fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

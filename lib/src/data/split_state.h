/*
 * The stages of fp_plan_split. A scheme decides only how many rows of each class each client gets.
 * Row numbers are dealt afterwards, so the counts do not depend on the order of the rows.
 */
#ifndef FEDPLAN_SPLIT_STATE_H
#define FEDPLAN_SPLIT_STATE_H

#include "base/numbers.h"

#include <fedplan/limits.h>
#include <fedplan/random.h>
#include <fedplan/split.h>

/* Row r has the key keys[r] - least_key, which is below key_count. Each class has one key. */
typedef struct fp_row_keys {
    const int32_t *keys;
    int32_t least_key;
    size_t key_count;
    uint32_t *class_keys;
} fp_row_keys;

/* A bare count of rows is one class with no label. */
typedef struct fp_data_set {
    int64_t rows;
    size_t class_count;
    fp_class_label *classes; /* sorted; NULL for a bare count */
    int64_t *class_rows;
    fp_row_keys row_keys; /* with no keys, the rows are numbered class by class */
    fp_bin_range *bin_ranges;
} fp_data_set;

/* Some rows of one class that go to one client. */
typedef struct fp_cell {
    uint32_t client;
    uint32_t class_id;
    int64_t rows;
} fp_cell;

typedef struct fp_split {
    const fp_split_spec *spec;
    fp_data_set data;
    size_t clients;
    fp_cell *cells; /* class by class. None is empty, and a client may have several of a class. */
    size_t cell_count;
    int64_t *sizes; /* each client's rows in the cells so far */
    int64_t rows_moved;
    int64_t rows_unused; /* they are in no cell */
    fp_context *context;
} fp_split;

fp_status fp_read_data_set(fp_data_set *data, const fp_split_spec *spec, fp_context *context);
fp_status fp_read_labels(fp_data_set *data, const fp_split_spec *spec, fp_context *context);
/* Each replaces a spec with one that has only its labels, in a form that fp_read_labels takes. */
fp_status fp_bin_labels(fp_split_spec *binned, fp_bin_range **ranges, fp_context *context);
fp_status fp_spell_reals(fp_split_spec *spelled, fp_context *context);
fp_status fp_check_label(fp_class_label label, fp_context *context);
/*
 * Sets data->classes, whose entry i is then classes[order[i]]. It may keep `classes` itself. Its
 * errors and warnings point to FP_HERE.
 */
fp_status fp_sort_classes(fp_data_set *data, uint32_t *order, fp_class_label *classes,
                          fp_context *context);
/* For a data set with keys: its row numbers, class by class. */
fp_status fp_list_rows_by_class(uint32_t *rows, const fp_data_set *data, fp_context *context);

/* Makes room for `most` cells, or for as many as there are rows if that is fewer, plus `spare`. */
fp_status fp_reserve_cells(fp_split *split, int64_t most, size_t spare);

static inline void fp_add_cell(fp_split *split, size_t client, size_t class_id, int64_t rows)
{
    if (rows == 0)
        return;
    split->cells[split->cell_count++] = (fp_cell){(uint32_t)client, (uint32_t)class_id, rows};
    split->sizes[client] += rows;
}

static inline int64_t fp_table_cells(const fp_split *split)
{
    return (int64_t)(split->clients * split->data.class_count);
}

/*
 * e^exponent, for an exponent of at most 0, scaled to a whole number. Rounding keeps libm's last
 * bit, which differs between versions, out of a plan.
 */
static inline double fp_whole_weight(double exponent)
{
    return exponent < -23 ? 0 : rint(exp(exponent) * 0x1p32);
}

/* Each fills in the cells. */
typedef fp_status fp_scheme(fp_split *split);
fp_scheme fp_split_iid, fp_split_sizes, fp_split_contiguous, fp_split_round_robin,
    fp_split_stratified, fp_split_shards, fp_split_dirichlet, fp_split_classes_per_client;

/* Raises the sizes that are under the minimum. The others give in proportion to their surplus. */
fp_status fp_raise_to_minimum(int64_t *sizes, fp_split *split);

/* For each client, sigma times a standard normal draw: the logarithm of its weight. */
fp_status fp_draw_log_weights(double **log_weights, double sigma, const fp_split *split);

fp_status fp_measure_label_skew(double *hellinger, const fp_split *split);
fp_status fp_measure_size_skew(double *gini, const fp_split *split);

fp_status fp_deal_indices(uint32_t **indices, fp_split *split);

#endif

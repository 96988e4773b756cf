/* Labels that are numbers of any kind: cut by value into bins, or else each value a class. */
#include "algorithms/even_cuts.h"
#include "algorithms/sort.h"
#include "base/check.h"
#include "base/real_text.h"
#include "base/stop.h"
#include "split_state.h"

#include <fedplan/decimal.h>

enum {
    STEPS_PER_SORTED_ROW = 16
};

#define SIGN_BIT (UINT64_C(1) << 63)

static fp_status check_finite(double value, size_t row, fp_context *context)
{
    return isfinite(value) ? FP_OK
                           : fp_fail(context, FP_INVALID, fp_at("labels/%zu", row),
                                     "is not a finite number: leave that row out");
}

static fp_status read_value(double *value, const fp_split_spec *spec, size_t row,
                            fp_context *context)
{
    if (!spec->labels) {
        *value = spec->label_reals ? spec->label_reals[row] : spec->label_numbers[row];
        return check_finite(*value, row, context);
    }
    *value = (double)spec->labels[row].number;
    if (!spec->labels[row].text || fp_read_real(value, spec->labels[row].text))
        return FP_OK;
    return fp_fail(context, FP_INVALID, fp_at("labels/%zu", row),
                   "is \"%.60s\", but \"bins\" cuts labels by their value: give a number such as "
                   "2.5, or leave \"bins\" out",
                   spec->labels[row].text);
}

/* As fp_key_of, for either sign. */
static uint64_t key_of_value(double value)
{
    return value < 0 ? SIGN_BIT - fp_key_of(-value) : SIGN_BIT + fp_key_of(value);
}

static double value_of_key(uint64_t key)
{
    return key < SIGN_BIT ? -fp_real_of(SIGN_BIT - key) : fp_real_of(key - SIGN_BIT);
}

static fp_status sort_rows(fp_keyed *sorted, const fp_split_spec *spec, fp_context *context)
{
    for (size_t row = 0; row < spec->label_count; row++) {
        FP_TRY(fp_check_stop(context));
        double value;
        FP_TRY(read_value(&value, spec, row, context));
        sorted[row] = (fp_keyed){key_of_value(value), row};
    }
    return fp_sort(sorted, spec->label_count, context);
}

/* Bin b gets the sorted rows from starts[b] to before starts[b + 1]. Equal values share a bin. */
static fp_status find_bins(uint32_t *starts, size_t *bins, const fp_keyed *sorted, size_t rows,
                           fp_context *context)
{
    uint32_t *rows_below; /* each distinct value */
    FP_TRY(FP_ALLOC(context, rows_below, rows + 1));
    size_t distinct = 0;
    for (uint32_t at = 1; at <= rows; at++) {
        FP_TRY(fp_check_stop_at(context, at));
        if (at == rows || sorted[at].key != sorted[at - 1].key)
            rows_below[++distinct] = at;
    }
    *bins = FP_MIN(*bins, distinct);
    FP_TRY(fp_cut_evenly(starts, *bins, rows_below, distinct, context));
    for (size_t bin = 0; bin <= *bins; bin++)
        starts[bin] = rows_below[starts[bin]];
    return FP_OK;
}

fp_status fp_bin_labels(fp_split_spec *binned, fp_bin_range **ranges, fp_context *context)
{
    const size_t rows = binned->label_count;
    size_t bins = FP_MIN((size_t)binned->bins, rows);
    FP_TRY(fp_spend(context, (int64_t)rows * STEPS_PER_SORTED_ROW));
    int32_t *bin_of_row;
    FP_TRY(FP_ALLOC(context, bin_of_row, rows));
    FP_TRY(FP_ALLOC(context, *ranges, bins));
    const fp_arena before = context->arena;
    fp_keyed *sorted;
    uint32_t *starts;
    FP_TRY(FP_ALLOC(context, sorted, rows));
    FP_TRY(FP_ALLOC(context, starts, bins + 1));
    FP_TRY(sort_rows(sorted, binned, context));
    FP_TRY(find_bins(starts, &bins, sorted, rows, context));
    for (size_t bin = 0; bin < bins; bin++) {
        (*ranges)[bin] = (fp_bin_range){value_of_key(sorted[starts[bin]].key),
                                        value_of_key(sorted[starts[bin + 1] - 1].key)};
        for (size_t at = starts[bin]; at < starts[bin + 1]; at++) {
            FP_TRY(fp_check_stop(context));
            bin_of_row[sorted[at].index] = (int32_t)bin;
        }
    }
    fp_arena_rewind(&context->arena, &before);
    *binned = (fp_split_spec){.label_numbers = bin_of_row, .label_count = rows};
    return FP_OK;
}

static fp_status spell_real(fp_class_label *label, double value, size_t row, fp_context *context)
{
    FP_TRY(check_finite(value, row, context));
    if (value != floor(value))
        return fp_format(&label->text, context, "%s", fp_show_real(value).text);
    if (fabs(value) > (double)FP_MAX_INTEGER)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("labels/%zu", row),
                       "is out of range: whole numbers go up to %" PRId64 " without \"bins\"",
                       FP_MAX_INTEGER);
    label->number = (int64_t)value;
    return FP_OK;
}

fp_status fp_spell_reals(fp_split_spec *spelled, fp_context *context)
{
    fp_class_label *labels;
    FP_TRY(FP_ALLOC(context, labels, spelled->label_count));
    for (size_t row = 0; row < spelled->label_count; row++) {
        FP_TRY(fp_check_stop(context));
        FP_TRY(spell_real(&labels[row], spelled->label_reals[row], row, context));
    }
    *spelled = (fp_split_spec){.labels = labels, .label_count = spelled->label_count};
    return FP_OK;
}

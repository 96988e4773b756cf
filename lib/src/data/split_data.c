/* From a count, class counts or labels to sorted classes. */
#include "base/check.h"
#include "base/stop.h"
#include "split_state.h"

static fp_path place_of(const fp_class_counts *counts, size_t index)
{
    const char *key = counts->labels ? counts->labels[index].text : NULL;
    return key ? fp_at("class_counts/%.170s", fp_at_key(key).text)
               : fp_at("class_counts/%zu", index);
}

static fp_status read_counts(fp_data_set *data, const fp_class_counts *counts, fp_context *context)
{
    FP_TRY(fp_check_list(context, "class_counts", counts->rows, counts->count, 1, FP_MAX_CLIENTS));
    fp_class_label *classes;
    FP_TRY(FP_ALLOC(context, classes, counts->count));
    data->class_count = counts->count;
    for (size_t i = 0; i < counts->count; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        FP_TRY_IN(context, place_of(counts, i),
                  fp_check_count(context, "", counts->rows[i], 0, FP_MAX_INTEGER));
        classes[i] = counts->labels ? counts->labels[i] : (fp_class_label){.number = (int64_t)i};
        FP_TRY_IN(context, fp_at("class_counts"), fp_check_label(classes[i], context));
        data->rows += counts->rows[i];
        if (data->rows > FP_MAX_INTEGER)
            return fp_fail(context, FP_OVER_LIMIT, fp_at("class_counts"),
                           "adds up to more than %" PRId64 " rows, which is the limit",
                           FP_MAX_INTEGER);
    }
    uint32_t *order;
    FP_TRY(FP_ALLOC(context, order, counts->count));
    FP_TRY(FP_ALLOC(context, data->class_rows, counts->count));
    FP_TRY_IN(context, fp_at("class_counts"), fp_sort_classes(data, order, classes, context));
    for (size_t i = 0; i < counts->count; i++)
        data->class_rows[i] = counts->rows[order[i]];
    return FP_OK;
}

static fp_status read_any_labels(fp_data_set *data, fp_split_spec spec, fp_context *context)
{
    const void *labels = spec.labels        ? (const void *)spec.labels
                         : spec.label_reals ? (const void *)spec.label_reals
                                            : spec.label_numbers;
    FP_TRY(fp_check_list(context, "labels", labels, spec.label_count, 1, FP_MAX_CELLS));
    if (spec.bins > 0)
        FP_TRY(fp_bin_labels(&spec, &data->bin_ranges, context));
    else if (spec.label_reals)
        FP_TRY(fp_spell_reals(&spec, context));
    return fp_read_labels(data, &spec, context);
}

fp_status fp_read_data_set(fp_data_set *data, const fp_split_spec *spec, fp_context *context)
{
    *data = (fp_data_set){0};
    const int labelled = !!spec->labels + !!spec->label_numbers + !!spec->label_reals;
    const int given = spec->has_rows + !!spec->class_counts.rows + labelled;
    if (given != 1)
        return fp_fail(context, FP_INVALID, fp_at(labelled ? "labels" : "rows"),
                       "%s: give one of \"rows\", \"class_counts\" and \"labels\"",
                       given ? "describes the data a second time" : "is required");
    if (labelled)
        return read_any_labels(data, *spec, context);
    if (spec->bins > 0)
        return fp_fail(
            context, FP_INVALID, fp_at("bins"),
            "cuts \"labels\" by their value: give a label for each row, or leave it out");
    if (!spec->has_rows)
        return read_counts(data, &spec->class_counts, context);
    FP_TRY(fp_check_count(context, "rows", spec->rows, 0, FP_MAX_INTEGER));
    FP_TRY(FP_ALLOC(context, data->class_rows, 1));
    data->rows = data->class_rows[0] = spec->rows;
    data->class_count = 1;
    return FP_OK;
}

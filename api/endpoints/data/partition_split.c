/* POST /v1/partition-split. */
#include "partition_split.h"

#include "import/amounts.h"

#include <fedplan/decimal.h>
#include <fedplan/limits.h>

#include <math.h>

static const api_choice schemes[] = {
    {"iid", FP_SPLIT_IID},
    {"contiguous", FP_SPLIT_CONTIGUOUS},
    {"round-robin", FP_SPLIT_ROUND_ROBIN},
    {"stratified", FP_SPLIT_STRATIFIED},
    {"dirichlet", FP_SPLIT_DIRICHLET},
    {"shards", FP_SPLIT_SHARDS},
    {"classes-per-client", FP_SPLIT_CLASSES_PER_CLIENT},
    {"sizes", FP_SPLIT_SIZES},
    {0},
};

static fp_status decode_label(void *member, json_t *value, const api_field *field,
                              fp_context *context)
{
    fp_class_label *label = member;
    const double number = json_number_value(value);
    if (json_is_number(value) && number == floor(number))
        return api_decode_count(&label->number, value, field, context);
    if (json_is_number(value))
        return fp_format(&label->text, context, "%s", fp_show_real(number).text);
    label->text = json_is_true(value)    ? "true"
                  : json_is_false(value) ? "false"
                                         : json_string_value(value);
    return label->text ? FP_OK : api_wrong_type(context, value, "one label: a number or text");
}

static bool holds_only_numbers(const json_t *list)
{
    size_t count = 0;
    while (json_is_number(json_array_get(list, count)))
        count++;
    return count == json_array_size(list);
}

/* `member` is the whole spec, since a list of numbers goes to another of its members. */
static fp_status decode_labels(void *member, json_t *value, const api_field *field,
                               fp_context *context)
{
    static const api_field list =
        API_LIST("", fp_split_spec, labels, label_count, fp_class_label, decode_label);
    static const api_field reals = API_REALS("", fp_split_spec, label_reals, label_count);
    (void)field;
    fp_split_spec *spec = member;
    const api_numbers *numbers = api_numbers_of(value);
    if (numbers && numbers->type == API_NUMBERS_INT32) {
        spec->label_numbers = numbers->items;
        spec->label_count = numbers->count;
        return FP_OK;
    }
    return holds_only_numbers(value) ? api_decode_list(&spec->label_reals, value, &reals, context)
                                     : api_decode_list(&spec->labels, value, &list, context);
}

static fp_status decode_class_counts(void *member, json_t *value, const api_field *field,
                                     fp_context *context)
{
    static const api_field list = API_COUNTS("", fp_class_counts, rows, count);
    fp_class_counts *counts = member;
    if (json_is_array(value))
        return api_decode_list(&counts->rows, value, &list, context);
    if (!json_is_object(value))
        return api_wrong_type(context, value, "a list of counts, or a map of them by label");
    int64_t *rows;
    fp_class_label *labels;
    FP_TRY(FP_ALLOC(context, rows, json_object_size(value)));
    FP_TRY(FP_ALLOC(context, labels, json_object_size(value)));
    *counts = (fp_class_counts){rows, labels, json_object_size(value)};
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at), labels++) {
        FP_TRY(fp_check_stop(context));
        labels->text = json_object_iter_key(at);
        FP_TRY_IN(context, fp_at_key(labels->text),
                  api_decode_count(rows++, json_object_iter_value(at), field, context));
    }
    return FP_OK;
}

#define SPLIT_FIELDS                                                                         \
    API_COUNT("clients", api_split_request, spec.clients, .required = true),                 \
        API_CHOICE("scheme", api_split_request, spec.scheme, schemes, .selects = true),      \
        API_COUNT("rows", api_split_request, spec.rows,                                      \
                  .given = API_GIVEN(api_split_request, spec.has_rows)),                     \
        API_FIELD("class_counts", api_split_request, spec.class_counts, decode_class_counts, \
                  .numbers = API_NUMBERS_INT64),                                             \
        API_TYPED("labels", api_split_request, spec, fp_split_spec, decode_labels,           \
                  .numbers = API_NUMBERS_INT32_OR_DOUBLE),                                   \
        API_POSITIVE_COUNT("bins", api_split_request, spec.bins),                            \
        API_COUNT("min_rows", api_split_request, spec.min_rows),                             \
        API_COUNT("seed", api_split_request, spec.seed,                                      \
                  .given = API_GIVEN(api_split_request, has_seed)),                          \
        API_FLAG("label_counts", api_split_request, spec.label_counts),                      \
        API_FLAG("indices", api_split_request, spec.indices),                                \
        API_REAL("alpha", api_split_request, spec.alpha, .required = true,                   \
                 .only_for = API_BIT(FP_SPLIT_DIRICHLET)),                                   \
        API_FLAG("equal_sizes", api_split_request, spec.equal_sizes,                         \
                 .only_for = API_BIT(FP_SPLIT_DIRICHLET)),                                   \
        API_COUNT("shards_per_client", api_split_request, spec.shards_per_client,            \
                  .only_for = API_BIT(FP_SPLIT_SHARDS)),                                     \
        API_COUNT("classes", api_split_request, spec.classes, .required = true,              \
                  .only_for = API_BIT(FP_SPLIT_CLASSES_PER_CLIENT)),                         \
        API_REAL("size_sigma", api_split_request, spec.size_sigma,                           \
                 .only_for = API_BIT(FP_SPLIT_CLASSES_PER_CLIENT)),                          \
        API_COUNTS("sizes", api_split_request, spec.sizes, spec.size_count,                  \
                   .only_for = API_BIT(FP_SPLIT_SIZES)),                                     \
        API_REALS("weights", api_split_request, spec.weights, spec.weight_count,             \
                  .only_for = API_BIT(FP_SPLIT_SIZES)),                                      \
        API_REAL("sigma", api_split_request, spec.sigma,                                     \
                 .given = API_GIVEN(api_split_request, spec.has_sigma),                      \
                 .only_for = API_BIT(FP_SPLIT_SIZES))

static const api_field request_fields[] = {SPLIT_FIELDS};
static const api_split_request defaults = {
    .spec = {.min_rows = 1, .shards_per_client = 2, .label_counts = true}};
API_SCHEMA(api_split_schema, "SplitRequest", api_split_request, request_fields,
           .defaults = &defaults);

static const api_field run_fields[] = {SPLIT_FIELDS, API_FLAG("redraw", api_split_request, redraw)};
API_SCHEMA(api_run_split_schema, "RunSplit", api_split_request, run_fields, .defaults = &defaults);

static void write_tables(api_buffer *out, const fp_split_plan *plan)
{
    if (plan->label_counts) {
        api_open_list(out, "label_counts");
        for (size_t client = 0; client < plan->clients && api_buffer_goes_on(out); client++)
            api_write_counts(out, NULL, plan->label_counts + client * plan->class_count,
                             plan->class_count);
        api_close_list(out);
    }
    if (plan->indices) {
        api_open_list(out, "indices");
        for (size_t client = 0, at = 0; client < plan->clients && api_buffer_goes_on(out);
             at += (size_t)plan->rows[client++])
            api_write_indices(out, NULL, plan->indices + at, (size_t)plan->rows[client]);
        api_close_list(out);
    }
}

static void write_bin_ranges(api_buffer *out, const fp_split_plan *plan)
{
    api_open_list(out, "bin_ranges");
    for (size_t bin = 0; bin < plan->class_count && api_buffer_goes_on(out); bin++) {
        const fp_bin_range range = plan->bin_ranges[bin];
        api_write_reals(out, NULL, (const double[]){range.least, range.most}, 2);
    }
    api_close_list(out);
}

static void write_json(api_buffer *out, const fp_split_plan *plan, const fp_split_spec *spec)
{
    api_write_text(out, "scheme", api_choice_name(schemes, spec->scheme));
    api_write_count(out, "seed", spec->seed);
    api_write_counts(out, "rows", plan->rows, plan->clients);
    api_open_list(out, "classes");
    for (size_t i = 0; i < plan->class_count && api_buffer_goes_on(out); i++) {
        if (plan->classes[i].text)
            api_write_text(out, NULL, plan->classes[i].text);
        else
            api_write_count(out, NULL, plan->classes[i].number);
    }
    api_close_list(out);
    if (plan->bin_ranges)
        write_bin_ranges(out, plan);
    write_tables(out, plan);
    api_write_count(out, "rows_moved", plan->rows_moved);
    if (spec->scheme == FP_SPLIT_SIZES && spec->sizes)
        api_write_count(out, "rows_unused", plan->rows_unused);
    api_open_object(out, "skew");
    api_write_real(out, "hellinger", plan->hellinger);
    api_write_real(out, "gini", plan->gini);
    api_close_object(out);
}

static void write_count_table(api_buffer *out, const fp_split_plan *plan)
{
    const size_t columns = plan->label_counts ? plan->class_count : 0;
    api_csv_columns(out, "client,rows");
    for (size_t i = 0; i < columns && api_buffer_goes_on(out); i++) {
        if (plan->classes[i].text)
            api_csv_text(out, plan->classes[i].text);
        else
            api_csv_count(out, plan->classes[i].number);
    }
    api_csv_end_row(out);
    for (size_t client = 0; client < plan->clients && api_buffer_goes_on(out); client++) {
        api_csv_count(out, (int64_t)client);
        api_csv_count(out, plan->rows[client]);
        for (size_t i = 0; i < columns && api_buffer_goes_on(out); i++)
            api_csv_count(out, plan->label_counts[client * columns + i]);
        api_csv_end_row(out);
    }
}

static void write_index_table(api_buffer *out, const fp_split_plan *plan)
{
    api_csv_columns(out, "client,index");
    api_csv_end_row(out);
    for (size_t client = 0, at = 0; client < plan->clients && api_buffer_goes_on(out); client++) {
        for (int64_t row = 0; row < plan->rows[client] && api_buffer_goes_on(out); row++) {
            api_csv_count(out, (int64_t)client);
            api_csv_count(out, plan->indices[at++]);
            api_csv_end_row(out);
        }
    }
}

static fp_status answer(api_call *call, void *decoded)
{
    fp_split_spec *spec = &((api_split_request *)decoded)->spec;
    const bool as_json = call->query.format == API_FORMAT_JSON;
    spec->label_counts &= as_json || !spec->indices;
    fp_split_plan plan;
    FP_TRY(fp_plan_split(&plan, spec, call->context));
    if (as_json)
        write_json(call->out, &plan, spec);
    else if (spec->indices)
        write_index_table(call->out, &plan);
    else
        write_count_table(call->out, &plan);
    return FP_OK;
}

const api_endpoint api_partition_split = {.answer = answer,
                                          .body = &api_split_schema,
                                          .query = &api_csv_query,
                                          .to_shorten =
                                              "lower \"clients\", or leave out \"indices\""};

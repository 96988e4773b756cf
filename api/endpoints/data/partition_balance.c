/* POST /v1/partition-balance. */
#include "partition_balance.h"

const api_choice api_balance_schemes[] = {
    {"keep", FP_BALANCE_KEEP},
    {"keep-data-on-worker", FP_BALANCE_KEEP},
    {"shuffle", FP_BALANCE_SHUFFLE},
    {"subsample-to-min", FP_BALANCE_SUBSAMPLE_TO_MIN},
    {"replicate-to-max", FP_BALANCE_REPLICATE_TO_MAX},
    {"balance-to-avg", FP_BALANCE_TO_AVG},
    {0},
};

static const api_choice runtime_balancings[] = {
    {"none", FP_RUNTIME_NONE},
    {"baseline", FP_RUNTIME_BASELINE},
    {"cycle-min", FP_RUNTIME_CYCLE_MIN},
    {"cycle-avg", FP_RUNTIME_CYCLE_AVG},
    {"cycle-max", FP_RUNTIME_CYCLE_MAX},
    {"scale-batch", FP_RUNTIME_SCALE_BATCH},
    {0},
};

static fp_status decode_corner(void *member, json_t *value, const api_field *field,
                               fp_context *context)
{
    if (!json_is_array(value))
        return api_wrong_type(context, value, "a list, [row, column]");
    if (json_array_size(value) != 2)
        return fp_fail(context, FP_INVALID, FP_HERE, "must have 2 entries, [row, column], not %zu",
                       json_array_size(value));
    for (size_t i = 0; i < 2; i++)
        FP_TRY_IN(
            context, fp_at("%zu", i),
            api_decode_count((int64_t *)member + i, json_array_get(value, i), field, context));
    return FP_OK;
}

static const api_field range_fields[] = {
    API_TEXT("worker", fp_matrix_range, worker),
    API_FIELD("begin", fp_matrix_range, begin, decode_corner, .required = true),
    API_FIELD("end", fp_matrix_range, end, decode_corner, .required = true),
};
static API_SCHEMA(range_schema, "MatrixRange", fp_matrix_range, range_fields);

static const api_field balance_fields[] = {
    API_COUNTS("rows", fp_balance_spec, rows, row_count),
    API_OBJECTS("ranges", fp_balance_spec, ranges, range_count, range_schema),
    API_CHOICE("scheme", fp_balance_spec, scheme, api_balance_schemes),
    API_COUNT("seed", fp_balance_spec, seed),
    API_FLAG("indices", fp_balance_spec, indices),
    API_COUNT("batch_size", fp_balance_spec, batch_size,
              .given = API_GIVEN(fp_balance_spec, has_batch_size)),
    API_CHOICE("runtime_balancing", fp_balance_spec, runtime_balancing, runtime_balancings),
};
static API_SCHEMA(balance_schema, "BalanceRequest", fp_balance_spec, balance_fields);

static const char *name_of(const fp_balance_spec *spec, size_t worker)
{
    return spec->ranges ? spec->ranges[worker].worker : NULL;
}

static void write_summary(api_buffer *out, const char *key, fp_row_summary summary)
{
    api_open_object(out, key);
    api_write_count(out, "min_rows", summary.min_rows);
    api_write_count(out, "avg_rows", summary.avg_rows);
    api_write_count(out, "max_rows", summary.max_rows);
    api_close_object(out);
}

static void write_partitions(api_buffer *out, const fp_balance_plan *plan,
                             const fp_balance_spec *spec)
{
    api_open_list(out, "partitions");
    for (size_t i = 0, at = 0; i < plan->workers && api_buffer_goes_on(out); i++) {
        api_open_object(out, NULL);
        if (name_of(spec, i))
            api_write_text(out, "worker", name_of(spec, i));
        api_write_count(out, "rows_before", plan->rows_before[i]);
        api_write_count(out, "rows_after", plan->rows_after[i]);
        api_write_real(out, "weight", plan->weights[i]);
        if (plan->batches) {
            api_write_count(out, "batch_size", plan->batches[i].batch_size);
            api_write_count(out, "batches_per_epoch", plan->batches[i].batches_per_epoch);
        }
        const size_t rows = (size_t)plan->rows_after[i];
        if (plan->indices)
            api_write_indices(out, "indices", plan->indices + at, rows);
        else if (plan->wide_indices)
            api_write_counts(out, "indices", plan->wide_indices + at, rows);
        at += rows;
        api_close_object(out);
    }
    api_close_list(out);
}

static void write_json(api_buffer *out, const fp_balance_plan *plan, const fp_balance_spec *spec)
{
    api_write_text(out, "scheme", api_choice_name(api_balance_schemes, spec->scheme));
    api_write_count(out, "seed", spec->seed);
    api_write_count(out, "workers", (int64_t)plan->workers);
    write_summary(out, "before", plan->before);
    write_summary(out, "after", plan->after);
    api_write_count(out, "rows_added", plan->rows_added);
    api_write_count(out, "rows_dropped", plan->rows_dropped);
    write_partitions(out, plan, spec);
}

static void write_worker_cell(api_buffer *out, const fp_balance_spec *spec, size_t worker)
{
    if (name_of(spec, worker))
        api_csv_text(out, name_of(spec, worker));
    else
        api_csv_count(out, (int64_t)worker);
}

static void write_partition_table(api_buffer *out, const fp_balance_plan *plan,
                                  const fp_balance_spec *spec)
{
    api_csv_columns(out, "worker,rows_before,rows_after,weight,batch_size,batches_per_epoch");
    api_csv_end_row(out);
    for (size_t i = 0; i < plan->workers && api_buffer_goes_on(out); i++) {
        write_worker_cell(out, spec, i);
        api_csv_count(out, plan->rows_before[i]);
        api_csv_count(out, plan->rows_after[i]);
        api_csv_real(out, plan->weights[i]);
        if (plan->batches) {
            api_csv_count(out, plan->batches[i].batch_size);
            api_csv_count(out, plan->batches[i].batches_per_epoch);
        } else {
            api_csv_text(out, NULL);
            api_csv_text(out, NULL);
        }
        api_csv_end_row(out);
    }
}

static void write_index_table(api_buffer *out, const fp_balance_plan *plan,
                              const fp_balance_spec *spec)
{
    api_csv_columns(out, "worker,index");
    api_csv_end_row(out);
    for (size_t i = 0, at = 0; i < plan->workers && api_buffer_goes_on(out); i++) {
        for (int64_t row = 0; row < plan->rows_after[i] && api_buffer_goes_on(out); row++, at++) {
            write_worker_cell(out, spec, i);
            api_csv_count(out, plan->indices ? plan->indices[at] : plan->wide_indices[at]);
            api_csv_end_row(out);
        }
    }
}

static fp_status answer(api_call *call, void *request)
{
    const fp_balance_spec *spec = request;
    if (!spec->rows && !spec->ranges)
        return fp_fail(call->context, FP_INVALID, fp_at("rows"),
                       "is required: give a count for each worker, or \"ranges\"");
    fp_balance_plan plan;
    FP_TRY(fp_plan_balance(&plan, spec, call->context));
    if (call->query.format == API_FORMAT_JSON)
        write_json(call->out, &plan, spec);
    else if (spec->indices)
        write_index_table(call->out, &plan, spec);
    else
        write_partition_table(call->out, &plan, spec);
    return FP_OK;
}

const api_endpoint api_partition_balance = {.answer = answer,
                                            .body = &balance_schema,
                                            .query = &api_csv_query,
                                            .to_shorten = "leave out \"indices\""};

/* POST /v1/client-schedule. */
#include "endpoint.h"

#include <fedplan/schedule.h>

typedef struct worker_list {
    fp_schedule_worker *items; /* NULL for a bare count */
    size_t item_count;
    int64_t count;
} worker_list;

typedef struct schedule_request {
    fp_schedule_spec spec;
    worker_list workers;
} schedule_request;

static const api_field worker_fields[] = {API_REAL("speed", fp_schedule_worker, speed)};
static const fp_schedule_worker default_worker = {.speed = 1};
static API_SCHEMA(worker_schema, "Worker", fp_schedule_worker, worker_fields,
                  .defaults = &default_worker);

static fp_status decode_workers(void *member, json_t *value, const api_field *field,
                                fp_context *context)
{
    static const api_field list = API_OBJECTS("", worker_list, items, item_count, worker_schema);
    worker_list *workers = member;
    if (json_is_number(value))
        return api_decode_count(&workers->count, value, field, context);
    if (!json_is_array(value))
        return api_wrong_type(context, value, "a count, or a list such as [{\"speed\": 2}]");
    workers->count = (int64_t)json_array_size(value);
    return api_decode_list(&workers->items, value, &list, context);
}

static const api_field request_fields[] = {
    API_REALS("costs", schedule_request, spec.costs, spec.client_count, .required = true),
    API_FIELD("workers", schedule_request, workers, decode_workers, .schema = &worker_schema,
              .required = true),
    API_REAL("overhead", schedule_request, spec.overhead),
    API_REAL("effort", schedule_request, spec.effort),
    API_COUNT("seed", schedule_request, spec.seed),
};
static const schedule_request defaults = {.spec.effort = 1};
static API_SCHEMA(request_schema, "ScheduleRequest", schedule_request, request_fields,
                  .defaults = &defaults);

static void write_json(api_buffer *out, const fp_schedule *schedule, const fp_schedule_spec *spec)
{
    api_write_real(out, "makespan", schedule->makespan);
    api_write_real(out, "lower_bound", schedule->lower_bound);
    api_write_flag(out, "optimal", schedule->optimal);
    api_write_real(out, "fifo_makespan", schedule->fifo_makespan);
    api_write_reals(out, "loads", schedule->loads, (size_t)spec->worker_count);
    api_write_indices(out, "assignment", schedule->assignment, spec->client_count);
    api_write_count(out, "seed", spec->seed);
}

static void write_csv(api_buffer *out, const fp_schedule *schedule, size_t clients)
{
    api_csv_columns(out, "client,worker");
    api_csv_end_row(out);
    for (size_t client = 0; client < clients && api_buffer_goes_on(out); client++) {
        api_csv_count(out, (int64_t)client);
        api_csv_count(out, schedule->assignment[client]);
        api_csv_end_row(out);
    }
}

static fp_status answer(api_call *call, void *decoded)
{
    schedule_request *request = decoded;
    fp_schedule_spec *spec = &request->spec;
    spec->workers = request->workers.items;
    spec->worker_count = request->workers.count;
    fp_schedule schedule;
    FP_TRY(fp_plan_schedule(&schedule, spec, call->context));
    if (call->query.format == API_FORMAT_CSV)
        write_csv(call->out, &schedule, spec->client_count);
    else
        write_json(call->out, &schedule, spec);
    return FP_OK;
}

const api_endpoint api_client_schedule = {.answer = answer,
                                          .body = &request_schema,
                                          .query = &api_csv_query,
                                          .to_shorten = "lower \"effort\""};

/*
 * POST /stats. A large report is parsed on the heavy lane, whose threads must not wait for Redis.
 * So the report is first packed into the request's carried bytes, and can be stored from any lane.
 */
#include "import/duration.h"
#include "import/trace.h"
#include "phase_lines.h"
#include "store_calls.h"

#include <fedplan/decimal.h>
#include <fedplan/limits.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* An id may be a number, such as a round's. 7 and "7" are the same id. */
static fp_status decode_id(void *member, json_t *value, const api_field *field, fp_context *context)
{
    if (!json_is_number(value))
        return api_decode_stats_name(member, value, field, context);
    int64_t number;
    FP_TRY(api_decode_count(&number, value, field, context));
    return fp_format(member, context, "%" PRId64, number);
}

static fp_status decode_workers(void *member, json_t *value, const api_field *field,
                                fp_context *context)
{
    FP_TRY(api_decode_count(member, value, field, context));
    return *(int64_t *)member < 0 ? api_wrong_type(context, value, "at least 0") : FP_OK;
}

static fp_status decode_time_us(void *member, json_t *value, const api_field *field,
                                fp_context *context)
{
    double time_ms;
    FP_TRY(api_decode_duration(&time_ms, value, field, context));
    if (time_ms < 0)
        return api_wrong_type(context, value, "at least 0");
    if (time_ms > FP_MAX_MS)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                       "is %s ms, and the limit is %s: is it a timestamp, or in nanoseconds?",
                       fp_show_real(time_ms).text, fp_show_real(FP_MAX_MS).text);
    *(int64_t *)member = llround(time_ms * 1000);
    return FP_OK;
}

/* The records are checked, and kept as they were sent. */
static fp_status decode_phases(void *member, json_t *value, const api_field *field,
                               fp_context *context)
{
    if (!json_is_array(value))
        return api_wrong_type(context, value, "a list of trace records");
    for (size_t i = 0; i < json_array_size(value); i++) {
        fp_trace_phase checked;
        FP_TRY(fp_check_stop(context));
        FP_TRY_IN(context, fp_at("%zu", i),
                  api_decode_trace_phase(&checked, json_array_get(value, i), NULL, context));
    }
    return api_decode_json(member, value, field, context);
}

typedef struct timings {
    int64_t us[API_TOTAL_COUNT];
} timings;

typedef struct report_request {
    const char *id;
    int64_t workers;
    timings timings;
    json_t *phases;
} report_request;

#define TIMER_FIELD(timer) API_FIELD(#timer, timings, us[API_TOTAL_##timer], decode_time_us),
static const api_field timer_fields[] = {API_TIMERS(TIMER_FIELD)};
static API_SCHEMA(timings_schema, "Timings", timings, timer_fields);

static const api_field report_fields[] = {
    API_OBJECT("timings_ms", report_request, timings, timings_schema),
    API_FIELD("workers", report_request, workers, decode_workers),
    API_FIELD("id", report_request, id, decode_id),
    API_TYPED("phases", report_request, phases, json_t *, decode_phases),
};
static API_SCHEMA(report_schema, "StatsReport", report_request, report_fields);

/* The carried bytes are the report's `first` and `latest` lines, and then this. */
typedef struct packed_report {
    api_stats_report report; /* without its pointers */
    char id[API_MAX_NAME_BYTES + 1];
} packed_report;

static fp_status pack_report(api_buffer *out, const report_request *request, fp_context *context)
{
    packed_report packed = {0};
    snprintf(packed.id, sizeof packed.id, "%s", request->id ? request->id : "");
    memcpy(packed.report.amounts, request->timings.us, sizeof packed.report.amounts);
    packed.report.amounts[API_TOTAL_workers] = request->workers;
    FP_TRY_IN(context, fp_at("phases"),
              api_write_phase_lines(out, &packed.report, request->phases, context));
    api_buffer_add(out, &packed, sizeof packed);
    return out->failed ? FP_NO_MEMORY : FP_OK;
}

static fp_status store_report(api_call *call, void *request)
{
    (void)request;
    const api_buffer *carried = call->carried;
    packed_report packed;
    memcpy(&packed, carried->bytes + carried->used_bytes - sizeof packed, sizeof packed);
    api_stats_report *report = &packed.report;
    report->id = packed.id[0] ? packed.id : NULL;
    report->first.text = carried->bytes;
    report->latest.text = carried->bytes + report->first.bytes;

    api_stats_store *store = call->host->store;
    const api_store_outcome outcome = store->add(store, api_run_of(call), report);
    FP_TRY(api_check_outcome(call, outcome, report));
    api_write_flag(call->out, "duplicate", outcome.result == API_STORE_DUPLICATE);
    return FP_OK;
}

static fp_status add_report(api_call *call, void *request)
{
    FP_TRY(pack_report(call->carried, request, call->context));
    if (call->host->store->waits && call->lane != API_LANE_WAITING)
        return api_hand_over(call, API_LANE_WAITING, store_report);
    return store_report(call, NULL);
}

const api_endpoint api_post_stats = {
    .answer = add_report, .body = &report_schema, .query = &api_run_query, .no_warnings = true};

/* GET, POST and DELETE /stats, and GET /stats/runs. */
#include "stats_text.h"

#include <fedplan/decimal.h>
#include <fedplan/limits.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define NAME_OF(timer) #timer,
const char *const api_total_names[API_TOTAL_COUNT] = {"workers", API_TIMERS(NAME_OF)};

static fp_status decode_name(void *member, json_t *value, const api_field *field,
                             fp_context *context)
{
    FP_TRY(api_decode_text(member, value, field, context));
    if (json_string_length(value) == 0)
        return fp_fail(context, FP_INVALID, FP_HERE, "is empty: give a name, or leave it out");
    if (json_string_length(value) > API_MAX_NAME_BYTES)
        return fp_fail(context, FP_INVALID, FP_HERE, "has %zu bytes, and the limit is %d",
                       json_string_length(value), API_MAX_NAME_BYTES);
    return FP_OK;
}

/* An id may be a number, such as a round's. 7 and "7" are the same id. */
static fp_status decode_id(void *member, json_t *value, const api_field *field, fp_context *context)
{
    if (!json_is_number(value))
        return decode_name(member, value, field, context);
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
    FP_TRY(api_decode_real(&time_ms, value, field, context));
    if (time_ms < 0)
        return api_wrong_type(context, value, "at least 0");
    if (time_ms > FP_MAX_MS)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                       "is %s ms, and the limit is %s: is it a timestamp, or in nanoseconds?",
                       fp_show_real(time_ms).text, fp_show_real(FP_MAX_MS).text);
    *(int64_t *)member = llround(time_ms * 1000);
    return FP_OK;
}

typedef struct timings {
    int64_t us[API_TOTAL_COUNT];
} timings;

typedef struct report_request {
    const char *id;
    int64_t workers;
    timings timings;
} report_request;

#define TIMER_FIELD(timer) API_FIELD(#timer, timings, us[API_TOTAL_##timer], decode_time_us),
static const api_field timer_fields[] = {API_TIMERS(TIMER_FIELD)};
static API_SCHEMA(timings_schema, "Timings", timings, timer_fields);

static const api_field report_fields[] = {
    API_OBJECT("timings_ms", report_request, timings, timings_schema),
    API_FIELD("workers", report_request, workers, decode_workers),
    API_FIELD("id", report_request, id, decode_id),
};
static API_SCHEMA(report_schema, "StatsReport", report_request, report_fields);

static const api_choice views[] = {{"summary", API_VIEW_SUMMARY}, {"detail", API_VIEW_DETAIL}, {0}};
static const api_field read_fields[] = {
    API_FIELD("run", api_query, run, decode_name),
    API_CHOICE("format", api_query, format, api_text_formats),
    API_CHOICE("view", api_query, view, views),
};
static const api_field write_fields[] = {API_FIELD("run", api_query, run, decode_name)};
static API_SCHEMA(read_query, "query", api_query, read_fields);
static API_SCHEMA(write_query, "query", api_query, write_fields);

static fp_status reach_store(api_stats_store **store, api_call *call)
{
    *store = call->host->store;
    return api_need_lane(call, (*store)->waits ? API_LANE_WAITING : API_LANE_QUICK);
}

static const char *run_of(const api_call *call)
{
    return call->query.run ? call->query.run : "";
}

static fp_status check_result(api_call *call, api_store_result result)
{
    switch (result) {
    case API_STORE_TOO_MANY_RUNS:
        return api_fail(call, API_OVER_LIMIT,
                        "there are %d runs, which is the limit: remove one with "
                        "DELETE /stats?run=NAME",
                        API_MAX_RUNS);
    case API_STORE_OVERFLOW:
        return api_fail(call, API_OVER_LIMIT,
                        "a total would pass 2^53-1 workers or microseconds, so nothing was added: "
                        "report to a new run");
    case API_STORE_FULL:
        return api_fail(call, API_OVERLOADED,
                        "no memory is left for the report, so nothing was added: try again");
    case API_STORE_DOWN:
        return api_fail(call, API_STORE_UNAVAILABLE,
                        "the stats store does not answer: try again. A report with an id is "
                        "counted once however often it is sent");
    default:
        return FP_OK;
    }
}

static void write_since(api_buffer *out, int64_t since_unix_s)
{
    char text[32];
    struct tm utc;
    const bool begun = since_unix_s > 0 && gmtime_r(&(time_t){since_unix_s}, &utc) &&
                       strftime(text, sizeof text, "%FT%TZ", &utc);
    api_write_text(out, "since", begun ? text : NULL);
}

/* A path's routes are neighbours in the table, and count as one endpoint. */
static void write_service(api_buffer *out, const api_host *host)
{
    api_open_object(out, "service");
    const api_route *end = api_routes + api_route_count;
    for (const api_route *route = api_routes; route < end;) {
        const char *path = route->path;
        api_route_tally sum = {0};
        for (; route < end && strcmp(route->path, path) == 0; route++) {
            const api_route_tally tally = host->tally(host, route);
            sum.requests += tally.requests;
            sum.errors += tally.errors;
            sum.time_us += tally.time_us;
        }
        api_open_object(out, path);
        api_write_count(out, "requests", sum.requests);
        api_write_count(out, "errors", sum.errors);
        api_write_thousandths(out, "time_ms", sum.time_us);
        api_close_object(out);
    }
    api_close_object(out);
}

static fp_status read_stats(api_call *call, void *request)
{
    (void)request;
    api_stats_store *store;
    FP_TRY(reach_store(&store, call));
    api_stats stats = {0};
    FP_TRY(check_result(call, store->read(store, run_of(call), &stats)));
    api_buffer *out = call->out;
    if (call->query.format == API_FORMAT_TEXT) {
        api_write_stats_text(out, &stats, call->query.view);
        return FP_OK;
    }
    api_write_text(out, "run", call->query.run);
    write_since(out, stats.since_unix_s);
    api_write_count(out, "workers", stats.totals[API_TOTAL_workers]);
    api_write_text(out, "mode", api_stats_are_federated(&stats) ? "federated" : "local");
    api_open_object(out, "timings_ms");
    for (int timer = API_TOTAL_workers + 1; timer < API_TOTAL_COUNT; timer++)
        api_write_thousandths(out, api_total_names[timer], stats.totals[timer]);
    api_close_object(out);
    write_service(out, call->host);
    return FP_OK;
}

static fp_status add_report(api_call *call, void *decoded)
{
    const report_request *request = decoded;
    api_stats_store *store;
    FP_TRY(reach_store(&store, call));
    api_stats_report report = {.id = request->id};
    memcpy(report.amounts, request->timings.us, sizeof report.amounts);
    report.amounts[API_TOTAL_workers] = request->workers;
    const api_store_result result = store->add(store, run_of(call), &report);
    FP_TRY(check_result(call, result));
    api_write_flag(call->out, "duplicate", result == API_STORE_DUPLICATE);
    return FP_OK;
}

static fp_status reset_stats(api_call *call, void *request)
{
    (void)request;
    api_stats_store *store;
    FP_TRY(reach_store(&store, call));
    FP_TRY(check_result(call, store->reset(store, run_of(call))));
    api_write_flag(call->out, "reset", true);
    return FP_OK;
}

static void write_run(void *out, const char *run)
{
    api_write_text(out, NULL, run);
}

static fp_status list_runs(api_call *call, void *request)
{
    (void)request;
    api_stats_store *store;
    FP_TRY(reach_store(&store, call));
    api_open_list(call->out, "runs");
    FP_TRY(check_result(call, store->list_runs(store, write_run, call->out)));
    api_close_list(call->out);
    return FP_OK;
}

const api_endpoint api_get_stats = {
    .answer = read_stats, .query = &read_query, .no_warnings = true};
const api_endpoint api_post_stats = {
    .answer = add_report, .body = &report_schema, .query = &write_query, .no_warnings = true};
const api_endpoint api_delete_stats = {
    .answer = reset_stats, .query = &write_query, .no_warnings = true};
const api_endpoint api_stats_runs = {.answer = list_runs, .no_warnings = true};

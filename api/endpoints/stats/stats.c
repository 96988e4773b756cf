/* GET and DELETE /stats, and GET /stats/runs. */
#include "stats_text.h"
#include "store_calls.h"

#include <string.h>
#include <time.h>

#define NAME_OF(timer) #timer,
const char *const api_total_names[API_TOTAL_COUNT] = {"workers", API_TIMERS(NAME_OF)};

static const api_choice views[] = {{"summary", API_VIEW_SUMMARY}, {"detail", API_VIEW_DETAIL}, {0}};
static const api_field read_fields[] = {
    API_RUN_FIELD,
    API_CHOICE("format", api_query, format, api_text_formats),
    API_CHOICE("view", api_query, view, views),
};
static API_SCHEMA(read_query, "query", api_query, read_fields);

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
    FP_TRY(api_reach_store(&store, call));
    api_stats stats = {0};
    FP_TRY(api_check_outcome(call, store->read(store, api_run_of(call), &stats), NULL));
    api_buffer *out = call->out;
    if (call->query.format == API_FORMAT_TEXT) {
        api_write_stats_text(out, &stats, call->query.view);
        return FP_OK;
    }
    api_write_text(out, "run", call->query.run);
    write_since(out, stats.since_unix_s);
    api_write_count(out, "workers", stats.totals[API_TOTAL_workers]);
    if (stats.phase_count > 0)
        api_write_count(out, "phases", stats.phase_count);
    api_write_text(out, "mode", api_stats_are_federated(&stats) ? "federated" : "local");
    api_open_object(out, "timings_ms");
    for (int timer = API_TOTAL_workers + 1; timer < API_TOTAL_COUNT; timer++)
        api_write_thousandths(out, api_total_names[timer], stats.totals[timer]);
    api_close_object(out);
    write_service(out, call->host);
    return FP_OK;
}

static fp_status reset_stats(api_call *call, void *request)
{
    (void)request;
    api_stats_store *store;
    FP_TRY(api_reach_store(&store, call));
    FP_TRY(api_check_outcome(call, store->reset(store, api_run_of(call)), NULL));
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
    FP_TRY(api_reach_store(&store, call));
    api_open_list(call->out, "runs");
    FP_TRY(api_check_outcome(call, store->list_runs(store, write_run, call->out), NULL));
    api_close_list(call->out);
    return FP_OK;
}

const api_endpoint api_get_stats = {
    .answer = read_stats, .query = &read_query, .no_warnings = true};
const api_endpoint api_delete_stats = {
    .answer = reset_stats, .query = &api_run_query, .no_warnings = true};
const api_endpoint api_stats_runs = {.answer = list_runs, .no_warnings = true};

/* GET /stats/trace and GET /stats/forecast: what a run has done so far, and what remains. */
#include "endpoints/run/fit_reply.h"
#include "import/trace.h"
#include "phase_lines.h"
#include "store_calls.h"

#include <fedplan/duration.h>
#include <fedplan/pilot.h>

#include <inttypes.h>

/* Copying a whole trace takes little time, so its size is no reason to change lanes. */
static fp_status read_trace(api_buffer *out, api_call *call)
{
    api_stats_store *store;
    FP_TRY(api_reach_store(&store, call));
    api_lift_memory_cap(call);
    FP_TRY(api_check_outcome(call, store->read_trace(store, api_run_of(call), out), NULL));
    return out->failed ? FP_NO_MEMORY : FP_OK;
}

static fp_status get_trace(api_call *call, void *request)
{
    (void)request;
    call->reply->content_type = "application/jsonl";
    return read_trace(call->out, call);
}

static void write_json(api_buffer *out, const fp_remaining *remaining, const api_query *query)
{
    api_write_text(out, "run", query->run);
    api_write_count(out, "rounds", query->rounds);
    api_write_count(out, "rounds_done", remaining->rounds_done);
    api_write_real(out, "elapsed_ms", remaining->elapsed_ms);
    if (remaining->known)
        api_write_spread(out, "remaining_ms", remaining->remaining_ms);
    else
        api_write_text(out, "remaining_ms", NULL);
}

static void write_text(api_buffer *out, const fp_remaining *remaining, int64_t rounds)
{
    const fp_spread *left_ms = &remaining->remaining_ms;
    api_buffer_print(out, "%" PRId64 " of %" PRId64 " rounds done in %s.\n", remaining->rounds_done,
                     rounds, fp_show_duration(remaining->elapsed_ms).text);
    if (!remaining->known)
        api_buffer_add_text(out, "The time that remains is not known until a round after the "
                                 "warm-up has ended.\n");
    else if (left_ms->p95 == 0)
        api_buffer_add_text(out, "No time remains.\n");
    else
        api_buffer_print(out, "Remaining: %s (p05 %s, p95 %s).\n",
                         fp_show_duration(left_ms->p50).text, fp_show_duration(left_ms->p05).text,
                         fp_show_duration(left_ms->p95).text);
}

/* A pointer names a place in a body, so an error in `rounds` names it in the message instead. */
static fp_status forecast(fp_remaining *remaining, const fp_trace *trace, int64_t rounds,
                          fp_context *context)
{
    const fp_status status = fp_forecast_remaining(remaining, trace, rounds, context);
    if (status == FP_OK || !fp_unnest_error(context, "rounds"))
        return status;
    const fp_error error = context->error;
    return fp_fail(context, status, FP_HERE, "the query's \"rounds\" %s", error.message);
}

/* The carried bytes are the times of the run's phases. */
static fp_status forecast_from_times(api_call *call, void *request)
{
    (void)request;
    const api_buffer *times = call->carried;
    fp_trace trace = {0};
    if (times->used_bytes > 0)
        FP_TRY(api_read_trace_text(&trace, times->bytes, times->used_bytes, call->context));
    fp_remaining remaining;
    FP_TRY(forecast(&remaining, &trace, call->query.rounds, call->context));
    if (call->query.format == API_FORMAT_TEXT)
        write_text(call->out, &remaining, call->query.rounds);
    else
        write_json(call->out, &remaining, &call->query);
    return FP_OK;
}

/*
 * The store is read once, on a thread that may wait. A few hundred phases take a millisecond, and
 * are forecast there. More go to the heavy lane, so that they do not hold up other runs' reports.
 */
static fp_status get_forecast(api_call *call, void *request)
{
    (void)request;
    FP_TRY(read_trace(call->carried, call));
    api_cut_phases_to_times(call->carried);
    api_buffer_trim(call->carried);
    const bool small = call->carried->used_bytes <= API_SMALL_BODY_BYTES;
    return api_hand_over(call, small ? call->lane : API_LANE_HEAVY, forecast_from_times);
}

static const api_field trace_fields[] = {API_RUN_FIELD};
static const api_query as_text = {.format = API_FORMAT_TEXT};
static API_SCHEMA(trace_query, "query", api_query, trace_fields, .defaults = &as_text);

static const api_field forecast_fields[] = {
    API_RUN_FIELD,
    API_QUERY_COUNT("rounds", rounds, .required = true),
    API_CHOICE("format", api_query, format, api_text_formats),
    API_QUERY_STRICT,
};
static API_SCHEMA(forecast_query, "query", api_query, forecast_fields);

const api_endpoint api_stats_trace = {.answer = get_trace, .query = &trace_query};
const api_endpoint api_stats_forecast = {.answer = get_forecast, .query = &forecast_query};

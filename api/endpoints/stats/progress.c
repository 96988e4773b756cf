/* GET /stats/trace and GET /stats/forecast: what a run has done so far, and what remains. */
#include "import/trace.h"
#include "phase_lines.h"
#include "progress_reply.h"
#include "store_calls.h"

#include <string.h>

#define ROUNDS_NOT_GIVEN INT64_MIN

/* What the store dropped from a trace's middle: see fp_trace. */
typedef struct trace_gap {
    size_t first_phases, dropped_phases;
} trace_gap;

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

/* A pointer names a place in a body, so an error in `rounds` names it in the message instead. */
static fp_status forecast(fp_remaining *remaining, const fp_trace *trace, int64_t rounds,
                          fp_context *context)
{
    const fp_status status = rounds == ROUNDS_NOT_GIVEN
                                 ? fp_find_progress(remaining, trace, 0, context)
                                 : fp_forecast_remaining(remaining, trace, rounds, context);
    if (status == FP_OK && remaining->rounds == 0)
        return fp_fail(
            context, FP_INVALID, FP_HERE,
            "the query's \"rounds\" is required, since the run has not reported its own");
    if (status == FP_OK || !fp_unnest_error(context, "rounds"))
        return status;
    const fp_error error = context->error;
    return fp_fail(context, status, FP_HERE, "the query's \"rounds\" %s", error.message);
}

/* The carried bytes are the run's shortened phases, and then a trace_gap. */
static fp_status forecast_from_times(api_call *call, void *request)
{
    (void)request;
    const api_buffer *carried = call->carried;
    trace_gap gap;
    const api_span times = {carried->bytes, carried->bytes + carried->used_bytes - sizeof gap};
    memcpy(&gap, times.end, sizeof gap);
    fp_trace trace;
    FP_TRY(api_read_trace_text(&trace, times, call->context));
    trace.first_phases = gap.first_phases;
    trace.dropped_phases = gap.dropped_phases;
    fp_remaining remaining;
    FP_TRY(forecast(&remaining, &trace, call->query.rounds, call->context));
    if (call->query.format == API_FORMAT_TEXT) {
        api_write_progress_text(call->out, &remaining, call->context);
    } else {
        api_write_text(call->out, "run", call->query.run);
        api_write_progress_json(call->out, &remaining);
    }
    return FP_OK;
}

/* Only a trace that has outgrown its first part can have lost phases. */
static fp_status find_gap(trace_gap *gap, api_line_counts kept, api_call *call)
{
    *gap = (trace_gap){.first_phases = kept.first};
    if (kept.first == kept.all)
        return FP_OK;
    api_stats_store *store = call->host->store;
    api_stats stats;
    FP_TRY(api_check_outcome(call, store->read(store, api_run_of(call), &stats), NULL));
    if (stats.phase_count > (int64_t)kept.all)
        gap->dropped_phases = (size_t)stats.phase_count - kept.all;
    return FP_OK;
}

/*
 * The store is read on a thread that may wait. A few hundred phases take a millisecond, and
 * are forecast there. More go to the heavy lane, so that they do not hold up other runs' reports.
 */
static fp_status get_forecast(api_call *call, void *request)
{
    (void)request;
    FP_TRY(read_trace(call->carried, call));
    trace_gap gap;
    FP_TRY(find_gap(&gap, api_shorten_phase_lines(call->carried), call));
    api_buffer_add(call->carried, &gap, sizeof gap);
    api_buffer_trim(call->carried);
    const bool small = call->carried->used_bytes <= API_SMALL_BODY_BYTES;
    return api_hand_over(call, small ? call->lane : API_LANE_HEAVY, forecast_from_times);
}

static const api_field trace_fields[] = {API_RUN_FIELD};
static const api_query as_text = {.format = API_FORMAT_TEXT};
static API_SCHEMA(trace_query, "query", api_query, trace_fields, .defaults = &as_text);

static const api_field forecast_fields[] = {
    API_RUN_FIELD,
    API_QUERY_COUNT("rounds", rounds, ),
    API_CHOICE("format", api_query, format, api_text_formats),
    API_QUERY_STRICT,
};
static const api_query with_no_rounds = {.rounds = ROUNDS_NOT_GIVEN};
static API_SCHEMA(forecast_query, "query", api_query, forecast_fields, .defaults = &with_no_rounds);

const api_endpoint api_stats_trace = {.answer = get_trace, .query = &trace_query};
const api_endpoint api_stats_forecast = {.answer = get_forecast, .query = &forecast_query};

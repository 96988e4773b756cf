#include "store_calls.h"

fp_status api_decode_stats_name(void *member, json_t *value, const api_field *field,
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

static const api_field run_fields[] = {API_RUN_FIELD};
API_SCHEMA(api_run_query, "query", api_query, run_fields);

const char *api_run_of(const api_call *call)
{
    return call->query.run ? call->query.run : "";
}

fp_status api_reach_store(api_stats_store **store, api_call *call)
{
    *store = call->host->store;
    return api_need_lane(call, (*store)->waits ? API_LANE_WAITING : API_LANE_QUICK);
}

static const char *advice_after(api_store_result result, const api_stats_report *report)
{
    if (!report)
        return "Try again";
    if (result != API_STORE_SILENT)
        return "Nothing was added, so it is safe to try again";
    if (report->id)
        return "Try again: a report with an id is counted once however often it is sent";
    return "This report has no id and may have been counted, so sending it again could count it "
           "twice. Give each report an id, which makes retrying safe";
}

fp_status api_check_outcome(api_call *call, api_store_outcome outcome,
                            const api_stats_report *report)
{
    switch (outcome.result) {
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
    case API_STORE_TRACES_FULL:
        return api_fail(call, API_OVER_LIMIT,
                        "the runs' traces fill their quarter of --memory-budget, so nothing was "
                        "added: remove a run with DELETE /stats?run=NAME, or raise the budget");
    case API_STORE_REFUSED:
        return api_fail(call, API_STORE_UNAVAILABLE,
                        "the stats store refused (%s), and nothing was changed: correct that, and "
                        "try again. If it is full, DELETE /stats?run=NAME frees a run's memory",
                        outcome.reason);
    case API_STORE_DOWN:
    case API_STORE_SILENT:
        return api_fail(call, API_STORE_UNAVAILABLE, "the stats store does not answer (%s). %s",
                        outcome.reason, advice_after(outcome.result, report));
    default:
        return FP_OK;
    }
}

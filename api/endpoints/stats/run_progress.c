/* POST /v1/run-progress: the live forecast of a trace that comes with the request. */
#include "endpoint.h"
#include "import/trace.h"
#include "progress_reply.h"

#include <math.h>

typedef struct progress_request {
    const fp_trace *trace;
    bool has_rounds;
    int64_t rounds;
} progress_request;

static const api_field fields[] = {
    API_TRACE("trace", progress_request, trace, .required = true),
    API_COUNT("rounds", progress_request, rounds, .given = API_GIVEN(progress_request, has_rounds)),
};
static API_SCHEMA(schema, "ProgressRequest", progress_request, fields);

static fp_status answer(api_call *call, void *decoded)
{
    const progress_request *request = decoded;
    fp_context *context = call->context;
    bool enough;
    fp_remaining progress;
    FP_TRY_IN(context, fp_at("trace"), fp_judge_pilot(&enough, request->trace, context));
    FP_TRY(request->has_rounds
               ? fp_forecast_remaining(&progress, request->trace, request->rounds, context)
               : fp_find_progress(&progress, request->trace, 0, context));
    api_write_progress_json(call->out, &progress);
    api_write_count(call->out, "jobs_failed", progress.jobs.failed);
    api_write_count(call->out, "warm_rounds", progress.warm_rounds);
    api_write_real(call->out, "round_ms", progress.warm_rounds > 0 ? progress.round_ms : NAN);
    api_write_flag(call->out, "enough", enough);
    return FP_OK;
}

const api_endpoint api_run_progress = {.answer = answer,
                                       .body = &schema,
                                       .query = &api_json_query,
                                       .to_shorten = "send the trace without its jobs"};

/* POST /v1/run-plan. */
#include "endpoints/pool/pool_size.h"
#include "run_plan_reply.h"
#include "run_plan_text.h"
#include "run_request.h"

#include <fedplan/limits.h>

#include <inttypes.h>

static fp_status check_one_pool(const api_run_request *request, fp_context *context)
{
    const int given =
        (request->spec.workers != 0) + (request->pool != NULL) + (request->flower != NULL);
    if (given > 1)
        return fp_fail(
            context, FP_INVALID, fp_at(request->flower ? "flower" : "pool"),
            "describes the pool a second time: give one of \"workers\", \"pool\" and \"flower\"");
    if (given == 0 && !request->trace)
        return fp_fail(context, FP_INVALID, fp_at("workers"),
                       "is required: give \"workers\", or else \"pool\" or \"flower\", which are "
                       "{} for this machine");
    return FP_OK;
}

static fp_status count_pool(api_run_request *request, api_call *call)
{
    fp_context *context = call->context;
    fp_run_spec *spec = &request->spec;
    api_cluster cluster;
    fp_pool_plan pool;
    FP_TRY_IN(context, fp_at("pool"), api_plan_pool(&pool, &cluster, request->pool, call));
    spec->workers = pool.pool_size;
    if (spec->cores == 0)
        spec->cores = pool.shared_cpus;
    spec->clients_per_gpu = pool.clients_per_gpu;
    if (pool.pool_size <= FP_MAX_WORKERS)
        return FP_OK;
    return fp_fail(context, FP_OVER_LIMIT, fp_at("pool"),
                   "holds %" PRId64 " workers, and the limit is %d: give \"workers\" in its place",
                   pool.pool_size, FP_MAX_WORKERS);
}

static fp_status plan_on_flower(fp_run_plan *plan, const api_run_request *request, api_call *call)
{
    fp_context *context = call->context;
    api_cluster cluster;
    fp_flower_spec flower;
    FP_TRY_IN(context, fp_at("flower"),
              api_load_flower_spec(&flower, &cluster, request->flower, request->trace, call));
    /* The run's cohort and model may differ from its pilot's, and are what the driver will hold. */
    flower.clients_per_round = request->flower->clients_per_round;
    if (request->flower->model_bytes == 0 && request->spec.model_bytes > 0)
        flower.model_bytes = request->spec.model_bytes;
    fp_run_spec spec = request->spec;
    spec.flower = &flower;
    const fp_status status = fp_plan_run(plan, &spec, context);
    if (status != FP_OK && fp_unnest_error(context, "flower"))
        FP_TRY_IN(context, fp_at("flower"), api_trace_error(status, &cluster, context));
    FP_TRY(status);
    return api_warn_of_memory_not_kept(&flower, request->flower, request->trace, context);
}

static fp_status answer(api_call *call, void *decoded)
{
    api_run_request *request = decoded;
    const fp_run_spec *spec = &request->spec;
    fp_run_plan plan;
    FP_TRY(api_complete_run_spec(request, call->context));
    FP_TRY(check_one_pool(request, call->context));
    if (spec->max_events > 0 && !spec->events)
        FP_TRY(fp_warn(call->context, FP_CODE(ignored_field),
                       "\"max_events\" has no effect without \"events\"."));
    if (request->pool)
        FP_TRY(count_pool(request, call));
    FP_TRY(request->flower ? plan_on_flower(&plan, request, call)
                           : fp_plan_run(&plan, spec, call->context));
    if (call->query.format == API_FORMAT_CSV)
        api_write_run_csv(call->out, &plan, spec);
    else if (call->query.format == API_FORMAT_TEXT)
        api_write_run_text(call->out, &plan, spec, call->context->warnings);
    else
        api_write_run_json(call->out, &plan, spec);
    return FP_OK;
}

const api_endpoint api_run_plan = {.answer = answer,
                                   .body = &api_run_schema,
                                   .query = &api_csv_text_query,
                                   .takes_cluster = true,
                                   .to_shorten = "lower \"trials\", the rounds or the cohort"};

/* POST /v1/run-plan. */
#include "run_plan_reply.h"
#include "run_plan_text.h"
#include "run_request.h"

/* `key` is the request's member that the cluster came from. */
static fp_status plan_on_cluster(fp_run_plan *plan, const fp_run_spec *spec,
                                 const api_cluster *cluster, const char *key, fp_context *context)
{
    const size_t mark = fp_mark_remarks(context);
    const fp_status status = fp_plan_run(plan, spec, context);
    if (status != FP_OK && fp_unnest_error(context, key))
        FP_TRY_IN(context, fp_at("%s", key), api_place_error(status, cluster, context));
    api_place_remarks(cluster, mark, key, context);
    return status;
}

static fp_status plan_on_pool(fp_run_plan *plan, const api_run_request *request, api_call *call)
{
    fp_context *context = call->context;
    fp_run_spec spec = request->spec;
    api_cluster cluster;
    FP_TRY_IN(context, fp_at("pool"), api_load_cluster(&cluster, request->pool, call));
    FP_TRY_IN(context, fp_at("pool"),
              api_check_units_by_pilot(spec.pilot, &cluster, request->pool, context));
    spec.pool = &cluster.spec;
    spec.given = api_given_memory(request->pool);
    return plan_on_cluster(plan, &spec, &cluster, "pool", context);
}

static fp_status plan_on_flower(fp_run_plan *plan, const api_run_request *request, api_call *call)
{
    fp_run_spec spec = request->spec;
    api_cluster cluster;
    fp_flower_spec flower;
    FP_TRY_IN(call->context, fp_at("flower"),
              api_load_flower_spec(&flower, &cluster, request->flower, spec.pilot, call));
    spec.flower = &flower;
    return plan_on_cluster(plan, &spec, &cluster, "flower", call->context);
}

static fp_status plan_run(fp_run_plan *plan, const api_run_request *request, api_call *call)
{
    const int pools =
        (request->spec.workers != 0) + (request->pool != NULL) + (request->flower != NULL);
    if (pools > 1)
        return fp_fail(
            call->context, FP_INVALID, fp_at(request->flower ? "flower" : "pool"),
            "describes the pool a second time: give one of \"workers\", \"pool\" and \"flower\"");
    if (pools == 0 && !request->trace)
        return fp_fail(call->context, FP_INVALID, fp_at("workers"),
                       "is required: give \"workers\", or else \"pool\" or \"flower\", which are "
                       "{} for this machine");
    if (request->flower)
        return plan_on_flower(plan, request, call);
    return request->pool ? plan_on_pool(plan, request, call)
                         : fp_plan_run(plan, &request->spec, call->context);
}

static fp_status answer(api_call *call, void *decoded)
{
    api_run_request *request = decoded;
    const fp_run_spec *spec = &request->spec;
    fp_run_plan plan;
    FP_TRY(api_complete_run_spec(request, call->context));
    if (spec->max_events > 0 && !spec->events)
        FP_TRY(fp_warn_at(call->context, fp_at("max_events"), FP_CODE(ignored_field),
                          "\"max_events\" has no effect without \"events\"."));
    FP_TRY(plan_run(&plan, request, call));
    if (call->query.format == API_FORMAT_CSV)
        api_write_run_csv(call->out, &plan, spec);
    else if (call->query.format == API_FORMAT_TEXT)
        api_write_run_text(call->out, &plan, spec, call->context);
    else
        api_write_run_json(call->out, &plan, request);
    return FP_OK;
}

const api_endpoint api_run_plan = {.answer = answer,
                                   .body = &api_run_schema,
                                   .query = &api_csv_text_query,
                                   .takes_cluster = true,
                                   .to_shorten = "lower \"trials\", the rounds or the cohort"};

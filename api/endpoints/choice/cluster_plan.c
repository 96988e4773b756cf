/* POST /v1/cluster-plan. */
#include "choice_reply.h"
#include "script.h"
#include "slurm_offer.h"

/* The machines go through the importer of typed nodes, for their GPU memory and their units. */
static fp_status list_as_nodes(api_choice_request *request, fp_context *context)
{
    api_cluster_request *cluster = &request->flower.cluster;
    FP_TRY(FP_ALLOC(context, cluster->nodes, request->machine_count));
    cluster->node_count = request->machine_count;
    for (size_t i = 0; i < request->machine_count; i++) {
        fp_node *node = &cluster->nodes[i];
        *node = request->machines[i].kind.node;
        if (!node->name)
            FP_TRY(fp_format(&node->name, context, "machine-%zu", i));
    }
    return FP_OK;
}

static fp_status load_search(fp_cluster_spec *search, api_cluster *cluster,
                             api_choice_request *request, api_call *call)
{
    fp_context *context = call->context;
    FP_TRY_IN(context, fp_at("run"), api_complete_run_spec(&request->run, context));
    if (request->machines)
        FP_TRY(list_as_nodes(request, context));
    else
        request->flower.cluster.slurm->keeps_to_limits = true;
    *search = request->search;
    search->run = request->run.spec;
    const size_t mark = fp_mark_remarks(context);
    const fp_status status =
        api_load_flower_spec(&search->flower, cluster, &request->flower, search->run.pilot, call);
    fp_move_remarks(context, mark, "nodes", fp_at("machines"));
    if (status != FP_OK && fp_unnest_error(context, "nodes"))
        fp_nest_error(context, fp_at("machines"));
    return status;
}

static fp_status check_prices(bool *unpriced, const api_choice_request *request,
                              fp_context *context)
{
    *unpriced = true;
    for (size_t i = 0; i < request->machine_count; i++)
        *unpriced &= !request->machines[i].has_price;
    for (size_t i = 0; !*unpriced && i < request->machine_count; i++) {
        if (!request->machines[i].has_price)
            return fp_fail(context, FP_INVALID, fp_at("machines/%zu/price_per_hour", i),
                           "is required, since another machine has one");
    }
    return FP_OK;
}

static fp_status choose_machines(api_choice_answer *answer, fp_cluster_spec *search,
                                 const api_cluster *cluster, fp_context *context)
{
    const api_choice_request *request = answer->request;
    fp_machine_kind *kinds;
    FP_TRY(FP_ALLOC(context, kinds, request->machine_count));
    for (size_t i = 0; i < request->machine_count; i++) {
        kinds[i] = request->machines[i].kind;
        kinds[i].node = cluster->nodes[i];
    }
    FP_TRY(check_prices(&search->unpriced, request, context));
    answer->kinds = search->kinds = kinds;
    search->kind_count = request->machine_count;
    FP_TRY(fp_plan_cluster(&answer->plan, search, context));
    if (search->unpriced)
        answer->price_unit = answer->plan.uses_gpus ? "gpu-hours" : "cpu-hours";
    return FP_OK;
}

static fp_status answer(api_call *call, void *decoded)
{
    fp_context *context = call->context;
    api_choice_request *request = decoded;
    fp_cluster_spec search;
    api_cluster cluster;
    FP_TRY(api_check_choice_request(request, context));
    FP_TRY(load_search(&search, &cluster, request, call));
    api_choice_answer found = {.request = request, .price_unit = "price"};
    FP_TRY(request->machines ? choose_machines(&found, &search, &cluster, context)
                             : api_choose_on_slurm(&found, &search, &cluster, context));
    found.notes = context->notes;
    if (call->query.format == API_FORMAT_CSV)
        api_write_choices_csv(call->out, &found);
    else if (call->query.format == API_FORMAT_TEXT)
        api_write_choice_script(call->out, &found, context->warnings);
    else
        api_write_choices_json(call->out, &found);
    return FP_OK;
}

const api_endpoint api_cluster_plan = {
    .answer = answer,
    .body = &api_choice_schema,
    .query = &api_csv_text_query,
    .to_shorten = "lower the run's \"trials\" or rounds, or offer fewer machines"};

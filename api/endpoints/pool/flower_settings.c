/* POST /v1/flower-settings. */
#include "flower_settings.h"

#include "import/amounts.h"
#include "import/trace.h"
#include "nodes_reply.h"
#include "workload_reply.h"

#include <string.h>

#define FLOWER_FIELDS                                                                       \
    API_CLUSTER_FIELDS, API_POSITIVE_COUNT("driver_cpus", api_flower_request, driver_cpus), \
        API_FLAG("uncapped", api_flower_request, uncapped),                                 \
        API_FLAG("ray_overhead", api_flower_request, ray_overhead),                         \
        API_MODEL_BYTES("model_bytes", api_flower_request, model_bytes),                    \
        API_POSITIVE_COUNT("clients_per_round", api_flower_request, clients_per_round),     \
        API_TRACE("pilot", api_flower_request, pilot)

static const api_field flower_fields[] = {FLOWER_FIELDS};
API_SCHEMA(api_flower_schema, "FlowerPool", api_flower_request, flower_fields);

static const api_field request_fields[] = {
    API_POSITIVE_COUNT("clients", api_flower_request, clients),
    API_OBJECT("scale", api_flower_request, scale, api_scale_schema),
    API_COUNT("evaluate_per_round", api_flower_request, evaluate_per_round,
              .given = API_GIVEN(api_flower_request, has_evaluate_per_round)),
    FLOWER_FIELDS};
static API_SCHEMA(request_schema, "FlowerRequest", api_flower_request, request_fields);

/* An actor is no pod, so Kubernetes' cap on a node's pods does not bind it. */
static fp_status drop_pod_cap(fp_resources *resources, fp_context *context)
{
    fp_resource *kept;
    FP_TRY(FP_ALLOC(context, kept, resources->count));
    size_t count = 0;
    for (size_t i = 0; i < resources->count; i++) {
        if (strcmp(resources->items[i].name, "pods") != 0)
            kept[count++] = resources->items[i];
    }
    *resources = (fp_resources){kept, count};
    return FP_OK;
}

fp_status api_load_flower_spec(fp_flower_spec *spec, api_cluster *cluster,
                               const api_flower_request *request, const fp_pilot *runs_pilot,
                               api_call *call)
{
    fp_context *context = call->context;
    api_cluster_request of_actors = request->cluster;
    of_actors.clients_are_actors = true;
    FP_TRY(api_load_cluster(cluster, &of_actors, call));
    *spec = (fp_flower_spec){
        .pool = cluster->spec,
        .clients = request->clients,
        .driver_cpus = request->driver_cpus,
        .uncapped = request->uncapped,
        .ray_start = cluster->importer->runs_ray ? FP_RAY_RUNNING : FP_RAY_STARTED_BY_FLOWER,
        .model_bytes = request->model_bytes,
        .clients_per_round = request->clients_per_round,
        .scale = request->scale,
        .given = api_given_memory(&request->cluster),
        .has_evaluate_per_round = request->has_evaluate_per_round,
        .evaluate_per_round = request->evaluate_per_round,
        .ray_overhead = request->ray_overhead,
    };
    if (request->cluster.kubernetes)
        FP_TRY(drop_pod_cap(&spec->pool.client.resources, context));
    if (request->pilot)
        FP_TRY_IN(context, fp_at("pilot"),
                  api_read_pilot_for_memory(&spec->pilot, request->pilot, context));
    return api_check_units_by_pilot(spec->pilot ? spec->pilot : runs_pilot, cluster,
                                    &request->cluster, context);
}

void api_write_flower_settings(api_buffer *out, const fp_flower_plan *plan, bool ray_overhead)
{
    api_write_count(out, "pool_size", plan->pool_size);
    api_write_count(out, "at_once", plan->at_once);
    api_write_count(out, "num_cpus", plan->num_cpus);
    api_write_real(out, "num_gpus", plan->num_gpus);
    if (plan->init_num_cpus > 0)
        api_write_count(out, "init_num_cpus", plan->init_num_cpus);
    api_write_text(out, "federation_config", plan->federation_config);
    api_write_count(out, "driver_cpus", plan->driver_cpus);
    if (plan->ray_cpus > 0)
        api_write_count(out, "ray_cpus", plan->ray_cpus);
    if (!ray_overhead)
        return;
    api_write_real(out, "overhead_memory", plan->workload->overhead_memory);
    api_write_real(out, "object_store_memory", plan->workload->object_store_memory);
}

static void write_pilot(api_buffer *out, const fp_workload *workload)
{
    api_open_object(out, "pilot");
    api_write_count(out, "headroom_percent", FP_PILOT_HEADROOM_PERCENT);
    api_write_count(out, "clients", workload->clients);
    api_write_count(out, "clients_per_round", workload->clients_per_round);
    api_write_real(out, "model_bytes", workload->model_bytes);
    api_close_object(out);
}

static void write_json(api_buffer *out, const fp_flower_plan *plan, const fp_flower_spec *spec,
                       const char *source)
{
    fp_pool_spec counted = spec->pool;
    counted.client = plan->workload->client;
    api_write_flower_settings(out, plan, spec->ray_overhead);
    api_write_count(out, "capacity", plan->capacity);
    if (counted.capped_by)
        api_write_text(out, "limited_by", counted.capped_by);
    if (plan->driver_memory > 0)
        api_write_real(out, "driver_memory", plan->driver_memory);
    api_write_text(out, "cluster", source);
    api_write_client_and_nodes(out, plan->nodes, &counted);
    api_write_workload(out, plan->workload);
    if (spec->pilot)
        write_pilot(out, plan->workload);
}

static fp_status answer(api_call *call, void *decoded)
{
    fp_context *context = call->context;
    const api_flower_request *request = decoded;
    if (!request->clients && !request->pilot)
        return fp_fail(context, FP_INVALID, fp_at("clients"), "is required");
    api_cluster cluster;
    fp_flower_spec spec;
    fp_flower_plan plan;
    FP_TRY(api_load_flower_spec(&spec, &cluster, request, NULL, call));
    const size_t mark = fp_mark_remarks(context);
    FP_TRY(api_place_error(fp_plan_flower(&plan, &spec, context), &cluster, context));
    api_place_remarks(&cluster, mark, "", context);
    /* Scripts paste the text into a command line, so its remarks go only in the headers. */
    if (call->query.format == API_FORMAT_TEXT)
        api_buffer_print(call->out, "%s\n", plan.federation_config);
    else
        write_json(call->out, &plan, &spec, cluster.importer->key);
    return FP_OK;
}

const api_endpoint api_flower_settings = {
    .answer = answer, .body = &request_schema, .query = &api_text_query, .takes_cluster = true};

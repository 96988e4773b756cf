/* POST /v1/flower-settings. */
#include "flower_settings.h"

#include "import/amounts.h"
#include "import/trace.h"
#include "nodes_reply.h"
#include "pool_size.h"

#include <string.h>

#define FLOWER_FIELDS                                                                       \
    API_CLUSTER_FIELDS, API_POSITIVE_COUNT("driver_cpus", api_flower_request, driver_cpus), \
        API_FLAG("uncapped", api_flower_request, uncapped),                                 \
        API_MODEL_BYTES("model_bytes", api_flower_request, model_bytes),                    \
        API_POSITIVE_COUNT("clients_per_round", api_flower_request, clients_per_round),     \
        API_TRACE("pilot", api_flower_request, pilot)

static const api_field flower_fields[] = {FLOWER_FIELDS};
API_SCHEMA(api_flower_schema, "FlowerPool", api_flower_request, flower_fields);

static const api_field request_fields[] = {
    API_POSITIVE_COUNT("clients", api_flower_request, clients), FLOWER_FIELDS};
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
                               const api_flower_request *request, const fp_trace *pilot,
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
    };
    if (request->cluster.kubernetes)
        FP_TRY(drop_pod_cap(&spec->pool.client.resources, context));
    pilot = request->pilot ? request->pilot : pilot;
    if (!pilot)
        return FP_OK;
    fp_trace_peaks peaks;
    FP_TRY_IN(context, fp_at("pilot"), fp_find_trace_peaks(&peaks, pilot, context));
    const api_client *client = &request->cluster.client;
    const fp_given_memory given = {client->has_memory, client->has_gpu_memory};
    FP_TRY(fp_apply_pilot_to_flower(spec, &peaks, given, context));
    return api_check_units(&spec->pool, cluster, &request->cluster, context);
}

fp_status api_warn_of_memory_not_kept(const fp_flower_spec *spec, const api_flower_request *request,
                                      const fp_trace *pilot, fp_context *context)
{
    if (request->clients_per_round && spec->model_bytes == 0)
        FP_TRY(fp_warn(context, FP_CODE(ignored_field),
                       "\"clients_per_round\" has no effect without \"model_bytes\", so no memory "
                       "is kept for the cohort's models."));
    const fp_pool_spec *pool = &spec->pool;
    const bool uncounted_models = spec->model_bytes > 0 && pool->client.memory == 0;
    /* A 0 that is typed beside a pilot overrules it on purpose. */
    const api_client *typed = &request->cluster.client;
    const bool piloted = request->pilot || pilot;
    const char *missing = NULL;
    if ((uncounted_models || api_reserves_uncounted_memory(pool)) &&
        !(piloted && typed->has_memory))
        missing = "memory";
    else if (api_reserves_uncounted_gpu_memory(pool) && !(piloted && typed->has_gpu_memory))
        missing = "gpu_memory";
    if (!missing || fp_has_warned(context, FP_CODE(memory_not_counted)))
        return FP_OK;
    return fp_warn(context, FP_CODE(memory_not_counted),
                   "The client has no \"%s\", so the settings cannot keep any free. Give it, or a "
                   "pilot that records it.",
                   missing);
}

static void write_json(api_buffer *out, const fp_flower_plan *plan, const fp_flower_spec *spec,
                       const char *source)
{
    api_write_count(out, "pool_size", plan->pool_size);
    api_write_count(out, "at_once", plan->at_once);
    api_write_count(out, "num_cpus", plan->num_cpus);
    api_write_real(out, "num_gpus", plan->num_gpus);
    if (plan->init_num_cpus > 0)
        api_write_count(out, "init_num_cpus", plan->init_num_cpus);
    api_write_text(out, "federation_config", plan->federation_config);
    api_write_count(out, "capacity", plan->capacity);
    if (spec->pool.capped_by)
        api_write_text(out, "limited_by", spec->pool.capped_by);
    api_write_count(out, "driver_cpus", plan->driver_cpus);
    if (plan->driver_memory > 0)
        api_write_real(out, "driver_memory", plan->driver_memory);
    api_write_text(out, "cluster", source);
    api_write_client_and_nodes(out, plan->nodes, &spec->pool);
}

static void write_pilot(api_buffer *out, const fp_flower_spec *spec)
{
    api_open_object(out, "pilot");
    api_write_count(out, "headroom_percent", FP_PILOT_HEADROOM_PERCENT);
    api_write_count(out, "clients", spec->clients);
    api_write_count(out, "clients_per_round", spec->clients_per_round);
    api_write_real(out, "model_bytes", spec->model_bytes);
    api_close_object(out);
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
    FP_TRY(api_trace_error(fp_plan_flower(&plan, &spec, context), &cluster, context));
    FP_TRY(api_warn_of_memory_not_kept(&spec, request, NULL, context));
    if (call->query.format == API_FORMAT_TEXT) {
        api_buffer_print(call->out, "%s\n", plan.federation_config);
        return FP_OK;
    }
    write_json(call->out, &plan, &spec, cluster.importer->key);
    if (request->pilot)
        write_pilot(call->out, &spec);
    return FP_OK;
}

const api_endpoint api_flower_settings = {
    .answer = answer, .body = &request_schema, .query = &api_text_query, .takes_cluster = true};

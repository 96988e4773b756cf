/* POST /v1/flower-settings. */
#include "import/cluster.h"

#include <fedplan/flower.h>

typedef struct flower_request {
    api_cluster_request cluster;
    int64_t clients;
} flower_request;

static const api_field request_fields[] = {
    API_COUNT("clients", flower_request, clients, .required = true),
    API_CLUSTER_FIELDS,
};
static API_SCHEMA(request_schema, "FlowerRequest", flower_request, request_fields);

static void write_json(api_buffer *out, const fp_flower_plan *plan, const char *source)
{
    api_write_count(out, "pool_size", plan->pool_size);
    api_write_count(out, "num_cpus", plan->num_cpus);
    api_write_real(out, "num_gpus", plan->num_gpus);
    if (plan->init_num_cpus > 0)
        api_write_count(out, "init_num_cpus", plan->init_num_cpus);
    api_write_text(out, "federation_config", plan->federation_config);
    api_write_count(out, "capacity", plan->capacity);
    api_write_text(out, "cluster", source);
}

static fp_status answer(api_call *call, void *decoded)
{
    const flower_request *request = decoded;
    api_cluster cluster;
    FP_TRY(api_load_cluster(&cluster, &request->cluster, call));
    fp_flower_spec spec = {.pool = cluster.spec, .clients = request->clients};
    /* An actor is no pod, so Kubernetes' cap on pods does not bind it. */
    spec.pool.client.resources = request->cluster.client.resources;
    fp_flower_plan plan;
    FP_TRY(api_trace_error(fp_plan_flower(&plan, &spec, call->context), &cluster, call->context));
    if (call->query.format == API_FORMAT_TEXT)
        api_buffer_print(call->out, "%s\n", plan.federation_config);
    else
        write_json(call->out, &plan, cluster.importer->key);
    return FP_OK;
}

const api_endpoint api_flower_settings = {
    .answer = answer, .body = &request_schema, .query = &api_text_query, .takes_cluster = true};

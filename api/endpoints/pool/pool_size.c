/* POST /v1/pool-size. */
#include "pool_size.h"

#include "nodes_reply.h"

static const api_field request_fields[] = {API_CLUSTER_FIELDS};
API_SCHEMA(api_pool_schema, "PoolRequest", api_cluster_request, request_fields);

static void write_json(api_buffer *out, const fp_pool_plan *plan, const api_cluster *cluster)
{
    const fp_pool_spec *spec = &cluster->spec;
    api_write_count(out, "pool_size", plan->pool_size);
    if (spec->capped_by)
        api_write_text(out, "limited_by", spec->capped_by);
    api_write_text(out, "cluster", cluster->importer->key);
    api_write_client_and_nodes(out, plan->nodes, spec);
}

static void write_csv(api_buffer *out, const fp_pool_plan *plan, const fp_pool_spec *spec)
{
    api_csv_columns(out, "name,count,clients,limited_by,excluded");
    api_csv_end_row(out);
    for (size_t i = 0; i < spec->node_count && !out->failed; i++) {
        api_csv_text(out, spec->nodes[i].name);
        api_csv_count(out, spec->nodes[i].count);
        api_csv_count(out, plan->nodes[i].clients);
        api_csv_text(out, plan->nodes[i].limited_by);
        api_csv_text(out, plan->nodes[i].excluded);
        api_csv_end_row(out);
    }
}

static fp_status answer(api_call *call, void *request)
{
    api_cluster cluster;
    fp_pool_plan plan;
    fp_context *context = call->context;
    FP_TRY(api_load_cluster(&cluster, request, call));
    const size_t mark = fp_mark_remarks(context);
    FP_TRY(api_place_error(fp_plan_pool(&plan, &cluster.spec, context), &cluster, context));
    api_place_remarks(&cluster, mark, "", context);
    if (call->query.format == API_FORMAT_CSV)
        write_csv(call->out, &plan, &cluster.spec);
    else
        write_json(call->out, &plan, &cluster);
    return FP_OK;
}

const api_endpoint api_pool_size = {
    .answer = answer, .body = &api_pool_schema, .query = &api_csv_query, .takes_cluster = true};

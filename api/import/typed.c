#include "typed.h"

#include "amounts.h"

static const api_field node_fields[] = {
    API_AMOUNT("num_cpus", fp_node, num_cpus),
    API_AMOUNT("num_gpus", fp_node, num_gpus),
    API_TEXT("name", fp_node, name),
    API_COUNT("count", fp_node, count),
    API_AMOUNT("memory", fp_node, memory),
    API_FIELD("gpu_memory", fp_node, gpu_memory, api_decode_gpu_memory),
    API_RESOURCES("resources", fp_node, resources),
};
static const fp_node default_node = {.count = 1};
API_SCHEMA(api_node_schema, "Node", fp_node, node_fields, .defaults = &default_node);

static const api_field amount_fields[] = {
    API_AMOUNT("num_cpus", fp_amounts, num_cpus),
    API_AMOUNT("num_gpus", fp_amounts, num_gpus),
    API_AMOUNT("memory", fp_amounts, memory),
    API_AMOUNT("gpu_memory", fp_amounts, gpu_memory),
    API_RESOURCES("resources", fp_amounts, resources),
};
const fp_amounts api_default_client = {.num_cpus = 1};
API_SCHEMA(api_client_schema, "Client", fp_amounts, amount_fields, .defaults = &api_default_client);
API_SCHEMA(api_reserve_schema, "Reserve", fp_amounts, amount_fields);

static fp_status import_nodes(api_cluster *cluster, const api_cluster_request *request,
                              api_call *call)
{
    (void)call;
    cluster->nodes = request->nodes;
    cluster->spec.node_count = request->node_count;
    return FP_OK;
}

const api_importer api_nodes_importer = {.key = "nodes", .import = import_nodes};

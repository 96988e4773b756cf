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

static const api_field client_fields[] = {
    API_AMOUNT("num_cpus", api_client, amounts.num_cpus),
    API_AMOUNT("num_gpus", api_client, amounts.num_gpus),
    API_AMOUNT("memory", api_client, amounts.memory, .given = API_GIVEN(api_client, has_memory)),
    API_AMOUNT("gpu_memory", api_client, amounts.gpu_memory,
               .given = API_GIVEN(api_client, has_gpu_memory)),
    API_RESOURCES("resources", api_client, amounts.resources),
};
const api_client api_default_client = {.amounts.num_cpus = 1};
API_SCHEMA(api_client_schema, "Client", api_client, client_fields, .defaults = &api_default_client);

static fp_status import_nodes(api_cluster *cluster, const api_cluster_request *request,
                              api_call *call)
{
    (void)call;
    cluster->nodes = request->nodes;
    cluster->spec.node_count = request->node_count;
    return FP_OK;
}

const api_importer api_nodes_importer = {.key = "nodes", .import = import_nodes};

#include "typed.h"

#include "amounts.h"
#include "gpus/gpu_memory.h"
#include "nvidia_smi/listing.h"

#include <fedplan/decimal.h>

typedef struct typed_node {
    fp_node node;
    bool has_num_gpus;
    bool has_gpu_memory;
    bool has_unified_memory;
    const char *nvidia_smi;
} typed_node;

static const api_field node_fields[] = {
    API_AMOUNT("num_cpus", typed_node, node.num_cpus),
    API_AMOUNT("num_gpus", typed_node, node.num_gpus, .given = API_GIVEN(typed_node, has_num_gpus)),
    API_TEXT("name", typed_node, node.name),
    API_COUNT("count", typed_node, node.count),
    API_AMOUNT("memory", typed_node, node.memory),
    API_FIELD("gpu_memory", typed_node, node.gpu_memory, api_decode_gpu_memory,
              .given = API_GIVEN(typed_node, has_gpu_memory)),
    API_FLAG("unified_memory", typed_node, node.unified_memory,
             .given = API_GIVEN(typed_node, has_unified_memory)),
    API_RESOURCES("resources", typed_node, node.resources),
    API_TEXT("nvidia_smi", typed_node, nvidia_smi, .refuses_null = true),
};
static const typed_node default_node = {.node.count = 1};
API_SCHEMA(api_node_schema, "Node", typed_node, node_fields, .defaults = &default_node);

fp_status api_decode_node(void *member, json_t *value, const api_field *field, fp_context *context)
{
    typed_node typed;
    FP_TRY(api_decode_object(&typed, value, field->schema, context));
    fp_node *node = member;
    *node = typed.node;
    if (!typed.nvidia_smi)
        return FP_OK;
    FP_TRY_IN(context, fp_at("nvidia_smi"),
              api_read_nvidia_smi(node, typed.nvidia_smi, NULL, context));
    if (typed.has_num_gpus && typed.node.num_gpus != node->num_gpus)
        return fp_fail(context, FP_INVALID, fp_at("num_gpus"),
                       "is %s, but nvidia_smi lists %zu: leave it out, and list only the GPUs to "
                       "use, as `nvidia-smi -i` does",
                       fp_show_real(typed.node.num_gpus).text, node->gpu_memory.count);
    if (typed.has_unified_memory)
        node->unified_memory = typed.node.unified_memory;
    if (typed.has_gpu_memory)
        FP_TRY_IN(context, fp_at("gpu_memory"),
                  api_set_gpu_memory(node, &typed.node.gpu_memory, context));
    return FP_OK;
}

static const api_field client_fields[] = {
    API_AMOUNT("num_cpus", api_client, amounts.num_cpus),
    API_AMOUNT("num_gpus", api_client, amounts.num_gpus,
               .given = API_GIVEN(api_client, has_num_gpus)),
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
    cluster->nodes = request->nodes;
    cluster->spec.node_count = request->node_count;
    for (size_t i = 0; i < request->node_count; i++) {
        const fp_node *node = &request->nodes[i];
        const fp_path label = node->name ? fp_at("Node \"%.100s\"", node->name) : fp_at("A node");
        if (node->num_gpus == 0 && node->gpu_memory.each > 0)
            return fp_warn_at(
                call->context, fp_at("nodes/%zu/num_gpus", i), FP_CODE(ignored_field),
                "%s has \"gpu_memory\" but no \"num_gpus\", so it counts as having no GPU.",
                label.text);
    }
    return FP_OK;
}

const api_importer api_nodes_importer = {.key = "nodes", .import = import_nodes};

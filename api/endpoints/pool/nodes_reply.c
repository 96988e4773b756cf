#include "nodes_reply.h"

/* Memory is left out where neither the client nor these amounts have any. */
static void write_amounts(api_buffer *out, const char *key, const fp_amounts *amounts,
                          const fp_amounts *client)
{
    api_open_object(out, key);
    api_write_real(out, "num_cpus", amounts->num_cpus);
    api_write_real(out, "num_gpus", amounts->num_gpus);
    if (amounts->memory > 0 || client->memory > 0)
        api_write_real(out, "memory", amounts->memory);
    if (amounts->gpu_memory > 0 || client->gpu_memory > 0)
        api_write_real(out, "gpu_memory", amounts->gpu_memory);
    if (amounts->resources.count > 0) {
        api_open_object(out, "resources");
        for (size_t i = 0; i < amounts->resources.count && !out->failed; i++) {
            api_write_key(out, amounts->resources.items[i].name);
            api_write_real(out, NULL, amounts->resources.items[i].amount);
        }
        api_close_object(out);
    }
    api_close_object(out);
}

static void write_node(api_buffer *out, const fp_node_plan *plan, const fp_node *node,
                       const fp_amounts *client)
{
    api_open_object(out, NULL);
    if (node->name)
        api_write_text(out, "name", node->name);
    api_write_count(out, "count", node->count);
    api_write_count(out, "clients", plan->clients);
    if (plan->excluded) {
        api_write_text(out, "excluded", plan->excluded);
    } else {
        api_write_text(out, "limited_by", plan->limited_by);
        write_amounts(out, "idle", &plan->idle, client);
    }
    if (plan->gpu_count > 0) {
        api_write_counts(out, "gpu_places", plan->gpu_places, plan->gpu_count);
        api_write_counts(out, "gpu_clients", plan->gpu_clients, plan->gpu_count);
    }
    api_close_object(out);
}

void api_write_client_and_nodes(api_buffer *out, const fp_node_plan *plans,
                                const fp_pool_spec *spec)
{
    write_amounts(out, "client", &spec->client, &spec->client);
    api_open_list(out, "nodes");
    for (size_t i = 0; i < spec->node_count && !out->failed; i++)
        write_node(out, &plans[i], &spec->nodes[i], &spec->client);
    api_close_list(out);
}

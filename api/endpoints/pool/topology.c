/* GET and POST /v1/topology. */
#include "import/machine.h"

typedef struct topology_request {
    fp_topology_source *source;
} topology_request;

static const api_field request_fields[] = {
    API_POINTER("topology", topology_request, source, api_topology_source_schema,
                .refuses_null = true),
};
static API_SCHEMA(request_schema, "TopologyRequest", topology_request, request_fields);

static void write_gpus(api_buffer *out, const fp_topology *topology)
{
    api_open_list(out, "gpu_devices");
    for (size_t i = 0; i < topology->gpu_count; i++) {
        api_open_object(out, NULL);
        api_write_text(out, "pci_bus_id", topology->gpus[i].pci_bus_id);
        if (topology->gpus[i].memory_bytes > 0)
            api_write_count(out, "memory", topology->gpus[i].memory_bytes);
        api_close_object(out);
    }
    api_close_list(out);
}

static void write_node(api_buffer *out, const fp_machine *machine)
{
    api_open_object(out, "node");
    api_write_real(out, "num_cpus", machine->num_cpus);
    api_write_real(out, "num_gpus", machine->num_gpus);
    if (machine->memory_bytes > 0)
        api_write_real(out, "memory", machine->memory_bytes);
    if (machine->gpu_memory_bytes)
        api_write_reals(out, "gpu_memory", machine->gpu_memory_bytes, machine->gpu_memory_count);
    api_close_object(out);
}

static fp_status describe_topology(api_call *call, void *decoded)
{
    const topology_request *request = decoded;
    fp_topology topology;
    fp_machine machine;
    FP_TRY(api_load_topology(&topology, request ? request->source : NULL, call));
    FP_TRY(fp_machine_of(&machine, &topology, call->context));
    api_buffer *out = call->out;
    api_write_count(out, "packages", (int64_t)topology.package_count);
    api_write_count(out, "numa_nodes", (int64_t)topology.numa_node_count);
    api_write_count(out, "cores", (int64_t)topology.core_count);
    api_write_count(out, "pus", (int64_t)topology.pu_count);
    if (topology.cpu_quota > 0)
        api_write_real(out, "cpu_quota", topology.cpu_quota);
    api_write_count(out, "gpus", (int64_t)topology.gpu_count);
    write_gpus(out, &topology);
    write_node(out, &machine);
    return FP_OK;
}

const api_endpoint api_get_topology = {.answer = describe_topology, .query = &api_json_query};
const api_endpoint api_post_topology = {
    .answer = describe_topology, .body = &request_schema, .query = &api_json_query};

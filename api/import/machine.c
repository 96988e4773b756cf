#include "machine.h"

static const api_field source_fields[] = {
    API_TEXT("xml", fp_topology_source, xml),
    API_TEXT("synthetic", fp_topology_source, synthetic),
};
API_SCHEMA(api_topology_source_schema, "TopologySource", fp_topology_source, source_fields);

fp_status api_load_topology(fp_topology *topology, const fp_topology_source *source, api_call *call)
{
    fp_context *context = call->context;
    if (!source) {
        FP_TRY(api_need_lane(call, API_LANE_WAITING));
        return fp_load_this_machine(topology, context);
    }
    FP_TRY_IN(context, fp_at("topology"), fp_check_topology_source(source, context));
    FP_TRY(api_need_lane(call, API_LANE_HEAVY));
    FP_TRY_IN(context, fp_at("topology"), call->host->load_topology(topology, source, context));
    return FP_OK;
}

fp_status api_this_machine(fp_machine *machine, api_call *call)
{
    fp_topology topology;
    FP_TRY(api_load_topology(&topology, NULL, call));
    return fp_machine_of(machine, &topology, call->context);
}

fp_status api_this_machine_cpus(int64_t *cpus, api_call *call)
{
    fp_topology topology;
    FP_TRY(api_load_topology(&topology, NULL, call));
    topology.gpu_count = 0; /* or there might be a warning about them */
    fp_machine machine;
    FP_TRY(fp_machine_of(&machine, &topology, call->context));
    *cpus = machine.num_cpus < 1 ? 1 : (int64_t)machine.num_cpus;
    return FP_OK;
}

static fp_status import_this_machine(api_cluster *cluster, const api_cluster_request *request,
                                     api_call *call)
{
    (void)request;
    fp_machine machine;
    FP_TRY(api_this_machine(&machine, call));
    FP_TRY(FP_ALLOC(call->context, cluster->nodes, 1));
    cluster->nodes[0] = (fp_node){
        .name = "this-machine",
        .count = 1,
        .num_cpus = machine.num_cpus,
        .num_gpus = machine.num_gpus,
        .memory = machine.memory_bytes,
        .gpu_memory = {.list = machine.gpu_memory_bytes, .count = machine.gpu_memory_count}};
    cluster->spec.node_count = 1;
    return FP_OK;
}

/* No member of the request describes this machine, so an error points at none. */
static fp_path place_of_this_machine(const api_cluster *cluster, size_t index)
{
    (void)cluster;
    (void)index;
    return FP_HERE;
}

const api_importer api_this_machine_importer = {
    .key = "this-machine", .import = import_this_machine, .place_of = place_of_this_machine};

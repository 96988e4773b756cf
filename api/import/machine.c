#include "machine.h"

#include "nvidia_smi/listing.h"

#include <stdlib.h>
#include <unistd.h>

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

/* Keeps the GPUs' own numbers, which advice on CUDA_VISIBLE_DEVICES must use. */
static fp_status number_gpus(fp_node *node, const fp_topology *topology, fp_context *context)
{
    double *memory;
    fp_gpu_card *cards;
    FP_TRY(FP_ALLOC(context, memory, topology->gpu_count));
    FP_TRY(FP_ALLOC(context, cards, topology->gpu_count));
    for (size_t i = 0; i < topology->gpu_count; i++) {
        memory[i] = (double)topology->gpus[i].memory_bytes;
        cards[i].number = topology->gpu_numbers ? topology->gpu_numbers[i] : (int64_t)i;
        if (memory[i] == 0)
            cards[i].why_unknown =
                "has a memory that hwloc cannot see, but \"nvidia_smi\" would give";
    }
    node->num_gpus = (double)topology->gpu_count;
    node->gpu_memory = (fp_gpu_memory){.list = memory, .count = topology->gpu_count};
    node->gpu_cards = cards;
    return FP_OK;
}

static fp_status import_this_machine(api_cluster *cluster, const api_cluster_request *request,
                                     api_call *call)
{
    fp_context *context = call->context;
    fp_topology topology;
    FP_TRY(api_load_topology(&topology, NULL, call));
    if (request->nvidia_smi)
        topology.gpu_count = 0; /* or there might be a warning about hwloc's count */
    fp_machine machine;
    FP_TRY(fp_machine_of(&machine, &topology, context));
    FP_TRY(FP_ALLOC(context, cluster->nodes, 1));
    cluster->spec.node_count = 1;
    /* Ray counts each CPU that is online, whatever the affinity. */
    cluster->nodes[0] = (fp_node){.name = "this-machine",
                                  .count = 1,
                                  .num_cpus = machine.num_cpus,
                                  .memory = machine.memory_bytes,
                                  .host_cpus = (double)sysconf(_SC_NPROCESSORS_ONLN)};
    if (!request->nvidia_smi)
        return number_gpus(cluster->nodes, &topology, context);
    FP_TRY_IN(context, fp_at("nvidia_smi"),
              api_read_nvidia_smi(cluster->nodes, request->nvidia_smi,
                                  getenv("CUDA_VISIBLE_DEVICES"), context));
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

/* What can be said of a topology without hwloc. */
#include "algorithms/sort.h"
#include "base/check.h"
#include "base/numbers.h"

#include <fedplan/topology.h>

#include <ctype.h>
#include <stdlib.h>

static fp_status check_xml(const char *xml, fp_context *context)
{
    const char *start = strstr(xml, "<topology");
    if (!start)
        return fp_fail(context, FP_BAD_TOPOLOGY, FP_HERE,
                       "has no <topology> element: send the text that `lstopo --of xml` prints");
    if (!strstr(start, "</topology>"))
        return fp_fail(context, FP_BAD_TOPOLOGY, FP_HERE,
                       "is cut off before </topology>: send all that `lstopo --of xml` prints");
    return FP_OK;
}

/* The product of the levels' widths. Other numbers are in brackets, or part of a name like L2. */
double fp_count_synthetic_pus(const char *text)
{
    double pus = 1;
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (depth == 0 && isdigit((unsigned char)*at) &&
            (at == text || !isalnum((unsigned char)at[-1])))
            pus *= (double)strtoull(at, NULL, 0);
    }
    return pus;
}

static fp_status check_synthetic(const char *text, fp_context *context)
{
    if (fp_count_synthetic_pus(text) > FP_MAX_PUS)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                       "describes more than %d PUs, since each level's number multiplies those "
                       "before it: a description is sure to load only up to 8192",
                       FP_MAX_PUS);
    return FP_OK;
}

fp_status fp_check_topology_source(const fp_topology_source *source, fp_context *context)
{
    if (!source->xml == !source->synthetic)
        return fp_fail(context, FP_INVALID, FP_HERE, "needs exactly one of xml and synthetic");
    const char *text = source->xml ? source->xml : source->synthetic;
    const fp_path member = fp_at("%s", source->xml ? "xml" : "synthetic");
    if (strlen(text) > FP_MAX_TOPOLOGY_BYTES)
        return fp_fail(context, FP_OVER_LIMIT, member, "has %zu bytes, and the limit is %d",
                       strlen(text), FP_MAX_TOPOLOGY_BYTES);
    FP_TRY_IN(context, member,
              source->xml ? check_xml(text, context) : check_synthetic(text, context));
    return FP_OK;
}

static fp_status check_cpus_differ(const fp_topology *topology, fp_context *context)
{
    fp_keyed *sorted;
    FP_TRY(FP_ALLOC(context, sorted, topology->pu_count));
    for (size_t i = 0; i < topology->pu_count; i++)
        sorted[i].key = topology->cpus[i];
    FP_TRY(fp_sort(sorted, topology->pu_count, context));
    for (size_t i = 1; i < topology->pu_count; i++) {
        if (sorted[i].key == sorted[i - 1].key)
            return fp_fail(context, FP_BAD_TOPOLOGY, FP_HERE,
                           "gives two PUs the number %" PRIu64 ": each needs its own",
                           sorted[i].key);
    }
    return FP_OK;
}

static fp_status check_cores(const fp_topology *topology, fp_context *context)
{
    size_t next_pu = 0;
    for (size_t i = 0; i < topology->core_count; i++) {
        const fp_core *core = &topology->cores[i];
        if (core->first_pu != next_pu || core->pu_count == 0 ||
            core->pu_count > topology->pu_count - next_pu)
            return fp_fail(context, FP_BAD_TOPOLOGY, fp_at("cores/%zu", i),
                           "must hold the next one or more of the cpus");
        next_pu += core->pu_count;
    }
    return FP_OK;
}

static fp_status check_gpus(const fp_topology *topology, fp_context *context)
{
    for (size_t i = 0; i < topology->gpu_count; i++) {
        const fp_gpu *gpu = &topology->gpus[i];
        if ((uint64_t)gpu->first_core + gpu->core_count > topology->core_count ||
            gpu->memory_bytes < 0 || !memchr(gpu->pci_bus_id, '\0', sizeof gpu->pci_bus_id))
            return fp_fail(context, FP_BAD_TOPOLOGY, fp_at("gpus/%zu", i),
                           "needs cores that exist, memory of at least 0 and a terminated bus id");
    }
    return FP_OK;
}

fp_status fp_check_topology(const fp_topology *topology, fp_context *context)
{
    FP_TRY(fp_check_list(context, "cpus", topology->cpus, topology->pu_count, 1, FP_MAX_PUS));
    FP_TRY(fp_check_list(context, "cores", topology->cores, topology->core_count, 1, FP_MAX_PUS));
    FP_TRY(fp_check_list(context, "gpus", topology->gpus, topology->gpu_count, 0, FP_MAX_GPUS));
    FP_TRY(fp_check_count(context, "memory_bytes", topology->memory_bytes, 0, FP_MAX_INTEGER));
    FP_TRY(fp_check_real(context, "cpu_quota", topology->cpu_quota, 0, FP_MAX_AMOUNT));
    FP_TRY(check_cores(topology, context));
    FP_TRY(check_gpus(topology, context));
    return check_cpus_differ(topology, context);
}

fp_status fp_machine_of(fp_machine *machine, const fp_topology *topology, fp_context *context)
{
    FP_TRY(fp_check_topology(topology, context));
    const double pus = (double)topology->pu_count;
    *machine = (fp_machine){
        .num_cpus = topology->cpu_quota > 0 ? fmin(pus, topology->cpu_quota) : pus,
        .num_gpus = (double)topology->gpu_count,
        .memory_bytes = (double)topology->memory_bytes,
    };
    if (topology->gpu_count == 0)
        return FP_OK;

    double *gpu_bytes;
    FP_TRY(FP_ALLOC(context, gpu_bytes, topology->gpu_count));
    bool all_known = true;
    for (size_t i = 0; i < topology->gpu_count; i++) {
        gpu_bytes[i] = (double)topology->gpus[i].memory_bytes;
        all_known = all_known && gpu_bytes[i] > 0;
    }
    if (all_known) {
        machine->gpu_memory_bytes = gpu_bytes;
        machine->gpu_memory_count = topology->gpu_count;
    }
    if (!topology->gpus_from_pci_ids)
        return FP_OK;
    return fp_warn(context, FP_CODE(gpus_from_pci_ids),
                   "the count of %zu GPU%s comes from PCI ids, since the topology lists no compute "
                   "device: check it with nvidia-smi or rocm-smi",
                   topology->gpu_count, fp_plural((int64_t)topology->gpu_count));
}

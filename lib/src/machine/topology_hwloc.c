/* The one place that calls hwloc. */
#include "algorithms/sort.h"
#include "base/numbers.h"
#include "cgroup.h"
#include "visible_gpus.h"

#include <fedplan/limits.h>
#include <fedplan/topology.h>

#include <errno.h>
#include <hwloc.h>
#include <stdio.h>
#include <unistd.h>

enum {
    VENDOR_NVIDIA = 0x10de,
    VENDOR_AMD = 0x1002,
    VENDOR_AMD_PROCESSORS = 0x1022,
    VENDOR_INTEL = 0x8086,
    CLASS_VGA = 0x0300,
    BASE_CLASS_DISPLAY = 0x03,
    CLASS_OTHER_DISPLAY = 0x0380,
    CLASS_ACCELERATOR = 0x1200,
};

/* Up a PU's parents to the first with memory, then down past any memory-side caches. */
static uint32_t nearest_numa_node(hwloc_topology_t tree, hwloc_obj_t pu)
{
    hwloc_obj_t node = pu;
    while (node && !node->memory_first_child)
        node = node->parent;
    while (node && node->type != HWLOC_OBJ_NUMANODE)
        node = node->memory_first_child;
    return (node ? node : hwloc_get_obj_by_type(tree, HWLOC_OBJ_NUMANODE, 0))->os_index;
}

static fp_status read_cores(fp_topology *topology, hwloc_topology_t tree,
                            hwloc_const_cpuset_t usable, fp_context *context)
{
    const int most = hwloc_get_nbobjs_by_type(tree, HWLOC_OBJ_PU);
    if (most > FP_MAX_PUS)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE, "has %d PUs, and the limit is %d", most,
                       FP_MAX_PUS);
    uint32_t *cpus;
    fp_core *cores;
    FP_TRY(FP_ALLOC(context, cpus, most));
    FP_TRY(FP_ALLOC(context, cores, most));
    topology->cpus = cpus;
    topology->cores = cores;

    hwloc_obj_t last_core = NULL, last_package = NULL;
    for (hwloc_obj_t pu = NULL; (pu = hwloc_get_next_obj_by_type(tree, HWLOC_OBJ_PU, pu));) {
        if (!hwloc_bitmap_isset(usable, pu->os_index))
            continue;
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(tree, HWLOC_OBJ_CORE, pu);
        hwloc_obj_t package = hwloc_get_ancestor_obj_by_type(tree, HWLOC_OBJ_PACKAGE, pu);
        if (topology->package_count == 0 || package != last_package)
            topology->package_count++;
        if (!core || core != last_core) {
            const int kind = hwloc_cpukinds_get_by_cpuset(tree, pu->cpuset, 0);
            cores[topology->core_count++] = (fp_core){
                .first_pu = (uint32_t)topology->pu_count,
                .package = (uint32_t)topology->package_count - 1,
                .numa_node = nearest_numa_node(tree, pu),
                .kind = (uint32_t)FP_MAX(kind, 0),
            };
        }
        cores[topology->core_count - 1].pu_count++;
        cpus[topology->pu_count++] = pu->os_index;
        last_core = core;
        last_package = package;
    }
    if (topology->pu_count == 0)
        return fp_fail(context, FP_BAD_TOPOLOGY, FP_HERE, "has no PU that may be used");
    return FP_OK;
}

static void read_memory(fp_topology *topology, hwloc_topology_t tree)
{
    fp_wide bytes = 0;
    for (hwloc_obj_t node = NULL;
         (node = hwloc_get_next_obj_by_type(tree, HWLOC_OBJ_NUMANODE, node));) {
        /* POWER9 and Grace show a GPU's own memory as a NUMA node. */
        if (node->subtype && strcmp(node->subtype, "GPUMemory") == 0)
            continue;
        topology->numa_node_count++;
        bytes += node->attr->numanode.local_memory;
    }
    topology->memory_bytes = (int64_t)FP_MIN(bytes, FP_MAX_INTEGER);
}

/* By name, since the type that hwloc gives these devices has changed between its versions. */
static bool is_compute_device(hwloc_obj_t device)
{
    static const char *const prefixes[] = {"cuda", "nvml", "opencl", "rsmi", "ze"};
    if (device->type != HWLOC_OBJ_OS_DEVICE || !device->name)
        return false;
    for (size_t i = 0; i < FP_COUNT_OF(prefixes); i++) {
        const size_t length = strlen(prefixes[i]);
        if (strncmp(device->name, prefixes[i], length) == 0 &&
            strspn(device->name + length, "0123456789") > 0)
            return true;
    }
    return false;
}

static bool has_compute_device(hwloc_obj_t pci)
{
    for (hwloc_obj_t device = pci->io_first_child; device; device = device->next_sibling) {
        if (is_compute_device(device))
            return true;
    }
    return false;
}

static bool has_gpu_ids(hwloc_obj_t pci)
{
    const unsigned class_id = pci->attr->pcidev.class_id;
    if (pci->attr->pcidev.vendor_id == VENDOR_NVIDIA)
        return class_id >> 8 == BASE_CLASS_DISPLAY;
    return pci->attr->pcidev.vendor_id == VENDOR_AMD &&
           (class_id == CLASS_OTHER_DISPLAY || class_id == CLASS_ACCELERATOR);
}

/* From the first of these that a driver reported. OpenCL's figure is the least exact. */
static int64_t gpu_memory_bytes(hwloc_obj_t pci)
{
    static const char *const keys[] = {"CUDAGlobalMemorySize", "RSMIVRAMSize", "LevelZeroHBMSize",
                                       "LevelZeroDDRSize", "OpenCLGlobalMemorySize"};
    for (size_t i = 0; i < FP_COUNT_OF(keys); i++) {
        for (hwloc_obj_t device = pci->io_first_child; device; device = device->next_sibling) {
            const char *text = hwloc_obj_get_info_by_name(device, keys[i]);
            const long long kib = text ? strtoll(text, NULL, 10) : 0;
            if (kib > 0 && kib <= FP_MAX_INTEGER / 1024)
                return kib * 1024;
        }
    }
    return 0;
}

static fp_gpu describe_gpu(const fp_topology *topology, hwloc_topology_t tree, hwloc_obj_t pci)
{
    fp_gpu gpu = {.memory_bytes = gpu_memory_bytes(pci)};
    const struct hwloc_pcidev_attr_s *at = &pci->attr->pcidev;
    snprintf(gpu.pci_bus_id, sizeof gpu.pci_bus_id, "%04x:%02x:%02x.%x", at->domain, at->bus,
             at->dev, at->func);
    hwloc_const_cpuset_t near = hwloc_get_non_io_ancestor_obj(tree, pci)->cpuset;
    for (uint32_t i = 0; i < topology->core_count; i++) {
        if (hwloc_bitmap_isset(near, topology->cpus[topology->cores[i].first_pu]) &&
            gpu.core_count++ == 0)
            gpu.first_core = i;
    }
    return gpu;
}

/*
 * A GPU that is part of the processor has no memory of its own. Intel's is on the root bus. AMD's
 * shares its slot with the processor's other devices, which a file does not always list.
 */
static bool is_integrated(hwloc_obj_t pci)
{
    const struct hwloc_pcidev_attr_s *at = &pci->attr->pcidev;
    if (at->vendor_id == VENDOR_INTEL)
        return at->bus == 0 && at->class_id >> 8 == BASE_CLASS_DISPLAY;
    for (hwloc_obj_t other = pci->next_sibling; other && other->type == HWLOC_OBJ_PCI_DEVICE;
         other = other->next_sibling) {
        if (other->attr->pcidev.bus != at->bus || other->attr->pcidev.dev != at->dev)
            break;
        if (other->attr->pcidev.vendor_id == VENDOR_AMD_PROCESSORS)
            return at->vendor_id == VENDOR_AMD;
    }
    return false;
}

static bool has_nvidia_card(hwloc_topology_t tree)
{
    for (hwloc_obj_t pci = NULL; (pci = hwloc_get_next_pcidev(tree, pci));) {
        if (pci->attr->pcidev.vendor_id == VENDOR_NVIDIA && has_gpu_ids(pci))
            return true;
    }
    return false;
}

/* Keyed by bus id. An index is the device's place among the PCI devices. */
static size_t find_gpus(fp_keyed *found, hwloc_topology_t tree, bool (*is_gpu)(hwloc_obj_t))
{
    const bool beside_nvidia = has_nvidia_card(tree);
    size_t count = 0;
    for (hwloc_obj_t pci = NULL; (pci = hwloc_get_next_pcidev(tree, pci));) {
        const struct hwloc_pcidev_attr_s *at = &pci->attr->pcidev;
        const uint64_t bus_id = (((uint64_t)at->domain << 8 | at->bus) << 8 | at->dev) << 8;
        /* Beside an NVIDIA card, another maker's VGA device is there to drive the screen. */
        const bool drives_screen =
            beside_nvidia && at->vendor_id != VENDOR_NVIDIA && at->class_id == CLASS_VGA;
        if (is_gpu(pci) && !drives_screen && !is_integrated(pci))
            found[count++] = (fp_keyed){bus_id | at->func, pci->logical_index};
    }
    return count;
}

static fp_status read_gpus(fp_topology *topology, hwloc_topology_t tree, fp_context *context)
{
    fp_keyed *found;
    FP_TRY(FP_ALLOC(context, found, hwloc_get_nbobjs_by_type(tree, HWLOC_OBJ_PCI_DEVICE)));
    size_t count = find_gpus(found, tree, has_compute_device);
    if (count == 0) {
        count = find_gpus(found, tree, has_gpu_ids);
        topology->gpus_from_pci_ids = count > 0;
    }
    if (count > FP_MAX_GPUS)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE, "has %zu GPUs, and the limit is %d", count,
                       FP_MAX_GPUS);
    FP_TRY(fp_sort(found, count, context));
    fp_gpu *gpus;
    FP_TRY(FP_ALLOC(context, gpus, count));
    for (size_t i = 0; i < count; i++)
        gpus[i] = describe_gpu(
            topology, tree,
            hwloc_get_obj_by_type(tree, HWLOC_OBJ_PCI_DEVICE, (unsigned)found[i].index));
    topology->gpus = gpus;
    topology->gpu_count = count;
    return FP_OK;
}

static fp_status read_tree(fp_topology *topology, hwloc_topology_t tree,
                           hwloc_const_cpuset_t usable, fp_context *context)
{
    *topology = (fp_topology){0};
    FP_TRY(read_cores(topology, tree, usable, context));
    read_memory(topology, tree);
    FP_TRY(read_gpus(topology, tree, context));
    return fp_check_topology(topology, context);
}

static fp_status open_tree(hwloc_topology_t *tree)
{
    if (hwloc_topology_init(tree) != 0)
        return FP_NO_MEMORY;
    /* Without this hwloc drops GPUs, even those in a file. */
    hwloc_topology_set_io_types_filter(*tree, HWLOC_TYPE_FILTER_KEEP_ALL);
    return FP_OK;
}

/* hwloc's own parser refuses a carriage return, and most of what can come before the root. */
static fp_status load_xml(fp_topology *topology, hwloc_topology_t tree, const char *xml,
                          fp_context *context)
{
    const char *start = strstr(xml, "<topology");
    const char *end = strstr(start, "</topology>") + strlen("</topology>");
    char *bare;
    FP_TRY(FP_ALLOC(context, bare, end - start + 1));
    int length = 0;
    for (const char *at = start; at < end; at++) {
        if (*at != '\r')
            bare[length++] = *at;
    }
    if (hwloc_topology_set_xmlbuffer(tree, bare, length + 1) == 0 && hwloc_topology_load(tree) == 0)
        return read_tree(topology, tree, hwloc_topology_get_allowed_cpuset(tree), context);
    if (strstr(bare, "<topology version=\"3."))
        return fp_fail(context, FP_BAD_TOPOLOGY, FP_HERE,
                       "is in the format of hwloc 3: export it with "
                       "`lstopo --of xml --export-xml-flags v2`");
    return fp_fail(context, FP_BAD_TOPOLOGY, FP_HERE,
                   "cannot be read by hwloc: send what `lstopo --of xml` prints, unchanged");
}

static fp_status load_synthetic(fp_topology *topology, hwloc_topology_t tree, const char *text,
                                fp_context *context)
{
    char *line;
    FP_TRY(FP_ALLOC(context, line, strlen(text) + 1));
    size_t length = 0;
    for (const char *at = text + strspn(text, "\xEF\xBB\xBF"); *at; at++)
        line[length++] = (char)(strchr("\t\r\n", *at) ? ' ' : *at);

    /* Loading after a refused description would give this machine instead. */
    if (hwloc_topology_set_synthetic(tree, line) != 0 || hwloc_topology_load(tree) != 0)
        return fp_fail(context, FP_BAD_TOPOLOGY, FP_HERE,
                       "cannot be read by hwloc: list the levels from the largest down to pu, as "
                       "in \"pack:2 numa:1 core:8 pu:2\"");
    FP_TRY(read_tree(topology, tree, hwloc_topology_get_allowed_cpuset(tree), context));
    /* hwloc makes up 1 GiB for each NUMA node. */
    if (!strstr(line, "memory="))
        topology->memory_bytes = 0;
    return FP_OK;
}

fp_status fp_load_topology(fp_topology *topology, const fp_topology_source *source,
                           fp_context *context)
{
    FP_TRY(fp_check_topology_source(source, context));
    hwloc_topology_t tree;
    FP_TRY(open_tree(&tree));
    const fp_status status = source->xml
                                 ? load_xml(topology, tree, source->xml, context)
                                 : load_synthetic(topology, tree, source->synthetic, context);
    hwloc_topology_destroy(tree);
    FP_TRY_IN(context, fp_at("%s", source->xml ? "xml" : "synthetic"), status);
    return FP_OK;
}

static fp_status discover(fp_topology *topology, hwloc_topology_t tree, hwloc_cpuset_t affinity,
                          fp_context *context)
{
    /* gl connects to X displays. x86 moves the thread from CPU to CPU, to learn nothing we use. */
    hwloc_topology_set_components(tree, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "gl");
    hwloc_topology_set_components(tree, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    /* The main thread's affinity is the one that `taskset -p` shows and sets. */
    if (hwloc_topology_load(tree) != 0 ||
        hwloc_get_proc_cpubind(tree, getpid(), affinity, HWLOC_CPUBIND_THREAD) != 0)
        return fp_fail(context, FP_SYSTEM, FP_HERE, "hwloc cannot examine this machine: %s",
                       strerror(errno));
    return read_tree(topology, tree, affinity, context);
}

fp_status fp_load_this_machine(fp_topology *topology, fp_context *context)
{
    hwloc_topology_t tree;
    FP_TRY(open_tree(&tree));
    hwloc_cpuset_t affinity = hwloc_bitmap_alloc();
    const fp_status status = affinity ? discover(topology, tree, affinity, context) : FP_NO_MEMORY;
    hwloc_bitmap_free(affinity);
    hwloc_topology_destroy(tree);
    FP_TRY(status);
    FP_TRY(fp_keep_visible_gpus(topology, getenv("CUDA_VISIBLE_DEVICES"), context));

    const fp_cgroup_limits limits = fp_read_cgroup_limits("");
    if (isfinite(limits.cpus))
        topology->cpu_quota = limits.cpus;
    if (limits.memory_bytes < (double)topology->memory_bytes)
        topology->memory_bytes = (int64_t)limits.memory_bytes;
    return FP_OK;
}

/* Loads a tree with hwloc, and copies from it the little that a plan needs. */
#include "base/numbers.h"
#include "cgroup.h"
#include "topology_hwloc_gpus.h"
#include "visible_gpus.h"

#include <fedplan/limits.h>
#include <fedplan/topology.h>

#include <errno.h>
#include <hwloc.h>
#include <stdio.h>
#include <unistd.h>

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

static fp_status read_tree(fp_topology *topology, hwloc_topology_t tree,
                           hwloc_const_cpuset_t usable, fp_context *context)
{
    *topology = (fp_topology){0};
    FP_TRY(read_cores(topology, tree, usable, context));
    read_memory(topology, tree);
    FP_TRY(fp_read_hwloc_gpus(topology, tree, context));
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

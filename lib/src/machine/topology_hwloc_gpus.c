#include "topology_hwloc_gpus.h"

#include "algorithms/sort.h"

#include <fedplan/limits.h>

#include <hwloc.h>
#include <stdio.h>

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

fp_status fp_read_hwloc_gpus(fp_topology *topology, hwloc_topology_t tree, fp_context *context)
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

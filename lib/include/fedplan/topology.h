/* A machine's processors, memory and GPUs, as hwloc finds them. */
#ifndef FEDPLAN_TOPOLOGY_H
#define FEDPLAN_TOPOLOGY_H

#include <fedplan/context.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_MAX_PUS 65536
#define FP_MAX_GPUS 1024
#define FP_MAX_TOPOLOGY_BYTES 8388608

/* Exactly one is not NULL. */
typedef struct fp_topology_source {
    const char *xml;       /* from `lstopo --of xml` */
    const char *synthetic; /* such as "pack:2 core:8 pu:2" */
} fp_topology_source;

/* Where a topology has no cores, each PU counts as one. */
typedef struct fp_core {
    uint32_t first_pu; /* its PUs are cpus[first_pu .. first_pu + pu_count) */
    uint32_t pu_count;
    uint32_t package;   /* counted from 0 */
    uint32_t numa_node; /* the operating system's number for its nearest memory */
    uint32_t kind;      /* differs between performance and efficiency cores */
} fp_core;

typedef struct fp_gpu {
    char pci_bus_id[20];
    uint32_t first_core; /* it is attached to cores[first_core .. first_core + core_count) */
    uint32_t core_count;
    int64_t memory_bytes; /* 0 when not known */
} fp_gpu;

typedef struct fp_topology {
    size_t package_count;
    size_t numa_node_count;
    const uint32_t *cpus; /* the operating system's number for each PU, core by core */
    size_t pu_count;
    const fp_core *cores; /* neighbours in the machine are neighbours here */
    size_t core_count;
    const fp_gpu *gpus; /* in the order of their PCI bus ids */
    size_t gpu_count;
    bool gpus_from_pci_ids; /* no compute driver vouches for them */
    int64_t memory_bytes;   /* 0 when not known */
    double cpu_quota;       /* in CPUs; 0 when there is none */
    /* Each GPU's number among all of the machine's, if CUDA_VISIBLE_DEVICES hides some, or NULL. */
    const int64_t *gpu_numbers;
} fp_topology;

/*
 * hwloc trusts its input: a damaged source can crash the process or take minutes. Load one that a
 * stranger wrote in a process of its own. XML may have a byte-order mark and CRLF line ends.
 */
fp_status fp_load_topology(fp_topology *topology, const fp_topology_source *source,
                           fp_context *context);

/* The checks of fp_load_topology that need no hwloc. These are safe on any input. */
fp_status fp_check_topology_source(const fp_topology_source *source, fp_context *context);

/* The PUs that a synthetic description has. hwloc's time and memory grow with their square. */
double fp_count_synthetic_pus(const char *text);

/* For a topology that was filled by hand or came from another process. */
fp_status fp_check_topology(const fp_topology *topology, fp_context *context);

/* This machine, within the process's affinity, cpuset, CPU quota, memory limit and
 * CUDA_VISIBLE_DEVICES. */
fp_status fp_load_this_machine(fp_topology *topology, fp_context *context);

typedef struct fp_gpu_identity {
    int64_t number;
    const char *uuid;    /* optional */
    double memory_bytes; /* 0 when not known */
    bool visible;
} fp_gpu_identity;

/*
 * Sets each GPU's `visible` from a value of CUDA_VISIBLE_DEVICES, or from NULL if it is not set. As
 * in CUDA, the list ends at an entry that names no GPU. A UUID that cannot be looked up, such as
 * that of a MIG slice, is taken for the GPU with the least memory.
 */
void fp_mark_visible_gpus(fp_gpu_identity *gpus, size_t count, const char *variable);

/* What a machine offers as a node of a cluster. */
typedef struct fp_machine {
    double num_cpus; /* its PUs, or its CPU quota if that is less */
    double num_gpus;
    double memory_bytes;            /* 0 when not known */
    const double *gpu_memory_bytes; /* one for each GPU, or NULL unless all are known */
    size_t gpu_memory_count;
} fp_machine;

/* Warns with gpus_from_pci_ids. */
fp_status fp_machine_of(fp_machine *machine, const fp_topology *topology, fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

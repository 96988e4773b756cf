/* Which of hwloc's PCI devices are GPUs that a client can use. */
#ifndef FEDPLAN_TOPOLOGY_HWLOC_GPUS_H
#define FEDPLAN_TOPOLOGY_HWLOC_GPUS_H

#include <fedplan/topology.h>

struct hwloc_topology;

/* The topology has its cores already. */
fp_status fp_read_hwloc_gpus(fp_topology *topology, struct hwloc_topology *tree,
                             fp_context *context);

#endif

/* The machine that a request asks about. Each of these may raise the call's lane. */
#ifndef API_MACHINE_H
#define API_MACHINE_H

#include "importer.h"

#include <fedplan/topology.h>

/* The whole CPUs that the machine which fedplan runs on can keep busy: at least 1. */
fp_status api_this_machine_cpus(int64_t *cpus, api_call *call);

extern const api_importer api_this_machine_importer;

API_DECLARE_SCHEMA(api_topology_source_schema, fp_topology_source);

/* The body's `topology` member, or this machine if `source` is NULL. */
fp_status api_load_topology(fp_topology *topology, const fp_topology_source *source,
                            api_call *call);

#endif

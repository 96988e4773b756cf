/* An uploaded topology can crash hwloc or run without end, so a child process loads it. */
#ifndef SERVICE_TOPOLOGY_CHILD_H
#define SERVICE_TOPOLOGY_CHILD_H

#include <fedplan/topology.h>

/* The child is this program. When argv[1] is this, main() returns topology_child_main(). */
#define TOPOLOGY_CHILD_COMMAND "internal-load-topology"

/* fp_load_topology, within limits on time and memory. It blocks until the child has ended. */
fp_status topology_load_in_child(fp_topology *topology, const fp_topology_source *source,
                                 fp_context *context);

int topology_child_main(void);

#endif

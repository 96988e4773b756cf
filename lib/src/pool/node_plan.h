/* What a number of clients leave idle on one machine, and where they sit on its GPUs. */
#ifndef FEDPLAN_NODE_PLAN_H
#define FEDPLAN_NODE_PLAN_H

#include "capacity.h"

/* Fills in `idle`, and the GPUs in order, for plan->clients. */
fp_status fp_describe_node(fp_node_plan *plan, const fp_demand *demand, const fp_node *node,
                           fp_context *context);

/* The machine's CPUs after the reserve. */
double fp_free_cpus(const fp_demand *demand, const fp_node *node);

#endif

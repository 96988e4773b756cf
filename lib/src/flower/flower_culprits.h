/* The nodes and the GPUs that are to blame for a small pool, or for none. */
#ifndef FEDPLAN_FLOWER_CULPRITS_H
#define FEDPLAN_FLOWER_CULPRITS_H

#include "flower_shapes.h"

/* Sets the error for a cluster that has room for clients, but no safe settings. */
fp_status fp_refuse_unsafe_cluster(const fp_flower_cluster *cluster, fp_context *context);

/* Gives pool_below_capacity, if leaving out the weakest hardware would help. */
fp_status fp_warn_of_culprits(const fp_flower_plan *plan, const fp_flower_cluster *cluster,
                              fp_context *context);

#endif

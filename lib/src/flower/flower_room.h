/* The memory that the clients must leave free for the driver, and on request for Ray. */
#ifndef FEDPLAN_FLOWER_ROOM_H
#define FEDPLAN_FLOWER_ROOM_H

#include "flower_shapes.h"

/*
 * Takes it out of the cluster's pool, and works out the demand. With ray_overhead, it fails with
 * FP_NO_SAFE_SETTINGS if a machine has too little even with no client on it.
 */
fp_status fp_keep_room(fp_flower_cluster *cluster, fp_context *context);

/* Adds to an error about an empty pool what was kept of the memory, if anything was. */
void fp_explain_room(const fp_flower_cluster *cluster, fp_context *context);

#endif

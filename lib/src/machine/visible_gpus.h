/* Which GPUs CUDA_VISIBLE_DEVICES leaves to a process. */
#ifndef FEDPLAN_VISIBLE_GPUS_H
#define FEDPLAN_VISIBLE_GPUS_H

#include <fedplan/topology.h>

/* Drops the GPUs that `variable` hides, and sets gpu_numbers. NULL hides none. */
fp_status fp_keep_visible_gpus(fp_topology *topology, const char *variable, fp_context *context);

#endif

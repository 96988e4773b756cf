/* Where GPUs will not be used as a pool counts them. */
#ifndef FEDPLAN_GPU_WARNINGS_H
#define FEDPLAN_GPU_WARNINGS_H

#include "capacity.h"

/* The largest fraction of which Ray and Flower both fit as many on a GPU as Ray does now, or 0. */
double fp_agreed_fraction(fp_wide request_units);

/* gpu_memory_unknown, which holds whatever settings the client is given. */
fp_status fp_warn_of_unknown_gpus(const fp_pool_spec *spec, fp_context *context);

/* gpu_memory_overcommitted and gpu_fragmentation. */
fp_status fp_warn_of_ray_packing(const fp_pool_plan *plan, const fp_pool_spec *spec,
                                 const fp_demand *demand, fp_context *context);

#endif

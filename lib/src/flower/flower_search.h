/* The search behind fp_plan_flower. */
#ifndef FEDPLAN_FLOWER_SEARCH_H
#define FEDPLAN_FLOWER_SEARCH_H

#include "pool/capacity.h"

#include <fedplan/flower.h>

/* Machines that Ray and Flower cannot tell apart, with the limits of the weakest. */
typedef struct fp_shape {
    int64_t cpus;
    int64_t gpus;
    int64_t machines;
    int64_t node_holds; /* clients, by all but the GPUs */
    int64_t gpu_holds;  /* clients on one GPU, by its memory */
} fp_shape;

typedef struct fp_flower_problem {
    const fp_shape *shapes;
    size_t shape_count;
    int64_t least_cpus;
    int64_t least_gpu_units; /* 0 if the client uses no GPU */
} fp_flower_problem;

/* Fills in pool_size and the three settings. The pool is 0 if none are safe. */
fp_status fp_search_flower_settings(fp_flower_plan *plan, const fp_flower_problem *problem,
                                    fp_context *context);

#endif

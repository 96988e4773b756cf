/* The search for the num_cpus and num_gpus that give the largest safe pool. */
#ifndef FEDPLAN_FLOWER_SEARCH_H
#define FEDPLAN_FLOWER_SEARCH_H

#include "pool/units.h"

#include <fedplan/flower.h>

#define FP_MOST_GPU_UNITS_LOST 2 /* from a fraction, on its way through Flower and Ray */

/* Machines that Ray and Flower cannot tell apart, with the limits of the weakest. */
typedef struct fp_shape {
    int64_t cpus;
    int64_t gpus;
    int64_t machines;
    int64_t node_holds; /* clients, by all but the GPUs */
    int64_t gpu_holds;  /* clients on one GPU, by its memory and its compute mode */
} fp_shape;

typedef struct fp_flower_problem {
    fp_shape *shapes;
    size_t shape_count;
    int64_t least_cpus;
    int64_t least_gpu_units; /* 0 if the client uses no GPU */
    bool may_hide_cpus;      /* it is a single machine, on which Ray has yet to start */
} fp_flower_problem;

typedef struct fp_flower_settings {
    int64_t pool_size; /* 0 if no settings are safe */
    int64_t num_cpus;
    double num_gpus;
    int64_t visible_cpus; /* above 0, Ray must count only this many */
} fp_flower_settings;

fp_status fp_search_flower_settings(fp_flower_settings *best, const fp_flower_problem *problem,
                                    fp_context *context);

/* What one value of num_gpus allows on one machine, whatever its CPUs. */
typedef struct fp_gpu_room {
    int64_t created; /* by Flower's formula */
    int64_t placed;  /* by Ray's */
    int64_t per_gpu;
    bool misleads_ray;
} fp_gpu_room;

fp_gpu_room fp_gpu_room_of(int64_t gpus, double num_gpus);

#endif

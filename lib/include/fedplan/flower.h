/* The settings that make Flower's simulation fill a cluster without overloading it. */
#ifndef FEDPLAN_FLOWER_H
#define FEDPLAN_FLOWER_H

#include <fedplan/pool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_MAX_NODE_SHAPES 1000 /* different pairs of a CPU count and a GPU count */

typedef struct fp_flower_spec {
    fp_pool_spec pool; /* its client holds the least that one needs */
    int64_t clients;   /* the population */
} fp_flower_spec;

typedef struct fp_flower_plan {
    int64_t pool_size;
    int64_t num_cpus;
    double num_gpus;       /* in steps of 0.0001 */
    int64_t init_num_cpus; /* 0 when Ray may see all of the CPUs */
    int64_t capacity;      /* what fp_plan_pool gives, which two numbers cannot always reach */
    const char *federation_config;
} fp_flower_plan;

/*
 * With these settings Flower creates exactly pool_size actors, Ray can place them all, and nothing
 * runs out however Ray packs them. No other settings do so for a larger pool. Fails with
 * FP_NO_SAFE_SETTINGS if there are none. Warns of pool_exceeds_clients.
 */
fp_status fp_plan_flower(fp_flower_plan *plan, const fp_flower_spec *spec, fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

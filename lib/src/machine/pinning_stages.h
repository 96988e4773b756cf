/* The steps of fp_plan_pinning. */
#ifndef FEDPLAN_PINNING_STAGES_H
#define FEDPLAN_PINNING_STAGES_H

#include <fedplan/pinning.h>

typedef struct fp_seating {
    const fp_topology *topology;
    size_t worker_count;
    size_t cores_per_worker;
    uint32_t *cores; /* each worker's, rising, and then the next worker's */
} fp_seating;

static inline const uint32_t *fp_cores_of(const fp_seating *seating, size_t worker)
{
    return seating->cores + worker * seating->cores_per_worker;
}

/* Fills seating->cores. The topology has enough. */
fp_status fp_seat_workers(fp_seating *seating, fp_context *context);

/* Sets each worker's gpu. */
fp_status fp_assign_gpus(fp_pinned_worker *workers, const fp_seating *seating, fp_context *context);

#endif

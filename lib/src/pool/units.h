/* The arithmetic of Ray, Flower and Kubernetes, each of which rounds amounts in its own way. */
#ifndef FEDPLAN_UNITS_H
#define FEDPLAN_UNITS_H

#include "base/numbers.h"

#include <fedplan/limits.h>
#include <fedplan/pool.h>

/* Ray counts each resource in ten-thousandths, which this folder calls units. */
#define FP_UNITS 10000

/* Counts of clients stop here, which also stands for no limit. */
#define FP_MANY (FP_MAX_INTEGER + 1)

static inline int64_t fp_at_most_many(fp_wide count)
{
    return count < FP_MANY ? (int64_t)count : FP_MANY;
}

/* The same as a cast, but a cast is a slow call into the compiler's library. */
static inline fp_wide fp_wide_of(double value)
{
    return value < 0x1p63 ? (int64_t)value : (fp_wide)value;
}

/* Ray converts a request twice, and each time cuts it short: 0.1667 ends as 1666. */
static inline fp_wide fp_ray_request_units(double amount)
{
    return fp_wide_of(trunc(amount * FP_UNITS) / FP_UNITS * FP_UNITS);
}

/* The decimal as typed, rounded up to thousandths, as Kubernetes counts CPUs. */
fp_wide fp_millis_up(double amount);

/*
 * What is left on each GPU of a full node is a sliver. When the slivers add up to a request, Ray
 * believes that the node has room, and keeps choosing it for an actor that no one GPU can take.
 */
static inline bool fp_slivers_mislead_ray(int64_t gpus, int64_t request_units)
{
    return request_units > 0 && request_units < FP_UNITS &&
           (fp_wide)gpus * (FP_UNITS % request_units) >= request_units;
}

/* From 1.28, Flower carries the GPU fraction as a 32-bit float. */
static inline double fp_as_flower_reads(double num_gpus)
{
    return (double)(float)num_gpus;
}

#endif

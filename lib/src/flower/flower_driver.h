/* The driver is the process that runs the ServerApp. These rules were measured on Flower 1.30. */
#ifndef FEDPLAN_FLOWER_DRIVER_H
#define FEDPLAN_FLOWER_DRIVER_H

#include "base/numbers.h"

#include <fedplan/flower.h>
#include <fedplan/limits.h>

#define FP_DRIVER_LEAST_BYTES 2e8

/* It holds each client's model on the way out and back, and Ray's object store keeps some more. */
static inline double fp_driver_model_bytes(double model_bytes, int64_t cohort)
{
    return ceil((double)(21 * cohort + 300) * model_bytes / 10);
}

/* 0 if the spec does not count it. */
static inline double fp_driver_memory(const fp_flower_spec *spec)
{
    if (spec->model_bytes == 0 && spec->driver_base_memory == 0)
        return 0;
    const int64_t cohort =
        spec->clients_per_round ? FP_MIN(spec->clients_per_round, spec->clients) : spec->clients;
    const double base = fmax(spec->driver_base_memory, FP_DRIVER_LEAST_BYTES);
    return fmin(base + fp_driver_model_bytes(spec->model_bytes, cohort), FP_MAX_AMOUNT);
}

/* It runs each actor's loop on a thread of Python's default ThreadPoolExecutor. */
static inline int64_t fp_driver_threads(int64_t driver_cpus)
{
    return FP_MIN(32, driver_cpus + 4);
}

#endif

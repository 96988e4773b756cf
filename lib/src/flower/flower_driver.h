/* The driver is the process that runs the ServerApp. These rules were measured on Flower 1.30. */
#ifndef FEDPLAN_FLOWER_DRIVER_H
#define FEDPLAN_FLOWER_DRIVER_H

#include "base/numbers.h"

/* It runs each actor's loop on a thread of Python's default ThreadPoolExecutor. */
static inline int64_t fp_driver_threads(int64_t driver_cpus)
{
    return FP_MIN(32, driver_cpus + 4);
}

#endif

/* Past these, a planner answers FP_OVER_LIMIT before it does the work. */
#ifndef FEDPLAN_LIMITS_H
#define FEDPLAN_LIMITS_H

#include <stdint.h>

/* The largest integer that each JSON reader keeps exact. */
#define FP_MAX_INTEGER INT64_C(9007199254740991)

#define FP_MAX_CLIENTS 2000000 /* also partitions, groups and classes */
#define FP_MAX_NODES 100000
#define FP_MAX_WORKERS 65536             /* also cores */
#define FP_MAX_CELLS 20000000            /* indices or table cells in a plan */
#define FP_MAX_DIRICHLET_DRAWS 200000000 /* clients times classes */
#define FP_MAX_UPDATES 10000000          /* in one asynchronous trial */
#define FP_MAX_JOBS 50000000             /* simulated by one forecast, over all its trials */
#define FP_MAX_TRIALS 10000
#define FP_MAX_EVENTS 2000000
#define FP_MAX_CLIENT_RESOURCES 64 /* custom resources that one client asks for */
#define FP_MAX_AMOUNT 0x1p63       /* of any resource: 8 EiB of memory */
#define FP_MAX_MS 1e12             /* one delay, cost or timing: about 31 years */

#endif

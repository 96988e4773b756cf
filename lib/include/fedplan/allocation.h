/* Spreads ranges of iterations over cores. */
#ifndef FEDPLAN_ALLOCATION_H
#define FEDPLAN_ALLOCATION_H

#include <fedplan/context.h>
#include <fedplan/limits.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In one plan. A range is three cells: core, begin and end. */
#define FP_MAX_RANGES (FP_MAX_CELLS / 3)

typedef enum fp_allocation_strategy {
    /*
     * By falling share, each core takes share * total, rounded half to even and clipped to what is
     * left. Any rest is dealt from core 0 upward, in pieces of ceil(rest / cores).
     */
    FP_ALLOCATE_DESCENDING_SHARE,
    FP_ALLOCATE_PROPORTIONAL, /* shares are normalised; the remainder goes by largest fraction */
    FP_ALLOCATE_EVEN,         /* sizes differ by at most 1, the larger first */
} fp_allocation_strategy;

typedef struct fp_iterations {
    int64_t begin;
    int64_t end; /* exclusive */
} fp_iterations;

typedef struct fp_allocation_group {
    fp_iterations iterations;
    /*
     * Each is in [0, 1] and counts as the decimal that was typed. Those missing at the end are 0.
     * NULL gives each core 1 / cores.
     */
    const double *shares;
    size_t share_count;
    /* Goes whole to the core with the largest share or, under EVEN, the least loaded so far. */
    bool stateful;
} fp_allocation_group;

typedef struct fp_allocation_spec {
    fp_allocation_strategy strategy;
    int64_t cores;
    const fp_allocation_group *groups;
    size_t group_count;
} fp_allocation_spec;

typedef struct fp_core_range {
    int64_t core;
    int64_t begin;
    int64_t end;
} fp_core_range;

/* In the order given out. They cover the group exactly once, and none is empty. */
typedef struct fp_group_ranges {
    fp_core_range *ranges;
    size_t range_count;
} fp_group_ranges;

typedef struct fp_allocation_plan {
    fp_group_ranges *groups;  /* one for each of the spec's */
    int64_t *core_iterations; /* each core's total over all groups */
} fp_allocation_plan;

/* Warns `shares_ignored`, `shares_all_zero` and `shares_clipped`. */
fp_status fp_plan_allocation(fp_allocation_plan *plan, const fp_allocation_spec *spec,
                             fp_context *context);

#ifdef __cplusplus
}
#endif

#endif

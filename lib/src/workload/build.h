/*
 * Works out what the run is, once for each request.
 *
 * A request gives some values, and its pilot shows others. A typed value wins. The pilot's is used
 * next, scaled if the run has another population or a larger model, and a default comes last. The
 * planners read only the result, so no two of them can take the run to be different things. Each
 * warning about a guess is given here too.
 */
#ifndef FEDPLAN_WORKLOAD_BUILD_H
#define FEDPLAN_WORKLOAD_BUILD_H

#include <fedplan/pilot.h>

typedef struct fp_workload_spec {
    const fp_run_spec *run;       /* NULL if only Flower's settings are wanted */
    const fp_flower_spec *flower; /* or NULL. The run's own `flower` is not read. */
    /* For pointers: places in the planner's spec, such as "run/" or "". */
    const char *run_at;
    const char *pool_at; /* of `flower`, or else of the run's `pool` */
} fp_workload_spec;

/* The total of a split's rows or of typed ones is left for fp_prepare_run, which balances them. */
fp_status fp_build_workload(fp_workload **workload, const fp_workload_spec *spec,
                            fp_context *context);

/* Each client's rows, for a run that has neither `rows` nor a split. */
fp_status fp_make_client_rows(const int64_t **rows, const fp_workload *workload,
                              const fp_run_spec *run, fp_context *context);

#endif

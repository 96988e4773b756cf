/* A flower-settings request, for the endpoints that hold one. */
#ifndef API_FLOWER_SETTINGS_H
#define API_FLOWER_SETTINGS_H

#include "import/cluster.h"

#include <fedplan/flower.h>

typedef struct api_flower_request {
    api_cluster_request cluster; /* first, for API_CLUSTER_FIELDS */
    const fp_trace *pilot;
    int64_t clients;
    int64_t clients_per_round;
    int64_t driver_cpus;
    double model_bytes;
    bool uncapped;
} api_flower_request;

/* Without `clients`, which the request around it gives. */
API_DECLARE_SCHEMA(api_flower_schema, api_flower_request);

/*
 * Builds the spec for fp_plan_flower, whose errors go through api_trace_error with `cluster`.
 * `pilot` may be NULL, and the request's own comes first. The population, the cohort and
 * model_bytes stay 0 if neither gives them, and the caller may change them. An error's pointer is
 * relative to the request.
 */
fp_status api_load_flower_spec(fp_flower_spec *spec, api_cluster *cluster,
                               const api_flower_request *request, const fp_trace *pilot,
                               api_call *call);

/* For fields that look as if they kept memory free, and do not. `spec` has its final model_bytes.
 */
fp_status api_warn_of_memory_not_kept(const fp_flower_spec *spec, const api_flower_request *request,
                                      const fp_trace *pilot, fp_context *context);

#endif

/* A flower-settings request, for the endpoints that hold one. */
#ifndef API_FLOWER_SETTINGS_H
#define API_FLOWER_SETTINGS_H

#include "pilot_request.h"

typedef struct api_flower_request {
    api_cluster_request cluster; /* first, for API_CLUSTER_FIELDS */
    const fp_trace *pilot;
    int64_t clients;
    int64_t clients_per_round;
    int64_t driver_cpus;
    double model_bytes;
    bool uncapped;
    bool ray_overhead;
    fp_scale scale;
    int64_t evaluate_per_round;
    bool has_evaluate_per_round;
} api_flower_request;

/* Without the population and the evaluation, which the request around it gives. */
API_DECLARE_SCHEMA(api_flower_schema, api_flower_request);

/*
 * Builds the spec for fp_plan_flower, whose errors go through api_place_error with `cluster`.
 * `runs_pilot` is that of the run around the request, or NULL. Pointers are relative to the
 * request.
 */
fp_status api_load_flower_spec(fp_flower_spec *spec, api_cluster *cluster,
                               const api_flower_request *request, const fp_pilot *runs_pilot,
                               api_call *call);

/* The members that flower-settings and run-plan's `flower` share. */
void api_write_flower_settings(api_buffer *out, const fp_flower_plan *plan, bool ray_overhead);

#endif

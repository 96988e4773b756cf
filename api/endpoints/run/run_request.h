/* A run-plan request, for the endpoints that hold one. */
#ifndef API_RUN_REQUEST_H
#define API_RUN_REQUEST_H

#include "endpoints/data/partition_split.h"
#include "endpoints/pool/flower_settings.h"

#include <fedplan/pilot.h>

typedef struct api_run_delays {
    fp_delay_spec spec; /* first, for API_DELAY_FIELDS */
    bool has_seed;
    bool redraw;
    bool sleep;
} api_run_delays;

typedef struct api_run_balance {
    fp_balance_scheme scheme;
} api_run_balance;

typedef struct api_network {
    double up_mbps, down_mbps;
} api_network;

typedef struct api_run_request {
    fp_run_spec spec;
    const fp_trace *trace;
    api_cluster_request *pool;
    api_flower_request *flower;
    api_split_request *split;
    api_run_balance balance;
    api_run_delays delays;
    api_network network;
} api_run_request;

API_DECLARE_SCHEMA(api_run_schema, api_run_request);
/* Without the fields about a pool, its scaling and its events. */
API_DECLARE_SCHEMA(api_run_without_pool_schema, api_run_request);

/* Fits the trace, and fills in request->spec but for its pool. Pointers are relative to the
 * request. */
fp_status api_complete_run_spec(api_run_request *request, fp_context *context);

#endif

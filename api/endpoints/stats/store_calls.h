/* What each /stats handler needs to reach the store. */
#ifndef API_STORE_CALLS_H
#define API_STORE_CALLS_H

#include "endpoint.h"

/* A run's name or a report's id, as a const char *. */
api_decoder api_decode_stats_name;

#define API_RUN_FIELD API_FIELD("run", api_query, run, api_decode_stats_name)

/* A query that takes only `run`. */
extern const api_schema api_run_query;

/* The store's name for the query's run. */
const char *api_run_of(const api_call *call);

/* Fails, as api_need_lane does, if this thread may not wait for the store. */
fp_status api_reach_store(api_stats_store **store, api_call *call);

/* Turns a failure into a problem. `report` is the one that was being added, or NULL. */
fp_status api_check_outcome(api_call *call, api_store_outcome outcome,
                            const api_stats_report *report);

#endif

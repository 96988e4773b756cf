/* What a request with a pilot needs beside its cluster. */
#ifndef API_PILOT_REQUEST_H
#define API_PILOT_REQUEST_H

#include "import/cluster.h"

#include <fedplan/pilot.h>

API_DECLARE_SCHEMA(api_scale_schema, fp_scale);

/* Which of the client's amounts were typed, and so win over a pilot's even if they are 0. */
fp_given_memory api_given_memory(const api_cluster_request *request);

/* Fits the trace if it is long enough for that, and else takes only its peaks. */
fp_status api_read_pilot_for_memory(const fp_pilot **pilot, const fp_trace *trace,
                                    fp_context *context);

/* A pilot's memory can show that a node's has lost its unit, as a typed client's would. */
fp_status api_check_units_by_pilot(const fp_pilot *pilot, const api_cluster *cluster,
                                   const api_cluster_request *request, fp_context *context);

#endif

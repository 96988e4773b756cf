/* What run-plan shares with POST /v1/partition-split. */
#ifndef API_PARTITION_SPLIT_H
#define API_PARTITION_SPLIT_H

#include "endpoint.h"

#include <fedplan/split.h>

typedef struct api_split_request {
    fp_split_spec spec;
    bool has_seed;
    bool redraw;
} api_split_request;

API_DECLARE_SCHEMA(api_split_schema, api_split_request);
/* The same with `redraw`, for run-plan. */
API_DECLARE_SCHEMA(api_run_split_schema, api_split_request);

#endif

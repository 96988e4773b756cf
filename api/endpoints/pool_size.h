/* A pool-size request, for the endpoints that hold one. */
#ifndef API_POOL_SIZE_H
#define API_POOL_SIZE_H

#include "import/cluster.h"

/* Decodes an api_cluster_request. */
extern const api_schema api_pool_schema;

/* An error's pointer is relative to the request. */
fp_status api_plan_pool(fp_pool_plan *plan, api_cluster *cluster,
                        const api_cluster_request *request, api_call *call);

#endif

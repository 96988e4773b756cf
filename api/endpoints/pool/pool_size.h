/* A pool-size request, for the endpoints that hold one. */
#ifndef API_POOL_SIZE_H
#define API_POOL_SIZE_H

#include "import/cluster.h"

API_DECLARE_SCHEMA(api_pool_schema, api_cluster_request);

/* Whether the reserve keeps some of a memory that the clients use but give no amount of. */
bool api_reserves_uncounted_memory(const fp_pool_spec *pool);
bool api_reserves_uncounted_gpu_memory(const fp_pool_spec *pool);

/* An error's pointer is relative to the request. */
fp_status api_plan_pool(fp_pool_plan *plan, api_cluster *cluster,
                        const api_cluster_request *request, api_call *call);

#endif

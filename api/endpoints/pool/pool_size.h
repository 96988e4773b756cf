/* A pool-size request, for the endpoints that hold one. */
#ifndef API_POOL_SIZE_H
#define API_POOL_SIZE_H

#include "import/cluster.h"

API_DECLARE_SCHEMA(api_pool_schema, api_cluster_request);

#endif

/* The `gpu_memory` that stands beside a cluster, since listings rarely give it. */
#ifndef API_IMPORT_GPU_MEMORY_H
#define API_IMPORT_GPU_MEMORY_H

#include "importer.h"

fp_status api_add_gpu_memory(api_cluster *cluster, const api_cluster_request *request,
                             fp_context *context);

#endif

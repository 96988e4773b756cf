/* The `gpu_memory` that stands beside a cluster, since listings rarely give it. */
#ifndef API_IMPORT_GPU_MEMORY_H
#define API_IMPORT_GPU_MEMORY_H

#include "import/importer.h"

fp_status api_add_gpu_memory(api_cluster *cluster, const api_cluster_request *request,
                             fp_context *context);

/* Replaces the memory of each of the node's GPUs, and keeps what else is known of them. */
fp_status api_set_gpu_memory(fp_node *node, const fp_gpu_memory *memory, fp_context *context);

/* Marks unified memory, and sizes the MIG slices that the listing does not, by the models' names.
 */
fp_status api_apply_gpu_models(api_cluster *cluster, fp_context *context);

#endif

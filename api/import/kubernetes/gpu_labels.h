/* The node labels that NVIDIA's feature discovery sets. */
#ifndef API_KUBERNETES_GPU_LABELS_H
#define API_KUBERNETES_GPU_LABELS_H

#include "import/importer.h"

#include <fedplan/kubernetes.h>

/* Gives each node its model, and the memory of a whole card. `added` is the request's gpu_memory.
 */
fp_status api_read_gpu_labels(api_cluster *cluster, const fp_kubernetes_spec *spec,
                              const json_t *added, fp_context *context);

/* A time-sliced card is listed as several GPUs, so each gets its share of the card's memory. */
fp_status api_share_sliced_gpus(api_cluster *cluster, const fp_kubernetes_spec *spec,
                                fp_context *context);

#endif

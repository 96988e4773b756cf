/* The output of `nvidia-smi --query-gpu=... --format=csv`, of `nvidia-smi -L` or of both, as a
 * node's GPUs. */
#ifndef API_IMPORT_NVIDIA_SMI_H
#define API_IMPORT_NVIDIA_SMI_H

#include <fedplan/pool.h>

/*
 * Sets the node's num_gpus, gpu_memory, gpu_cards and unified_memory. `visible` is a value of
 * CUDA_VISIBLE_DEVICES, or NULL for all of the GPUs. An error names its line.
 */
fp_status api_read_nvidia_smi(fp_node *node, const char *text, const char *visible,
                              fp_context *context);

#endif

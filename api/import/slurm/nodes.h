/* The output of `scontrol show nodes`. */
#ifndef API_SLURM_NODES_H
#define API_SLURM_NODES_H

#include <fedplan/slurm.h>

typedef struct api_slurm_node {
    fp_node node; /* what a job can have of it when it is idle, before any partition's limits */
    fp_slurm_layout layout;
    const char *partitions; /* with commas between them, or NULL where the listing has none */
    int64_t version;        /* of Slurm, as 2205 for 22.05, or 0 */
    size_t line;
} api_slurm_node;

fp_status api_read_slurm_nodes(api_slurm_node **nodes, size_t *count, const char *text,
                               fp_context *context);

#endif

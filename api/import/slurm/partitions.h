/* The output of `scontrol show partitions`, and which nodes a partition has. */
#ifndef API_SLURM_PARTITIONS_H
#define API_SLURM_PARTITIONS_H

#include "nodes.h"

enum {
    API_SLURM_MAX_PARTITIONS = 1000
};

typedef struct api_slurm_partition {
    fp_slurm_partition limits;
    const char *hostlist;       /* its Nodes=, or NULL */
    const char *restricted;     /* why an ordinary job cannot use it, or NULL */
    const char *allowed_groups; /* the Unix groups that alone may use it, or NULL */
    bool is_default;
} api_slurm_partition;

fp_status api_read_slurm_partitions(api_slurm_partition **partitions, size_t *count,
                                    const char *text, fp_context *context);

/* For when only the nodes are listed: the partitions that they name, with no limits. */
fp_status api_gather_slurm_partitions(api_slurm_partition **partitions, size_t *count,
                                      const api_slurm_node *nodes, size_t node_count,
                                      fp_context *context);

fp_status api_slurm_partition_has(bool *has, const api_slurm_partition *partition,
                                  const api_slurm_node *node, fp_context *context);

#endif

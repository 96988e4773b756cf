/* A node's generic resources: its GPUs, and how many of them other jobs have. */
#ifndef API_SLURM_GRES_H
#define API_SLURM_GRES_H

#include "nodes.h"
#include "records.h"

/* The keys of Gres=, GresUsed= and AllocTRES= in a node's record. */
typedef struct api_gres_keys {
    size_t offered, in_use, tres_in_use;
} api_gres_keys;

fp_status api_read_slurm_gpus(api_slurm_node *listed, const api_slurm_record *record,
                              api_gres_keys keys, fp_context *context);

#endif

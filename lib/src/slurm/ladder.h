/*
 * An offer is a request that holds some number of clients on one node. These numbers are offered:
 * - As many as each shape of node holds. Only these offers may take several nodes for a run.
 * - With GPUs: for each count of GPUs, the clients that fill them, and the number that leaves the
 *   node's other GPUs their even share of its CPUs and memory.
 * - Without GPUs: each number, or a coarser ladder of them if there would be too many offers.
 */
#ifndef FEDPLAN_SLURM_LADDER_H
#define FEDPLAN_SLURM_LADDER_H

#include "sizes.h"

typedef enum fp_size_mark {
    FP_NOT_OFFERED,
    FP_PART_OF_NODE,
    FP_FILLS_NODE,
} fp_size_mark;

typedef struct fp_slurm_ladder {
    int64_t most_clients;
    int64_t rungs;       /* about how many numbers are offered between one and its double */
    fp_size_mark *marks; /* for each number from 0 to most_clients */
} fp_slurm_ladder;

/* Fills in the marks for the sizer's group, and gives the largest number that is offered. */
fp_status fp_mark_slurm_sizes(int64_t *largest, fp_slurm_ladder *ladder,
                              const fp_slurm_sizer *sizer, fp_context *context);

#endif

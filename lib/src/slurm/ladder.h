/*
 * An offer is a request that holds some number of clients on each of its nodes. For a job on one
 * node, these numbers are offered:
 * - As many as each shape of node holds.
 * - With GPUs: for each count of GPUs, the clients that fill them, and the number that leaves the
 *   node's other GPUs their even share of its CPUs and memory.
 * - Without GPUs: each number, or a coarser ladder of them if there would be too many offers.
 * A job on several nodes fills them. Where a limit on the whole job is in the way, it may instead
 * take an equal part of each: 48 CPUs are best had as 24 on each of two nodes of 32.
 */
#ifndef FEDPLAN_SLURM_LADDER_H
#define FEDPLAN_SLURM_LADDER_H

#include "sizes.h"

typedef struct fp_size_mark {
    bool on_one_node;
    int32_t span; /* above 0, it is offered on several nodes, and is sized for so many */
} fp_size_mark;

typedef struct fp_slurm_ladder {
    int64_t most_clients;
    int64_t rungs;          /* about how many numbers are offered between one and its double */
    fp_size_mark *marks;    /* for each number from 0 to most_clients */
    const char *size_limit; /* of the group: see fp_slurm_group */
} fp_slurm_ladder;

/* Fills in the marks for the sizer's group. */
fp_status fp_mark_slurm_sizes(fp_slurm_ladder *ladder, const fp_slurm_sizer *sizer,
                              fp_context *context);

#endif

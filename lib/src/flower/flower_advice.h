/* Puts into words what a cutoff leaves out. */
#ifndef FEDPLAN_FLOWER_ADVICE_H
#define FEDPLAN_FLOWER_ADVICE_H

#include "flower_shapes.h"

/* Such as `take node "tiny" out of the cluster`. The cutoff must leave something out. */
fp_status fp_advise_cutoff(const char **advice, const fp_flower_cluster *cluster, fp_cutoff cutoff,
                           fp_context *context);

#endif

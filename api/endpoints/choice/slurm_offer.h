/* A cluster-plan whose offer is `slurm`. */
#ifndef API_SLURM_OFFER_H
#define API_SLURM_OFFER_H

#include "choice_request.h"

/* `search` lacks only its kinds, and its nodes are the cluster's. */
fp_status api_choose_on_slurm(api_choice_answer *answer, const fp_cluster_spec *search,
                              const api_cluster *cluster, fp_context *context);

#endif

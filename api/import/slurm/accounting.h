/* sacctmgr's three listings: the QOS, the associations and the user. */
#ifndef API_SLURM_ACCOUNTING_H
#define API_SLURM_ACCOUNTING_H

#include "listings.h"

/* Keeps the accounts and the one user of one cluster. Errors point into the listings. */
fp_status api_read_slurm_accounting(fp_slurm_accounting *accounting,
                                    const api_slurm_listings *listings, fp_context *context);

#endif

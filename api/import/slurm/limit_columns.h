/* The columns of sacctmgr's tables that hold limits. */
#ifndef API_SLURM_LIMIT_COLUMNS_H
#define API_SLURM_LIMIT_COLUMNS_H

#include "table.h"

#include <fedplan/slurm_limits.h>

/*
 * Reads those of the present row. With `in_percent`, its TRES are shares of an amount that no
 * listing has, so the plan can only warn of them.
 */
fp_status api_read_slurm_limits(fp_slurm_limits *limits, const api_slurm_table *table,
                                bool in_percent, fp_context *context);

#endif

/* What the search does not check itself. */
#ifndef FEDPLAN_SLURM_CHECK_H
#define FEDPLAN_SLURM_CHECK_H

#include <fedplan/slurm.h>

fp_status fp_check_slurm_spec(const fp_slurm_spec *spec, fp_context *context);

#endif

/* Slurm's lists of names, such as "a100-[1-3],rack[1-2]n[01-16,20],mix1". */
#ifndef API_SLURM_HOSTLIST_H
#define API_SLURM_HOSTLIST_H

#include <fedplan/context.h>

/* The list is never written out, so a range of any size costs the same. */
fp_status api_hostlist_has(bool *has, const char *hostlist, const char *name, fp_context *context);

#endif

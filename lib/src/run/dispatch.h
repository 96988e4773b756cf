/* One round on a pool: each job in turn goes to the first free worker. Times count from its start.
 */
#ifndef FEDPLAN_RUN_DISPATCH_H
#define FEDPLAN_RUN_DISPATCH_H

#include "prepared.h"

/* When the last worker finishes. `scratch` is open for the lesser of the jobs and the workers. */
double fp_time_jobs(const fp_job *jobs, size_t job_count, size_t workers, fp_tournament scratch);

/* The same, and it notes each job's worker, start and end in `events`, if given. */
double fp_place_jobs(fp_event *events, const fp_job *jobs, size_t job_count, size_t workers,
                     fp_tournament scratch);

#endif

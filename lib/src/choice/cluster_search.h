/* fp_plan_cluster in its two steps, for a planner that makes its kinds to suit the workload. */
#ifndef FEDPLAN_CHOICE_CLUSTER_SEARCH_H
#define FEDPLAN_CHOICE_CLUSTER_SEARCH_H

#include "run/prepared.h"

#include <fedplan/choice.h>

/*
 * Builds run->workload, with its warnings, and prepares the run. It reads no kinds. The nodes of
 * flower.pool say whether a pilot's memory can be counted.
 */
fp_status fp_prepare_cluster_run(fp_run *run, const fp_cluster_spec *spec, fp_context *context);

/* It keeps room for Ray on each kind only if flower.ray_overhead says so. */
fp_status fp_search_clusters(fp_cluster_plan *plan, const fp_cluster_spec *spec, const fp_run *run,
                             fp_context *context);

#endif

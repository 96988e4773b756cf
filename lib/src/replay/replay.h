/* Replays a prepared run on pools, and sums up its trials. */
#ifndef FEDPLAN_REPLAY_H
#define FEDPLAN_REPLAY_H

#include "pass.h"

/* All the trials, from start to end. */
fp_pass fp_whole_pass(const fp_run *run, const fp_worker_pool *pools, size_t pool_count);

/* Allocates the pass's wall_ms, and plays it. */
fp_status fp_play_pass(fp_pass *pass, const fp_run *run);

/* It reorders the values. */
fp_spread fp_spread_of(double *values_ms, size_t count);

/* The percentiles of the pass's trials on one of its pools, without the start-up. */
fp_spread fp_wall_spread(const fp_pass *pass, size_t pool);

/*
 * What a forecast says for that spread: with the start-up, and widened by what a pilot leaves
 * uncertain. Neither p50 nor p95 falls when a percentile of the spread rises.
 */
fp_spread fp_total_spread(const fp_run *run, fp_worker_pool pool, fp_spread trials_ms);

/* Whether more of its workers take turns on a core than in the run's pilot, or fewer. */
bool fp_shares_cores_otherwise(const fp_run *run, fp_worker_pool pool);

/* Whether its workers wait for a core in some phase. */
bool fp_is_crowded(const fp_run *run, fp_worker_pool pool);

#endif

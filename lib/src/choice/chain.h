/*
 * A run that is longer than a job may be, as a chain of jobs. The app keeps a checkpoint after each
 * round, so a job is good for the whole rounds that fit into it. Neither function falls when run_ms
 * rises, which the search needs in order to be exact.
 */
#ifndef FEDPLAN_CHOICE_CHAIN_H
#define FEDPLAN_CHOICE_CHAIN_H

#include "run/prepared.h"

#include <fedplan/choice.h>

static inline double fp_mean_round_ms(const fp_run *run, double run_ms)
{
    return fmax(run_ms - run->startup_ms, 0) / (double)fp_run_length(run);
}

/* For a run that would take run_ms if it were never cut off. */
static inline int64_t fp_jobs_in_chain(const fp_run *run, const fp_machine_kind *kind,
                                       double run_ms)
{
    if (kind->job_ms == 0 || fp_round_ms(run_ms) <= kind->job_ms)
        return 1;
    const double rounds_in_job =
        floor((kind->job_ms - run->startup_ms) / fp_mean_round_ms(run, run_ms));
    return (int64_t)fmax(ceil((double)fp_run_length(run) / fmax(rounds_in_job, 1)), 1);
}

/*
 * Adds each new start, and a whole round for the one that was cut off before it. Long rounds lose
 * less than that, since no job outlasts its limit.
 */
static inline double fp_chained_ms(const fp_run *run, const fp_machine_kind *kind, double run_ms)
{
    const double restarts = (double)(fp_jobs_in_chain(run, kind, run_ms) - 1);
    const double lost_ms = kind->restart_ms + run->startup_ms + fp_mean_round_ms(run, run_ms);
    const double full_jobs_ms = kind->job_ms + restarts * (kind->restart_ms + kind->job_ms);
    return restarts > 0 ? fp_tidy_ms(fmin(run_ms + restarts * lost_ms, fmax(full_jobs_ms, run_ms)))
                        : run_ms;
}

#endif

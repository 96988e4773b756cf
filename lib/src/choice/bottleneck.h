/* What keeps the soonest choice from ending sooner, and what the user can do about it. */
#ifndef FEDPLAN_CHOICE_BOTTLENECK_H
#define FEDPLAN_CHOICE_BOTTLENECK_H

#include <fedplan/context.h>

#include <inttypes.h>

typedef struct fp_bottleneck {
    int64_t workers, useful_workers; /* of one run */
    bool is_capped;                  /* by Flower */
    bool takes_turns;                /* not all of the runs go side by side */
    /* Sentences for when the offer is too small: for all runs at once, and for one larger run. */
    fp_path for_more_runs, for_more_machines;
} fp_bottleneck;

static inline fp_path fp_describe_bottleneck(const fp_bottleneck *found)
{
    const bool has_all_workers = found->workers >= found->useful_workers;
    if (found->is_capped && !has_all_workers)
        return fp_at("Flower's cap of %" PRId64 " clients at once limits it: lift the cap and set "
                     "\"uncapped\"%s",
                     found->workers, found->takes_turns ? ", or run more side by side" : "");
    if (found->takes_turns)
        return found->for_more_runs;
    if (!has_all_workers)
        return found->for_more_machines;
    return fp_at("Each client of a round has a worker already, so the rounds themselves limit it: "
                 "take faster machines, or train less");
}

#define FP_OWN_CAP_ON_RUNS "\"max_side_by_side\" limits it: raise that, or make fewer runs"

#endif

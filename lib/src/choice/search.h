/*
 * The search behind fp_plan_cluster.
 *
 * An option is one kind of machine at one size. Flower's settings give each option a pool, and many
 * options share one, since Flower's cap and the cohort both limit the workers. Replaying every pool
 * would still be slow, so each starts with only a lower bound on its time. The search takes those
 * bounds at face value and sees which options would then be in the answer. It replays their pools,
 * which also tightens the bounds of similar ones, and looks again. Once the answer rests on
 * replayed pools alone it is exact: every other option lost even at its most hopeful.
 */
#ifndef FEDPLAN_CHOICE_SEARCH_H
#define FEDPLAN_CHOICE_SEARCH_H

#include "replay/replay.h"

#include <fedplan/choice.h>

typedef struct fp_candidate_pool {
    fp_worker_pool pool;
    fp_spread trials_ms; /* a lower bound, until it has been replayed */
    bool replayed;
    bool wanted; /* for the next replay */
} fp_candidate_pool;

typedef struct fp_option {
    size_t kind;
    int64_t machines;
    fp_worker_pool pool;
    fp_candidate_pool *candidate;
    bool capped; /* Flower's cap leaves actors idle that the run could use */
    /* These follow the candidate, and so are hopeful until it has been replayed. */
    fp_spread run_ms;
    double price;
    int64_t jobs;  /* in the chain of one run */
    double own_ms; /* run_ms.p95 without what a chain adds */
} fp_option;

typedef struct fp_cluster_search {
    const fp_cluster_spec *spec;
    fp_run run;
    fp_flower_spec flower;
    fp_option *options; /* kind by kind */
    size_t option_count;
    const char **refusals;         /* for each kind: why Flower has no settings for it, or NULL */
    fp_candidate_pool *candidates; /* by rising speed */
    size_t candidate_count;
    int64_t replayed_count;

    /* The answer as it stands. */
    size_t *frontier; /* of options that no other beats, from the cheapest up */
    size_t frontier_count;
    const fp_option *best; /* NULL if none meets the deadline */
    int64_t best_side_by_side;
    fp_context *context;
} fp_cluster_search;

/* options.c */
fp_status fp_list_options(fp_cluster_search *search);
typedef fp_status fp_flower_settler(fp_flower_plan *plan, const fp_flower_spec *spec,
                                    const fp_workload *workload, fp_context *context);
/* The plan points into the context's arena. An error points into the kind. */
fp_status fp_plan_option(fp_flower_plan *plan, const fp_cluster_search *search, size_t kind,
                         int64_t machines, fp_flower_settler *settle, fp_context *context);

/* candidates.c */
fp_status fp_list_candidates(fp_cluster_search *search);
/* Replays the wanted ones, and raises the bounds of the rest. */
fp_status fp_replay_wanted(fp_cluster_search *search);

/* ranking.c: works out the answer as it stands, and marks the candidates that it still needs. */
fp_status fp_rank_options(bool *exact, fp_cluster_search *search);

/* explain.c, once the answer is exact */
fp_status fp_reject_kinds(fp_cluster_plan *plan, const fp_cluster_search *search);
fp_status fp_refuse_choice(const fp_cluster_plan *plan, const fp_cluster_search *search);
fp_status fp_warn_of_choice(const fp_cluster_search *search);

static inline const fp_machine_kind *fp_kind_of(const fp_cluster_search *search,
                                                const fp_option *option)
{
    return &search->spec->kinds[option->kind];
}

static inline bool fp_is_too_long(const fp_cluster_search *search, const fp_option *option)
{
    const double most_ms = fp_kind_of(search, option)->max_run_ms;
    return most_ms > 0 && option->own_ms > most_ms;
}

/* How many times the runs follow each other, with as many side by side as the limits allow. */
static inline int64_t fp_fewest_turns(const fp_cluster_search *search, const fp_option *option)
{
    const fp_machine_kind *kind = fp_kind_of(search, option);
    int64_t side_by_side = kind->max_count / option->machines;
    if (kind->max_side_by_side > 0)
        side_by_side = FP_MIN(side_by_side, kind->max_side_by_side);
    if (search->spec->max_side_by_side > 0)
        side_by_side = FP_MIN(side_by_side, search->spec->max_side_by_side);
    return fp_divide_up(search->spec->runs, side_by_side);
}

static inline double fp_soonest_ms(const fp_cluster_search *search, const fp_option *option)
{
    return fp_tidy_ms((double)fp_fewest_turns(search, option) * option->run_ms.p95);
}

/* The option with the shortest run among those of the kind that `first` starts. *end follows them.
 */
static inline const fp_option *fp_shortest_of_kind(const fp_option **end, const fp_option *first,
                                                   const fp_cluster_search *search)
{
    const fp_option *shortest = first;
    for (*end = first; *end < search->options + search->option_count && (*end)->kind == first->kind;
         ++*end) {
        if ((*end)->run_ms.p95 < shortest->run_ms.p95)
            shortest = *end;
    }
    return shortest;
}

#endif

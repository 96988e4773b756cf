/* Which options would be in the answer, if each took no longer than is known so far. */
#include "algorithms/sort.h"
#include "chain.h"
#include "search.h"

#define MS_PER_HOUR 3.6e6

enum {
    STEPS_PER_OPTION = 60
};

static void price_option(fp_option *option, const fp_cluster_search *search)
{
    const fp_run *run = &search->run;
    const fp_machine_kind *kind = fp_kind_of(search, option);
    const fp_spread own_ms = fp_total_spread(run, option->pool, option->candidate->trials_ms);
    option->own_ms = own_ms.p95;
    option->jobs = fp_jobs_in_chain(run, kind, own_ms.p95 * (1 + kind->job_margin));
    option->run_ms =
        (fp_spread){fp_chained_ms(run, kind, own_ms.p05), fp_chained_ms(run, kind, own_ms.p50),
                    fp_chained_ms(run, kind, own_ms.p95)};
    const double machine_hours =
        (double)search->spec->runs * (double)option->machines * option->run_ms.p50 / MS_PER_HOUR;
    /* Rounded, so that twice the machines for half the time is a tie. */
    option->price = fp_round_to(machine_hours * kind->price_per_hour, 1e9);
}

/* The fewest runs side by side that meet the deadline, or 0 if none do. */
static int64_t least_side_by_side(const fp_option *option, const fp_cluster_search *search)
{
    const fp_cluster_spec *spec = search->spec;
    const double run_ms = option->run_ms.p95;
    if (!spec->has_deadline || run_ms == 0)
        return 1;
    if (fp_soonest_ms(search, option) > spec->deadline_ms)
        return 0;
    int64_t turns = (int64_t)fmin(spec->deadline_ms / run_ms + 1, (double)spec->runs);
    while (fp_tidy_ms((double)turns * run_ms) > spec->deadline_ms)
        turns--;
    return fp_divide_up(spec->runs, turns);
}

static double total_ms(const fp_option *option, int64_t side_by_side,
                       const fp_cluster_search *search)
{
    return (double)fp_divide_up(search->spec->runs, side_by_side) * option->run_ms.p95;
}

/* Cheaper, else fewer machines, else sooner. Of equals, the first listed stays. */
static bool is_better(const fp_option *option, int64_t side_by_side,
                      const fp_cluster_search *search)
{
    const fp_option *best = search->best;
    if (!best || option->price != best->price)
        return !best || option->price < best->price;
    const int64_t machines = option->machines * side_by_side,
                  best_machines = best->machines * search->best_side_by_side;
    if (machines != best_machines)
        return machines < best_machines;
    return total_ms(option, side_by_side, search) <
           total_ms(best, search->best_side_by_side, search);
}

static void find_best(fp_cluster_search *search)
{
    search->best = NULL;
    for (const fp_option *option = search->options; option < search->options + search->option_count;
         option++) {
        const int64_t side_by_side =
            fp_is_too_long(search, option) ? 0 : least_side_by_side(option, search);
        if (side_by_side > 0 && is_better(option, side_by_side, search)) {
            search->best = option;
            search->best_side_by_side = side_by_side;
        }
    }
}

static int64_t machines_at_soonest(const fp_option *option, const fp_cluster_search *search)
{
    return option->machines * fp_divide_up(search->spec->runs, fp_fewest_turns(search, option));
}

static bool is_sooner(const fp_option *a, const fp_option *b, const fp_cluster_search *search)
{
    const double a_ms = fp_soonest_ms(search, a), b_ms = fp_soonest_ms(search, b);
    return a_ms != b_ms ? a_ms < b_ms
                        : machines_at_soonest(a, search) < machines_at_soonest(b, search);
}

/* From the cheapest up, an option is kept if it ends sooner than all before it. */
static fp_status find_frontier(fp_cluster_search *search)
{
    const fp_arena before = search->context->arena;
    fp_keyed *by_price;
    FP_TRY(FP_ALLOC(search->context, by_price, search->option_count));
    size_t count = 0;
    for (size_t i = 0; i < search->option_count; i++) {
        if (!fp_is_too_long(search, &search->options[i]))
            by_price[count++] = (fp_keyed){fp_key_of(search->options[i].price), i};
    }
    FP_TRY(fp_sort(by_price, count, search->context));
    search->frontier_count = 0;
    const fp_option *last = NULL;
    for (size_t i = 0; i < count; i++) {
        const fp_option *option = &search->options[by_price[i].index];
        const bool ties = last && option->price == last->price;
        if (last && (ties ? !is_sooner(option, last, search)
                          : fp_soonest_ms(search, option) >= fp_soonest_ms(search, last)))
            continue;
        if (!ties)
            search->frontier_count++;
        search->frontier[search->frontier_count - 1] = by_price[i].index;
        last = option;
    }
    fp_arena_rewind(&search->context->arena, &before);
    return FP_OK;
}

/* Marks the option's pool for the next replay, and says whether it has been replayed already. */
static bool want(const fp_option *option)
{
    option->candidate->wanted = true;
    return option->candidate->replayed;
}

fp_status fp_rank_options(bool *exact, fp_cluster_search *search)
{
    FP_TRY(fp_spend(search->context, (int64_t)search->option_count * STEPS_PER_OPTION));
    for (size_t i = 0; i < search->option_count; i++)
        price_option(&search->options[i], search);
    find_best(search);
    FP_TRY(find_frontier(search));

    *exact = !search->best || want(search->best);
    for (size_t i = 0; i < search->frontier_count; i++)
        *exact &= want(&search->options[search->frontier[i]]);
    /* A kind with a time limit is told whether it keeps to it, and if not, by how much it misses.
     */
    for (const fp_option *first = search->options, *end;
         first < search->options + search->option_count; first = end) {
        const fp_option *shortest = fp_shortest_of_kind(&end, first, search);
        if (fp_kind_of(search, shortest)->max_run_ms > 0)
            *exact &= want(shortest);
    }
    return FP_OK;
}

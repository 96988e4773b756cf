/*
 * The best cuts into any number of parts are easy to find if each part costs a fee beside its
 * squared weight: one pass of dynamic programming does it. A higher fee gives fewer parts, so the
 * fee is searched until their number is the wanted one. The first guess is usually right. Where the
 * number jumps past the wanted one, the cuts from either side of the jump are spliced.
 */
#include "even_cuts.h"

#include "base/numbers.h"
#include "base/stop.h"

enum {
    STEPS_PER_ITEM = 8
};

/* Each array has an entry for each place where a cut may fall, from 0 to `count`. */
typedef struct cut_search {
    const uint32_t *totals;
    size_t count;
    int64_t *costs;       /* the least cost of the items before the place */
    uint32_t *last_cuts;  /* where the last part begins, at that cost */
    uint32_t *candidates; /* a queue of the places at which a later part may best begin */
    fp_context *context;
} cut_search;

static int64_t cost_with_part(const cut_search *search, size_t begin, size_t end)
{
    const int64_t weight = search->totals[end] - search->totals[begin];
    return search->costs[begin] + 2 * weight * weight;
}

/* Whether beginning a part at `middle` never beats both the place before it and the one after. */
static bool is_outdone(const cut_search *search, size_t before, size_t middle, size_t after)
{
    /* The lead of a later place over an earlier one grows in a line with the end of the part. */
    const int64_t at_middle = cost_with_part(search, middle, after);
    const fp_wide lead_on_before = cost_with_part(search, before, after) - at_middle,
                  lead_on_after = search->costs[after] - at_middle;
    return lead_on_before * (search->totals[after] - search->totals[middle]) <=
           -lead_on_after * (search->totals[middle] - search->totals[before]);
}

/*
 * Squares count double and the fee is made odd, so that two numbers of parts never tie for the
 * least cost.
 */
static fp_status cut_at_fee(size_t *parts, const cut_search *search, int64_t fee)
{
    FP_TRY(fp_spend(search->context, (int64_t)search->count * STEPS_PER_ITEM));
    uint32_t *first = search->candidates, *last = first;
    *first = 0;
    for (uint32_t end = 1; end <= search->count; end++) {
        FP_TRY(fp_check_stop_at(search->context, end));
        while (first < last &&
               cost_with_part(search, first[1], end) < cost_with_part(search, first[0], end))
            first++;
        search->last_cuts[end] = *first;
        search->costs[end] = cost_with_part(search, *first, end) + 2 * fee + 1;
        while (first < last && is_outdone(search, last[-1], last[0], end))
            last--;
        *++last = end;
    }
    *parts = 0;
    for (size_t at = search->count; at > 0; at = search->last_cuts[at])
        ++*parts;
    return FP_OK;
}

static void list_cuts(uint32_t *cuts, size_t parts, const cut_search *search)
{
    cuts[parts] = (uint32_t)search->count;
    for (size_t part = parts; part > 0; part--)
        cuts[part - 1] = search->last_cuts[cuts[part]];
}

/*
 * At `fee` the parts are too few, and at one less too many. Both ways are then the best at the fee
 * between, and stay so if they change over where a part of the second lies within one of the first.
 */
static fp_status splice(uint32_t *cuts, size_t parts, const cut_search *search, int64_t fee)
{
    size_t few, many;
    FP_TRY(cut_at_fee(&few, search, fee));
    const size_t extra = parts - few;
    list_cuts(cuts + extra, few, search);
    FP_TRY(cut_at_fee(&many, search, fee - 1));
    uint32_t *finer = search->candidates;
    list_cuts(finer, many, search);
    for (size_t part = 0; part <= extra || finer[part] > cuts[part]; part++)
        cuts[part] = finer[part];
    return FP_OK;
}

static fp_status search_fee(uint32_t *cuts, size_t parts, const cut_search *search)
{
    const int64_t total = search->totals[search->count];
    /* With no fee each item is a part, and at the square of the total there is just one. */
    int64_t too_low = -1, too_high = total * total;
    int64_t fee = total * total / (int64_t)(parts * parts) - 1;
    while (too_high - too_low > 1) {
        size_t found;
        FP_TRY(cut_at_fee(&found, search, fee));
        if (found == parts) {
            list_cuts(cuts, parts, search);
            return FP_OK;
        }
        *(found > parts ? &too_low : &too_high) = fee;
        fee = FP_MIN(too_low + (too_high - too_low) / 2, 2 * fee + 1);
    }
    return splice(cuts, parts, search, too_high);
}

fp_status fp_cut_evenly(uint32_t *cuts, size_t parts, const uint32_t *totals, size_t count,
                        fp_context *context)
{
    const fp_arena before = context->arena;
    cut_search search = {.totals = totals, .count = count, .context = context};
    FP_TRY(FP_ALLOC(context, search.costs, count + 1));
    FP_TRY(FP_ALLOC(context, search.last_cuts, count + 1));
    FP_TRY(FP_ALLOC(context, search.candidates, count + 1));
    FP_TRY(search_fee(cuts, parts, &search));
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

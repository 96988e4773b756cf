#include "robust.h"

#include "algorithms/select.h"
#include "algorithms/sort.h"
#include "run/flower_overheads.h"
#include "run/line.h"

/* A time is wild past so many times the median, plus one of Flower's polls. */
#define WILD_FACTOR 3

/* A job is wild if it misses the line by so many standard misses, and by this share of its cost. */
#define WILD_DEVIATIONS 6
#define WILD_SHARE 0.5

double fp_median(double *values, size_t count)
{
    return count > 0 ? fp_percentile(values, count, 50) : 0;
}

fp_average fp_robust_average(double *times_ms, size_t count)
{
    if (count == 0)
        return (fp_average){0};
    const size_t most_wild = FP_MIN(1 + count / 100, count - 1);
    const double wild_ms = WILD_FACTOR * fabs(fp_median(times_ms, count)) + FP_FLOWER_POLL_MS;
    const double most_ms = fmax(wild_ms, fp_select(times_ms, count, count - 1 - most_wild));
    fp_average average = {0};
    for (size_t i = 0; i < count; i++) {
        if (times_ms[i] <= most_ms) {
            average.mean += times_ms[i];
            average.count++;
        }
    }
    average.mean /= (double)average.count;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        if (times_ms[i] <= most_ms)
            squares += (times_ms[i] - average.mean) * (times_ms[i] - average.mean);
    }
    if (average.count > 1)
        average.deviation = sqrt(squares / (double)(average.count - 1));
    return average;
}

/* Through the samples that are not left out, which it copies to `kept`. */
static fp_cost fit_line(fp_cost_sample *kept, const fp_cost_sample *samples, const bool *left_out,
                        size_t count)
{
    size_t kept_count = 0;
    bool sizes_differ = false;
    for (size_t i = 0; i < count; i++) {
        if (left_out[i])
            continue;
        kept[kept_count++] = samples[i];
        sizes_differ |= samples[i].rows != kept[0].rows;
    }
    const fp_moments sums = fp_moments_of(kept, kept_count);
    const double slope = sizes_differ ? sums.rows_by_ms / sums.rows_by_rows : 0;
    fp_cost cost = {.overhead_ms = sums.mean_ms};
    if (slope > 0 && slope * sums.mean_rows <= sums.mean_ms)
        cost = (fp_cost){.overhead_ms = sums.mean_ms - slope * sums.mean_rows, .per_row_ms = slope};
    else if (slope > 0 || (!sizes_differ && kept[0].rows > 0))
        cost = (fp_cost){.per_row_ms = sums.mean_ms / sums.mean_rows}; /* keeps the mean cost */
    cost.overhead_ms = fp_round_to(cost.overhead_ms, 1e6);
    cost.per_row_ms = fp_round_to(cost.per_row_ms, 1e12);
    fp_judge_line(&cost, kept, &sums);
    return cost;
}

static double miss_ms(const fp_cost *cost, fp_cost_sample sample)
{
    return fabs(sample.ms - fp_cost_ms(cost, sample.rows));
}

/* Marks the `most` samples that are farthest from the line, and lists them in `order`. */
static fp_status mark_suspects(bool *suspect, fp_keyed *order, size_t most, const fp_cost *cost,
                               const fp_cost_sample *samples, size_t count, fp_context *context)
{
    for (size_t i = 0; i < count; i++)
        order[i] = (fp_keyed){~fp_key_of(miss_ms(cost, samples[i])), i};
    FP_TRY(fp_sort(order, count, context));
    for (size_t i = 0; i < most; i++)
        suspect[order[i].index] = true;
    return FP_OK;
}

fp_status fp_robust_line(fp_cost *cost, bool *wild, const fp_cost_sample *samples,
                         const int64_t *clients, size_t count, fp_context *context)
{
    const fp_arena before = context->arena;
    fp_cost_sample *kept;
    fp_keyed *order;
    FP_TRY(FP_ALLOC(context, kept, count));
    FP_TRY(FP_ALLOC(context, order, count));
    memset(wild, 0, count * sizeof *wild);
    *cost = fit_line(kept, samples, wild, count);

    /* A wild sample pulls the line toward itself, so suspects are judged by a line without them. */
    const size_t suspects = FP_MIN(3 + count / 100, count / 5);
    FP_TRY(mark_suspects(wild, order, suspects, cost, samples, count, context));
    const fp_cost calm = fit_line(kept, samples, wild, count);
    size_t far_count = 0;
    for (size_t i = 0; i < suspects; i++) {
        const size_t at = order[i].index;
        wild[at] =
            miss_ms(&calm, samples[at]) >
            fmax(WILD_DEVIATIONS * calm.rmse_ms, WILD_SHARE * fp_cost_ms(&calm, samples[at].rows));
        if (wild[at])
            order[far_count++] = (fp_keyed){(uint64_t)clients[at], at};
    }
    FP_TRY(fp_sort(order, far_count, context));
    for (size_t i = 1; i < far_count; i++) {
        if (order[i].key == order[i - 1].key)
            wild[order[i].index] = wild[order[i - 1].index] = false;
    }
    *cost = fit_line(kept, samples, wild, count);
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

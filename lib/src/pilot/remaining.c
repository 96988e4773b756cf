/*
 * The time that a running job has left. Its pool and its cohorts stay as they are, so its own warm
 * rounds say what a round takes, and no job needs to be looked at.
 */
#include "base/check.h"
#include "base/numbers.h"
#include "robust.h"
#include "rounds.h"

#include <fedplan/pilot.h>

/* An early round is cold if it takes this many times as long as the later ones. */
#define COLD_FACTOR 1.25
/* As shares of a round: how far the pace drifts, and how unsure a single round leaves it. */
#define DRIFT 0.05
#define ERROR_OF_ONE_ROUND 0.15

enum {
    RECENT_ROUNDS = 200 /* so that the forecast follows a pace that changes */
};

/* What one kind of phase takes, with the pause after it. */
static fp_average average_phase(const fp_round *rounds, size_t count, fp_phase_kind kind)
{
    double lengths_ms[RECENT_ROUNDS], pauses_ms[RECENT_ROUNDS];
    size_t length_count = 0, pause_count = 0;
    for (const fp_round *round = rounds; round < rounds + count; round++) {
        if (round->phases[kind])
            lengths_ms[length_count++] = fp_length_ms(round->phases[kind]);
        if (!isnan(round->pause_ms[kind]))
            pauses_ms[pause_count++] = round->pause_ms[kind];
    }
    fp_average average = fp_robust_average(lengths_ms, length_count);
    const fp_average pause = fp_robust_average(pauses_ms, pause_count);
    average.mean += pause.mean;
    average.deviation = hypot(average.deviation, pause.deviation);
    return average;
}

static size_t first_round_to_use(const fp_rounds *rounds)
{
    if (rounds->count >= RECENT_ROUNDS + FP_MOST_WARMUP_ROUNDS)
        return rounds->count - RECENT_ROUNDS;
    const size_t cold = fp_round_number(rounds->items) <= 1 ? 1 : 0;
    size_t first = FP_MIN(FP_MOST_WARMUP_ROUNDS, rounds->count - 1);
    if (first <= cold || rounds->count > RECENT_ROUNDS)
        return FP_MAX(first, cold);
    const double warm_ms =
        average_phase(rounds->items + first, rounds->count - first, FP_PHASE_TRAIN).mean;
    while (first > cold &&
           fp_length_ms(rounds->items[first - 1].phases[FP_PHASE_TRAIN]) <= COLD_FACTOR * warm_ms)
        first--;
    return first;
}

/* Time that the clock went back, as when a run is resumed, does not count. */
static double elapsed_ms(const fp_rounds *rounds)
{
    double total_ms = rounds->lead_ms, last_ms = rounds->items[0].phases[FP_PHASE_TRAIN]->start_ms;
    for (const fp_round *round = rounds->items; round < rounds->items + rounds->count; round++) {
        for (size_t kind = 0; kind < FP_PHASE_KINDS && round->phases[kind]; kind++) {
            total_ms += fmax(round->phases[kind]->start_ms - last_ms, 0) +
                        fp_length_ms(round->phases[kind]);
            last_ms = round->phases[kind]->end_ms;
        }
    }
    return fp_round_ms(total_ms);
}

/* The variance of the time of `left` more such phases: their own, and that of their mean. */
static double variance_of(fp_average phase, double left)
{
    const double count = (double)phase.count;
    if (phase.count < 2)
        return pow(left * ERROR_OF_ONE_ROUND * phase.mean, 2);
    /* A deviation from few rounds is itself unsure. The factor is near Student's, at 95%. */
    return pow(phase.deviation * (1 + 1 / (count - 1)), 2) * (left + left * left / count);
}

static fp_spread forecast(const fp_rounds *rounds, size_t first, double trainings,
                          double evaluations)
{
    const size_t count = rounds->count - first;
    const fp_average train = average_phase(rounds->items + first, count, FP_PHASE_TRAIN);
    fp_average evaluate = average_phase(rounds->items + first, count, FP_PHASE_EVALUATE);
    if (evaluate.count == 0)
        evaluate =
            average_phase(rounds->items, FP_MIN(first, FP_MOST_WARMUP_ROUNDS), FP_PHASE_EVALUATE);
    const double total_ms = trainings * train.mean + evaluations * evaluate.mean;
    if (total_ms <= 0)
        return (fp_spread){0};
    const double error = hypot(
        sqrt(variance_of(train, trainings) + variance_of(evaluate, evaluations)) / total_ms, DRIFT);
    const double factor = exp(FP_Z_OF_P95 * fmin(error, 1));
    return (fp_spread){fp_round_ms(total_ms / factor), fp_round_ms(total_ms),
                       fp_round_ms(total_ms * factor)};
}

fp_status fp_forecast_remaining(fp_remaining *remaining, const fp_trace *trace, int64_t rounds,
                                fp_context *context)
{
    *remaining = (fp_remaining){0};
    FP_TRY(fp_check_count(context, "rounds", rounds, 1, FP_MAX_INTEGER));
    if (trace->phase_count == 0)
        return FP_OK;
    fp_rounds done;
    fp_last_run run;
    FP_TRY(fp_find_last_run(&run, trace, context));
    FP_TRY(fp_find_rounds(&done, &run, context));
    if (done.count == 0)
        return FP_OK;

    const fp_round *last = &done.items[done.count - 1];
    const int64_t counted_from_0 = fp_round_number(done.items) == 0 ? 1 : 0;
    const int64_t trained = FP_MIN(fp_round_number(last) + counted_from_0, FP_MAX_INTEGER);
    const int64_t every = done.evaluate_every;
    const bool evaluating = every > 0 && trained % every == 0 && !last->phases[FP_PHASE_EVALUATE];
    remaining->rounds_done = evaluating ? trained - 1 : trained;
    remaining->elapsed_ms = elapsed_ms(&done);
    const size_t first = first_round_to_use(&done);
    remaining->known = first < done.count || remaining->rounds_done >= rounds;
    if (!remaining->known || remaining->rounds_done >= rounds)
        return FP_OK;
    const int64_t evaluations = every > 0 ? rounds / every - remaining->rounds_done / every : 0;
    remaining->remaining_ms =
        forecast(&done, first, (double)(rounds - trained), (double)evaluations);
    return FP_OK;
}

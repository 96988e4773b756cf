/*
 * The time that a running job has left. Its pool and its cohorts stay as they are, so its own
 * latest rounds say what a round takes, and its jobs need only be counted.
 */
#include "base/check.h"
#include "pace.h"
#include "pilot/warmup.h"

#include <fedplan/duration.h>
#include <fedplan/pilot.h>

/* As shares of a round: the least that a pace drifts, and how unsure a single round leaves it. */
#define LEAST_DRIFT 0.05
#define ERROR_OF_ONE_ROUND 0.15
/* A smaller change in a whole round's time is followed without a word. */
#define LEAST_CHANGE_TO_TELL 0.1

/* What each kind of phase takes. */
typedef struct round_pace {
    fp_pace train, evaluate;
} round_pace;

static size_t count_warmup(const fp_rounds *rounds)
{
    const int64_t first_number = fp_round_number(rounds->items);
    if (first_number > FP_MOST_WARMUP_ROUNDS)
        return 0;
    const size_t first = first_number <= 1 ? 1 : 0;
    const size_t count = FP_MIN(rounds->count - first, FP_MOST_PACE_ROUNDS);
    double lengths_ms[FP_MOST_PACE_ROUNDS];
    for (size_t i = 0; i < count; i++)
        lengths_ms[i] = fp_length_ms(rounds->items[first + i].phases[FP_PHASE_TRAIN]);
    return first + fp_count_cold(lengths_ms, count, FP_NOISE_WHILE_COMPUTING);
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
    return total_ms;
}

static double round_ms_of(round_pace pace, int64_t evaluate_every)
{
    return pace.train.ms.mean +
           (evaluate_every > 0 ? pace.evaluate.ms.mean / (double)evaluate_every : 0);
}

/* The evaluations from round `first` on, or else the last one before it, even a cold one. */
static fp_pace evaluation_pace(const fp_rounds *rounds, size_t first)
{
    const fp_pace pace =
        fp_pace_of(rounds->items + first, rounds->count - first, FP_PHASE_EVALUATE);
    while (pace.ms.count == 0 && first-- > 0) {
        if (rounds->items[first].phases[FP_PHASE_EVALUATE])
            return fp_pace_of(rounds->items + first, 1, FP_PHASE_EVALUATE);
    }
    return pace;
}

/* The pace of the rounds from `first` on, or of the latest of them if it has changed. */
static fp_status follow_pace(round_pace *pace, const fp_rounds *rounds, size_t first,
                             fp_context *context)
{
    const fp_round *recent = rounds->items + first;
    const size_t count = rounds->count - first;
    const size_t train_change = fp_find_pace_change(recent, count, FP_PHASE_TRAIN);
    const size_t change =
        FP_MAX(train_change, fp_find_pace_change(recent, count, FP_PHASE_EVALUATE));
    *pace = (round_pace){fp_pace_of(recent + train_change, count - train_change, FP_PHASE_TRAIN),
                         evaluation_pace(rounds, first + change)};
    if (change == 0)
        return FP_OK;
    const round_pace earlier = {fp_pace_of(recent, change, FP_PHASE_TRAIN),
                                fp_pace_of(recent, change, FP_PHASE_EVALUATE)};
    const double now_ms = round_ms_of(*pace, rounds->evaluate_every);
    const double earlier_ms = round_ms_of(earlier, rounds->evaluate_every);
    if (fabs(now_ms - earlier_ms) <= LEAST_CHANGE_TO_TELL * earlier_ms)
        return FP_OK;
    return fp_warn(context, FP_CODE(pace_changed),
                   "Since round %" PRId64 " a round takes %s, against %s before. The forecast "
                   "follows the new pace, and is wrong if that does not last.",
                   fp_round_number(recent + change), fp_show_duration(now_ms).text,
                   fp_show_duration(earlier_ms).text);
}

/* The variance of the time of `left` more such phases: their own, and that of their mean. */
static double variance_of(fp_average phase, double left)
{
    if (phase.count < 2)
        return pow(left * ERROR_OF_ONE_ROUND * phase.mean, 2);
    return pow(phase.deviation * fp_doubt_of(phase), 2) *
           (left + left * left / (double)phase.count);
}

static fp_spread forecast(round_pace pace, double trainings, double evaluations)
{
    const double total_ms = trainings * pace.train.ms.mean + evaluations * pace.evaluate.ms.mean;
    if (total_ms <= 0)
        return (fp_spread){0};
    const double luck_ms =
        sqrt(variance_of(pace.train.ms, trainings) + variance_of(pace.evaluate.ms, evaluations));
    const double drift_ms =
        fmax(trainings * pace.train.lasting_ms + evaluations * pace.evaluate.lasting_ms,
             LEAST_DRIFT * total_ms);
    const double factor = exp(FP_Z_OF_P95 * fmin(hypot(luck_ms, drift_ms) / total_ms, 1));
    return (fp_spread){fp_round_ms(total_ms / factor), fp_round_ms(total_ms),
                       fp_round_ms(total_ms * factor)};
}

static fp_status warn_of_missing_jobs(const fp_trace_peaks *peaks, fp_context *context)
{
    const fp_job_counts jobs = peaks->jobs;
    if (peaks->broken_line > 0)
        FP_TRY(fp_warn(context, FP_CODE(jobs_missing),
                       "Line %zu of the trace is broken, and was left out. Mend or remove it.",
                       peaks->broken_line));
    if (jobs.missing == 0)
        return FP_OK;
    return fp_warn(context, FP_CODE(jobs_missing),
                   "%" PRId64 " of the %" PRId64 " jobs that were sent did not report, so the run "
                   "may be %s. Look for the clients' errors in its log%s.",
                   jobs.missing, jobs.sent,
                   jobs.missing == jobs.sent ? "training nothing" : "training less than it should",
                   jobs.missing == jobs.sent && jobs.failed == 0
                       ? ", and check that the ClientApp has fedplan's mod"
                       : "");
}

static fp_status follow_rounds(fp_remaining *remaining, const fp_rounds *done,
                               bool start_was_dropped, fp_context *context)
{
    const fp_round *last = &done->items[done->count - 1];
    const int64_t counted_from_0 = fp_round_number(done->items) == 0 ? 1 : 0;
    const int64_t trained = FP_MIN(fp_round_number(last) + counted_from_0, FP_MAX_INTEGER);
    const int64_t every = done->evaluate_every, rounds = remaining->rounds;
    const bool evaluating = every > 0 && trained % every == 0 && !last->phases[FP_PHASE_EVALUATE];
    remaining->rounds_done = evaluating ? trained - 1 : trained;
    remaining->warm_rounds = (int64_t)(done->count - count_warmup(done));

    round_pace pace = {0};
    const size_t recent = (size_t)FP_MIN(remaining->warm_rounds, FP_MOST_PACE_ROUNDS);
    if (recent > 0)
        FP_TRY(follow_pace(&pace, done, done->count - recent, context));
    remaining->round_ms = fp_round_ms(round_ms_of(pace, every));
    const int64_t dropped = start_was_dropped ? FP_MAX(fp_round_number(done->items) - 1, 0) : 0;
    remaining->elapsed_ms = fp_round_ms(elapsed_ms(done) + (double)dropped * remaining->round_ms);

    const bool ended = remaining->rounds_done >= rounds;
    remaining->known = rounds > 0 && (recent > 0 || ended);
    if (remaining->known && !ended) {
        const int64_t evaluations = every > 0 ? rounds / every - remaining->rounds_done / every : 0;
        remaining->remaining_ms = forecast(pace, (double)(rounds - trained), (double)evaluations);
    }
    return FP_OK;
}

fp_status fp_find_progress(fp_remaining *remaining, const fp_trace *trace, int64_t rounds,
                           fp_context *context)
{
    *remaining = (fp_remaining){.rounds = rounds};
    FP_TRY(fp_check_count(context, "rounds", rounds, 0, FP_MAX_INTEGER));
    if (trace->phase_count == 0)
        return FP_OK;
    fp_last_run run;
    fp_rounds done;
    FP_TRY(fp_find_last_run(&run, trace, context));
    FP_TRY(fp_find_rounds(&done, &run, context));
    const fp_trace_peaks peaks = fp_peaks_of(&run);
    remaining->jobs = peaks.jobs;
    if (rounds == 0)
        remaining->rounds = peaks.rounds;
    FP_TRY(warn_of_missing_jobs(&peaks, context));
    return done.count > 0 ? follow_rounds(remaining, &done, run.start_was_dropped, context) : FP_OK;
}

fp_status fp_forecast_remaining(fp_remaining *remaining, const fp_trace *trace, int64_t rounds,
                                fp_context *context)
{
    *remaining = (fp_remaining){0};
    FP_TRY(fp_check_count(context, "rounds", rounds, 1, FP_MAX_INTEGER));
    return fp_find_progress(remaining, trace, rounds, context);
}

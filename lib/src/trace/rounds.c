#include "rounds.h"

#include "base/numbers.h"

/* A clock that has gone back, as when a run is resumed, tells nothing. */
static double pause_between(const fp_trace_phase *phase, const fp_trace_phase *next)
{
    return next && next->start_ms >= phase->end_ms ? next->start_ms - phase->end_ms : NAN;
}

static void time_pauses(fp_rounds *rounds)
{
    for (fp_round *round = rounds->items; round < rounds->items + rounds->count; round++) {
        const bool followed = round + 1 < rounds->items + rounds->count &&
                              fp_round_number(round + 1) == fp_round_number(round) + 1;
        const fp_trace_phase *next = followed ? round[1].phases[FP_PHASE_TRAIN] : NULL;
        const fp_trace_phase *evaluation = round->phases[FP_PHASE_EVALUATE];
        round->pause_ms[FP_PHASE_TRAIN] =
            pause_between(round->phases[FP_PHASE_TRAIN], evaluation ? evaluation : next);
        round->pause_ms[FP_PHASE_EVALUATE] = evaluation ? pause_between(evaluation, next) : NAN;
    }
}

/* The shortest step between evaluations. A lone one is taken to be the first of its series. */
static int64_t find_evaluation_step(const fp_rounds *rounds)
{
    int64_t step = INT64_MAX, previous = -1;
    for (const fp_round *round = rounds->items; round < rounds->items + rounds->count; round++) {
        if (!round->phases[FP_PHASE_EVALUATE])
            continue;
        if (previous >= 0)
            step = FP_MIN(step, fp_round_number(round) - previous);
        previous = fp_round_number(round);
    }
    if (previous < 0)
        return 0;
    return step < INT64_MAX ? step : previous - fp_round_number(rounds->items) + 1;
}

fp_status fp_find_rounds(fp_rounds *rounds, const fp_last_run *run, fp_context *context)
{
    *rounds = (fp_rounds){0};
    FP_TRY(FP_ALLOC(context, rounds->items, run->phase_count));
    fp_round *round = NULL;
    for (size_t i = 0; i < run->phase_count; i++) {
        const fp_trace_phase *phase = run->phases[i];
        if (phase->kind == FP_PHASE_TRAIN)
            round = &rounds->items[rounds->count++];
        if (round && (phase->kind == FP_PHASE_TRAIN || phase->round == fp_round_number(round)))
            round->phases[phase->kind] = phase;
    }
    if (rounds->count > 0)
        rounds->lead_ms =
            fmax(rounds->items[0].phases[FP_PHASE_TRAIN]->start_ms - run->phases[0]->start_ms, 0);
    time_pauses(rounds);
    rounds->evaluate_every = find_evaluation_step(rounds);
    return FP_OK;
}

#include "rounds.h"

#include "algorithms/sort.h"
#include "base/numbers.h"

/* A run starts again where its first round's phase comes anew, after later rounds. */
static size_t start_of_last_run(const fp_trace *trace)
{
    size_t start = 0;
    const fp_trace_phase *first[FP_PHASE_KINDS] = {0};
    int64_t last_round = 0;
    for (size_t i = 0; i < trace->phase_count; i++) {
        const fp_trace_phase *phase = &trace->phases[i], *earlier = first[phase->kind];
        if (earlier && earlier->round == phase->round && earlier->start_ms != phase->start_ms &&
            last_round > phase->round) {
            start = i;
            last_round = 0;
            earlier = first[FP_PHASE_TRAIN] = first[FP_PHASE_EVALUATE] = NULL;
        }
        if (!earlier || phase->round < earlier->round)
            first[phase->kind] = phase;
        last_round = FP_MAX(last_round, phase->round);
    }
    return start;
}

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

fp_status fp_find_rounds(fp_rounds *rounds, const fp_trace *trace, fp_context *context)
{
    const size_t start = start_of_last_run(trace), count = trace->phase_count - start;
    *rounds = (fp_rounds){.repeated_phases = (int64_t)start};
    fp_keyed *order;
    FP_TRY(FP_ALLOC(context, order, count));
    FP_TRY(FP_ALLOC(context, rounds->items, count));
    for (size_t i = 0; i < count; i++) {
        const fp_trace_phase *phase = &trace->phases[start + i];
        order[i] = (fp_keyed){(uint64_t)phase->round * FP_PHASE_KINDS + phase->kind, start + i};
    }
    FP_TRY(fp_sort(order, count, context));

    fp_round *round = NULL;
    for (size_t i = 0; i < count; i++) {
        const fp_trace_phase *phase = &trace->phases[order[i].index];
        if (i + 1 < count && order[i + 1].key == order[i].key) {
            rounds->repeated_phases++;
            continue;
        }
        if (phase->kind == FP_PHASE_TRAIN)
            round = &rounds->items[rounds->count++];
        if (round && (phase->kind == FP_PHASE_TRAIN || phase->round == fp_round_number(round)))
            round->phases[phase->kind] = phase;
    }
    if (rounds->count > 0)
        rounds->lead_ms = fmax(rounds->items[0].phases[FP_PHASE_TRAIN]->start_ms -
                                   trace->phases[order[0].index].start_ms,
                               0);
    time_pauses(rounds);
    rounds->evaluate_every = find_evaluation_step(rounds);
    return FP_OK;
}

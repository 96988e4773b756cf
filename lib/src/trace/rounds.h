/* The rounds of a run, each with its phases and the server's pauses between them. */
#ifndef FEDPLAN_TRACE_ROUNDS_H
#define FEDPLAN_TRACE_ROUNDS_H

#include "last_run.h"

typedef struct fp_round {
    const fp_trace_phase *phases[FP_PHASE_KINDS]; /* by kind. Only the evaluation may be NULL. */
    /* For each, the server's time from its end to the next phase, or NAN if that is not known. */
    double pause_ms[FP_PHASE_KINDS];
} fp_round;

typedef struct fp_rounds {
    fp_round *items;
    size_t count;
    double lead_ms;         /* from the first phase of any kind to the first training */
    int64_t evaluate_every; /* 0 if no round has an evaluation */
} fp_rounds;

fp_status fp_find_rounds(fp_rounds *rounds, const fp_last_run *run, fp_context *context);

static inline int64_t fp_round_number(const fp_round *round)
{
    return round->phases[FP_PHASE_TRAIN]->round;
}

static inline double fp_length_ms(const fp_trace_phase *phase)
{
    return phase->end_ms - phase->start_ms;
}

#endif

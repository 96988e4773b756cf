/* What one kind of phase takes lately, with the server's pause after it. */
#ifndef FEDPLAN_PROGRESS_PACE_H
#define FEDPLAN_PROGRESS_PACE_H

#include "pilot/robust.h"
#include "trace/rounds.h"

enum {
    FP_MOST_PACE_ROUNDS = 200
};

typedef struct fp_pace {
    fp_average ms;     /* its count is 0 if no round has such a phase */
    double lasting_ms; /* the part of its deviation that carries over from one round to the next */
} fp_pace;

/* Each takes at most FP_MOST_PACE_ROUNDS rounds. */
fp_pace fp_pace_of(const fp_round *rounds, size_t count, fp_phase_kind kind);

/* The first of the latest rounds, if they are clearly unlike those before, and else 0. */
size_t fp_find_pace_change(const fp_round *rounds, size_t count, fp_phase_kind kind);

#endif

/*
 * A trace may hold several runs, a run that was resumed from a checkpoint, phases that were
 * reported twice, and phases out of order. One sign tells these apart: a phase that comes again
 * with other times was run again. The stretch of rising rounds that holds it is then a new attempt,
 * and replaces what earlier attempts did from its first round on. An attempt that goes back to the
 * first round is a new run.
 */
#include "last_run.h"

#include "algorithms/sort.h"

#define NO_KEY UINT64_MAX

/* A run on a simulated clock can repeat its times exactly. A retry repeats only a few rounds. */
enum {
    MOST_RESENT_ROUNDS = 3
};

/* What is known of each phase of the trace. */
typedef struct phase_mark {
    const fp_trace_phase *earlier; /* the last one before it with its round and kind, if any */
    bool starts_attempt;
    bool replaced;
} phase_mark;

static uint64_t key_of(const fp_trace_phase *phase)
{
    return (uint64_t)phase->round * FP_PHASE_KINDS + phase->kind;
}

static bool has_other_times(const fp_trace_phase *a, const fp_trace_phase *b)
{
    return a->start_ms != b->start_ms || a->end_ms != b->end_ms;
}

/* Returns the index at which the last run starts. */
static size_t mark_attempts(phase_mark *marks, const fp_trace *trace)
{
    const fp_trace_phase *run = trace->phases, *attempt = run, *stretch = run;
    uint64_t first_training = NO_KEY; /* of the run so far */
    for (size_t i = 0; i < trace->phase_count; i++) {
        const fp_trace_phase *phase = &trace->phases[i], *earlier = marks[i].earlier;
        if (i > 0 && key_of(phase) <= key_of(phase - 1))
            stretch = phase;
        const bool retraces_run = key_of(stretch) <= first_training &&
                                  phase->round - stretch->round >= MOST_RESENT_ROUNDS;
        const bool earlier_stands =
            earlier && earlier >= run && (earlier >= attempt || key_of(earlier) < key_of(attempt));
        if (earlier_stands && (has_other_times(earlier, phase) || retraces_run)) {
            attempt = stretch;
            marks[attempt - trace->phases].starts_attempt = true;
            if (key_of(attempt) <= first_training)
                run = attempt;
        }
        if (phase->kind == FP_PHASE_TRAIN)
            first_training = FP_MIN(first_training, key_of(phase));
    }
    return (size_t)(run - trace->phases);
}

static void mark_replaced(phase_mark *marks, const fp_trace *trace, size_t start)
{
    uint64_t redone_from = NO_KEY;
    for (size_t i = trace->phase_count; i-- > 0;) {
        const uint64_t key = key_of(&trace->phases[i]);
        marks[i].replaced |= i < start || key >= redone_from;
        if (marks[i].starts_attempt)
            redone_from = FP_MIN(redone_from, key);
    }
}

/*
 * Whether a run started again among the phases that a store dropped. The latest phases show how
 * many a round has, and so how many a single run would have reported by now. If there were about as
 * many more as the first part holds, that part is of an earlier run.
 */
static bool started_unseen(const fp_trace *trace, size_t start)
{
    const size_t first = trace->first_phases, count = trace->phase_count;
    if (trace->dropped_phases == 0 || start >= first || first >= count)
        return false;
    size_t from = first, to = count - 1;
    while (from < to && trace->phases[from].kind != FP_PHASE_TRAIN)
        from++;
    while (to > from && trace->phases[to].kind != FP_PHASE_TRAIN)
        to--;
    const int64_t latest_rounds = trace->phases[to].round - trace->phases[from].round;
    if (latest_rounds <= 0)
        return false;
    const double of_one_run = (double)(trace->phases[to].round - trace->phases[start].round) *
                              (double)(to - from) / (double)latest_rounds;
    const double reported = (double)(to - start + trace->dropped_phases);
    return reported - of_one_run > (double)(first - start) / 2;
}

fp_status fp_find_last_run(fp_last_run *run, const fp_trace *trace, fp_context *context)
{
    FP_TRY(fp_check_trace(trace, context));
    const size_t count = trace->phase_count;
    *run = (fp_last_run){.recorded = *trace};
    FP_TRY(FP_ALLOC(context, run->phases, count)); // NOLINT(bugprone-sizeof-expression)

    const fp_arena before = context->arena;
    fp_keyed *order;
    phase_mark *marks;
    FP_TRY(FP_ALLOC(context, order, count));
    FP_TRY(FP_ALLOC(context, marks, count));
    for (size_t i = 0; i < count; i++)
        order[i] = (fp_keyed){key_of(&trace->phases[i]), i};
    FP_TRY(fp_sort(order, count, context));
    for (size_t i = 1; i < count; i++) {
        if (order[i].key == order[i - 1].key) {
            marks[order[i].index].earlier = &trace->phases[order[i - 1].index];
            marks[order[i - 1].index].replaced = true;
        }
    }
    size_t start = mark_attempts(marks, trace);
    run->start_was_dropped = started_unseen(trace, start);
    if (run->start_was_dropped)
        start = trace->first_phases;
    mark_replaced(marks, trace, start);
    for (size_t i = 0; i < count; i++) {
        if (!marks[order[i].index].replaced)
            run->phases[run->phase_count++] = &trace->phases[order[i].index];
    }
    run->recorded.phases += start;
    run->recorded.phase_count -= start;
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

/* When a pilot that is still running has measured enough. */
#include <fedplan/pilot.h>

enum {
    WARM_ROUNDS_IF_STEADY = 4,
    WARM_ROUNDS_IF_RESTLESS = 7,
    MOST_ROUNDS = 12,
};

/* More rounds would still narrow the range of a pilot that is less sure than this. */
#define STEADY_UNCERTAINTY 0.06

fp_status fp_judge_pilot(bool *enough, const fp_trace *trace, fp_context *context)
{
    *enough = false;
    if (trace->phase_count == 0)
        return FP_OK;
    FP_TRY(fp_check_trace(trace, context));
    fp_pilot pilot;
    const size_t mark = fp_mark_remarks(context);
    const fp_status status = fp_fit_pilot(&pilot, trace, context);
    fp_drop_remarks(context, mark);
    /* The trace is sound, so the fit can only be refusing it for lack of a warm job. */
    if (status != FP_OK)
        return status == FP_INVALID ? FP_OK : status;
    const int64_t wanted =
        pilot.uncertainty <= STEADY_UNCERTAINTY ? WARM_ROUNDS_IF_STEADY : WARM_ROUNDS_IF_RESTLESS;
    *enough = pilot.rounds - pilot.warmup_rounds >= wanted || pilot.rounds >= MOST_ROUNDS;
    return FP_OK;
}

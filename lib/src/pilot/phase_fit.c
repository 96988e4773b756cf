/* From the warm phases of one kind to the cost of a job, and the time around the jobs. */
#include "robust.h"
#include "run/flower_overheads.h"
#include "run/line.h"
#include "stages.h"
#include "trace/rounds.h"

/* With jobs missing, a wait of more than so many times the median probably hides one. */
#define HIDDEN_JOB_FACTOR 3
/* The error of a single phase, as a share of it, which nothing in the pilot can show. */
#define ERROR_OF_ONE_PHASE 0.05
/* Flower's average counts as so many phases, where a phase's rest varies at least this much. */
#define PRIOR_WEIGHT_IN_PHASES 6
#define LEAST_POLL_DEVIATION_MS 5

typedef struct phase_fitter {
    fp_phase_fit *fit;
    fp_timelines warm;
    bool *trusted;   /* for each timeline: its span is that of all its jobs, and none stalled */
    double *scratch; /* with room for each job, or each timeline */
} phase_fitter;

/* The wait between two jobs of a worker. NAN if no worker had two. */
static double fit_message_ms(phase_fitter *state)
{
    size_t count = 0, hidden = 0;
    for (size_t at = 0; at < state->warm.count; at++) {
        const fp_timeline *timeline = &state->warm.items[at];
        hidden += timeline->missing_jobs + timeline->impossible_jobs;
        for (size_t i = 0; i < timeline->job_count; i++) {
            if (!isnan(timeline->jobs[i].asked_ms))
                state->scratch[count++] =
                    fmax(timeline->jobs[i].start_ms - timeline->jobs[i].asked_ms, 0);
        }
    }
    if (hidden > 0) {
        const double most_ms = HIDDEN_JOB_FACTOR * fp_median(state->scratch, count);
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            if (state->scratch[i] <= most_ms)
                state->scratch[kept++] = state->scratch[i];
        }
        count = kept;
    }
    return count > 0 ? fp_robust_average(state->scratch, count).mean : NAN;
}

/* False if no timeline can be trusted. Then all that have jobs are marked. */
static bool mark_trusted(phase_fitter *state)
{
    bool any = false;
    for (size_t at = 0; at < state->warm.count; at++) {
        const fp_timeline *timeline = &state->warm.items[at];
        state->trusted[at] =
            timeline->job_count > 0 &&
            timeline->missing_jobs + timeline->impossible_jobs + timeline->stalled_jobs == 0;
        any |= state->trusted[at];
    }
    for (size_t at = 0; !any && at < state->warm.count; at++)
        state->trusted[at] = state->warm.items[at].job_count > 0;
    return any;
}

/* What a phase lasts beside the span of its jobs. A missing last job makes that look longer. */
static fp_average fit_overhead(phase_fitter *state)
{
    const bool whole = mark_trusted(state);
    size_t count = 0;
    for (size_t at = 0; at < state->warm.count; at++) {
        const fp_timeline *timeline = &state->warm.items[at];
        if (state->trusted[at])
            state->scratch[count++] = fmax(fp_length_ms(timeline->phase) - timeline->span_ms, 0);
    }
    fp_average overhead = fp_robust_average(state->scratch, count);
    if (!whole)
        overhead.mean = fp_median(state->scratch, count);
    return overhead;
}

/*
 * Where a phase falls between Flower's polls is luck, and that luck lasts for several rounds. So a
 * few phases that vary as polling makes them say less than Flower's known average does.
 */
static double steady_phase_ms(fp_average overhead, double message_ms)
{
    const double measured_ms = fmax(overhead.mean - message_ms, 0), count = (double)overhead.count;
    if (overhead.deviation < LEAST_POLL_DEVIATION_MS ||
        fabs(measured_ms - FP_FLOWER_PHASE_MS) > FP_FLOWER_POLL_MS)
        return measured_ms;
    return (measured_ms * count + FP_FLOWER_PHASE_MS * PRIOR_WEIGHT_IN_PHASES) /
           (count + PRIOR_WEIGHT_IN_PHASES);
}

static double fit_server_ms(phase_fitter *state)
{
    size_t count = 0;
    for (size_t at = 0; at < state->warm.count; at++) {
        if (state->warm.items[at].phase && !isnan(state->warm.items[at].pause_ms))
            state->scratch[count++] = state->warm.items[at].pause_ms;
    }
    return fp_robust_average(state->scratch, count).mean;
}

double fp_fitted_work_ms(const fp_timeline *timeline, const fp_phase_fit *fit)
{
    double work_ms = 0;
    for (size_t i = 0; i < timeline->job_count; i++)
        work_ms += fp_cost_ms(&fit->cost, timeline->jobs[i].rows);
    const size_t sent = timeline->job_count + timeline->missing_jobs + timeline->impossible_jobs;
    return timeline->job_count > 0 ? work_ms * (double)sent / (double)timeline->job_count : 0;
}

/* A phase's length, less what its cohort's rows explain, varies from round to round. */
static void find_pace(fp_phase_pace *pace, phase_fitter *state)
{
    size_t count = 0;
    for (size_t at = 0; at < state->warm.count; at++) {
        const fp_timeline *timeline = &state->warm.items[at];
        if (!state->trusted[at])
            continue;
        double took_ms = 0, fitted_ms = 0;
        for (size_t i = 0; i < timeline->job_count; i++) {
            took_ms += fp_wall_ms(&timeline->jobs[i]);
            fitted_ms += fp_cost_ms(&state->fit->cost, timeline->jobs[i].rows);
        }
        const double explained_ms = took_ms > 0 ? timeline->span_ms * fitted_ms / took_ms : 0;
        state->scratch[count++] = fp_length_ms(timeline->phase) - explained_ms;
        pace->jobs_ms += timeline->span_ms;
        pace->work_ms += fp_fitted_work_ms(timeline, state->fit);
    }
    pace->jobs_ms /= (double)count;
    pace->work_ms /= (double)count;
    const fp_average rest = fp_robust_average(state->scratch, count);
    pace->error_ms = rest.count < 2 ? ERROR_OF_ONE_PHASE * pace->jobs_ms
                                    : rest.deviation * fp_doubt_of(rest) / sqrt((double)rest.count);
}

fp_status fp_fit_phase(fp_phase_fit *fit, fp_phase_pace *pace, fp_timelines warm, size_t clients,
                       double usual_message_ms, fp_context *context)
{
    phase_fitter state = {
        .fit = fit,
        .warm = warm,
    };
    double cost_error;
    FP_TRY(fp_undo_sharing(&fit->cpu_share, warm, context));
    FP_TRY(fp_fit_cost(fit, &cost_error, warm, clients, context));
    const fp_arena before = context->arena;
    FP_TRY(FP_ALLOC(context, state.trusted, warm.count));
    FP_TRY(FP_ALLOC(context, state.scratch, FP_MAX(fp_count_jobs(warm), warm.count)));
    FP_TRY(fp_check_stop(context));

    /* The span leaves out the first message, which a forecast gives to each worker's first job. */
    const double message_ms = fit_message_ms(&state);
    const fp_average overhead = fit_overhead(&state);
    fit->message_ms =
        fp_round_ms(isnan(message_ms) ? fmin(usual_message_ms, overhead.mean) : message_ms);
    fit->phase_ms = fp_round_ms(steady_phase_ms(overhead, fit->message_ms));
    fit->server_ms = fp_round_ms(fit_server_ms(&state));
    *pace = (fp_phase_pace){0};
    find_pace(pace, &state);
    pace->error_ms = fmax(pace->error_ms, cost_error * pace->jobs_ms);
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

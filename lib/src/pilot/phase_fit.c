/* From the warm phases of one kind to the cost of a job, and the time around the jobs. */
#include "robust.h"
#include "rounds.h"
#include "run/flower_overheads.h"
#include "run/line.h"
#include "stages.h"

/* With jobs missing, a wait of more than so many times the median probably hides one. */
#define HIDDEN_JOB_FACTOR 3
/* The error of a single phase, as a share of it, which nothing in the pilot can show. */
#define ERROR_OF_ONE_PHASE 0.05
/* Flower's average counts as so many phases, where a phase's rest varies at least this much. */
#define PHASES_WORTH_OF_HABIT 6
#define LEAST_POLL_DEVIATION_MS 5

typedef struct phase_fitter {
    fp_phase_fit *fit;
    fp_timelines warm;
    size_t job_count;
    bool *wild;      /* for each job, timeline by timeline */
    bool *trusted;   /* for each timeline: its span is that of all its jobs, and none is wild */
    double *scratch; /* with room for each job, or each timeline */
    fp_context *context;
} phase_fitter;

static fp_status keep_tame_samples(phase_fitter *state, fp_cost_sample *samples)
{
    fp_phase_fit *fit = state->fit;
    double *scatter;
    FP_TRY(FP_ALLOC(state->context, scatter, state->job_count));
    size_t count = 0;
    double mean_ms = 0;
    fit->least_rows = INT64_MAX;
    for (size_t i = 0; i < state->job_count; i++) {
        if (state->wild[i])
            continue;
        samples[count++] = (fp_cost_sample){samples[i].rows, fp_round_ms(samples[i].ms)};
        mean_ms += samples[i].ms;
        fit->least_rows = FP_MIN(fit->least_rows, samples[i].rows);
        fit->most_rows = FP_MAX(fit->most_rows, samples[i].rows);
    }
    mean_ms /= (double)count;

    /* A small job's miss counts against the mean cost, or it would blow up on a large job. */
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double fitted_ms = fp_cost_ms(&fit->cost, samples[i].rows);
        scatter[i] =
            mean_ms > 0 ? fmax(1 + (samples[i].ms - fitted_ms) / fmax(fitted_ms, mean_ms), 0) : 1;
        sum += scatter[i];
    }
    for (size_t i = 0; i < count; i++)
        scatter[i] = sum > 0 ? fp_round_to(scatter[i] * (double)count / sum, 1e6) : 1;
    fit->samples = samples;
    fit->scatter = scatter;
    fit->sample_count = count;
    return FP_OK;
}

static fp_status fit_cost(phase_fitter *state)
{
    fp_cost_sample *samples;
    int64_t *clients;
    FP_TRY(FP_ALLOC(state->context, samples, state->job_count));
    FP_TRY(FP_ALLOC(state->context, clients, state->job_count));
    size_t count = 0;
    for (size_t at = 0; at < state->warm.count; at++) {
        const fp_timeline *timeline = &state->warm.items[at];
        for (size_t i = 0; i < timeline->job_count; i++, count++) {
            samples[count] =
                (fp_cost_sample){timeline->jobs[i].rows, fp_wall_ms(&timeline->jobs[i])};
            clients[count] = timeline->jobs[i].recorded->client;
        }
    }
    FP_TRY(fp_robust_line(&state->fit->cost, state->wild, samples, clients, count, state->context));
    return keep_tame_samples(state, samples);
}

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
    const bool *wild = state->wild;
    for (size_t at = 0; at < state->warm.count; at++) {
        const fp_timeline *timeline = &state->warm.items[at];
        state->trusted[at] =
            timeline->job_count > 0 && timeline->missing_jobs + timeline->impossible_jobs == 0;
        for (size_t i = 0; i < timeline->job_count; i++)
            state->trusted[at] &= !*wild++;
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
    return (measured_ms * count + FP_FLOWER_PHASE_MS * PHASES_WORTH_OF_HABIT) /
           (count + PHASES_WORTH_OF_HABIT);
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
    /* A deviation from few rounds is itself unsure. The factor is near Student's, at 95%. */
    pace->error_ms = rest.count < 2 ? ERROR_OF_ONE_PHASE * pace->jobs_ms
                                    : rest.deviation / sqrt((double)rest.count) *
                                          (1 + 1 / (double)(rest.count - 1));
}

fp_status fp_fit_phase(fp_phase_fit *fit, fp_phase_pace *pace, fp_timelines warm,
                       double usual_message_ms, fp_context *context)
{
    phase_fitter state = {
        .fit = fit, .warm = warm, .job_count = fp_count_jobs(warm), .context = context};
    FP_TRY(FP_ALLOC(context, state.wild, state.job_count));
    FP_TRY(FP_ALLOC(context, state.trusted, warm.count));
    FP_TRY(FP_ALLOC(context, state.scratch, FP_MAX(state.job_count, warm.count)));
    FP_TRY(fp_undo_sharing(&fit->cpu_share, warm, context));
    FP_TRY(fit_cost(&state));
    FP_TRY(fp_check_stop(context));

    /* The span leaves out the first message, which a forecast gives to each worker's first job. */
    const double message_ms = fit_message_ms(&state);
    const fp_average overhead = fit_overhead(&state);
    fit->message_ms =
        fp_round_ms(isnan(message_ms) ? fmin(usual_message_ms, overhead.mean) : message_ms);
    fit->phase_ms = fp_round_ms(steady_phase_ms(overhead, fit->message_ms));
    fit->server_ms = fp_round_ms(fit_server_ms(&state));
    *pace = (fp_phase_pace){.wild_jobs = (int64_t)(state.job_count - fit->sample_count)};
    find_pace(pace, &state);
    return FP_OK;
}

/*
 * fp_fit_pilot. The phases are put in rounds, and each is laid out on its hosts' workers. The first
 * rounds are set aside if they are cold. Training and evaluation are then fitted on their own, and
 * what the cold rounds took beyond that fit is the start-up.
 */
#include "base/numbers.h"
#include "robust.h"
#include "run/flower_overheads.h"
#include "stages.h"
#include "trace/rounds.h"

#include <fedplan/limits.h>

enum {
    USUAL_WARMUP_ROUNDS = 3
};

typedef struct pilot_fitter {
    fp_pilot *pilot;
    fp_rounds rounds;
    fp_timelines timelines[FP_PHASE_KINDS];
    fp_phase_fit *fits[FP_PHASE_KINDS];
    fp_phase_pace paces[FP_PHASE_KINDS];
    size_t warmup;
    int64_t stalled_jobs;
    fp_context *context;
} pilot_fitter;

static fp_status make_timelines(pilot_fitter *state, fp_phase_kind kind)
{
    fp_pilot *pilot = state->pilot;
    fp_timelines *timelines = &state->timelines[kind];
    timelines->count = state->rounds.count;
    FP_TRY(FP_ALLOC(state->context, timelines->items, timelines->count));
    for (size_t i = 0; i < timelines->count; i++) {
        const fp_round *round = &state->rounds.items[i];
        fp_timeline *timeline = &timelines->items[i];
        if (!round->phases[kind])
            continue;
        FP_TRY(fp_make_timeline(timeline, round->phases[kind], state->context));
        timeline->pause_ms = round->pause_ms[kind];
        pilot->phases++;
        pilot->jobs += (int64_t)timeline->phase->job_count;
        pilot->wild_jobs += (int64_t)timeline->impossible_jobs;
    }
    return FP_OK;
}

/* The pool is the largest that any warm phase used. */
static void measure_pool(fp_pilot *pilot, const fp_timeline *timeline)
{
    int64_t workers = 0;
    double cores = 0;
    for (size_t at = 0; at < timeline->host_count; at++) {
        const fp_host_timeline *host = &timeline->hosts[at];
        workers += (int64_t)host->workers;
        cores += host->cores;
        for (size_t i = 0; i < host->job_count; i++) {
            const fp_trace_job *job = host->jobs[i].recorded;
            const int64_t sharing = fp_divide_up((int64_t)host->workers, FP_MAX(job->gpus, 1));
            if (job->gpu_memory > 0)
                pilot->clients_per_gpu = FP_MAX(pilot->clients_per_gpu, sharing);
        }
    }
    pilot->workers = FP_MIN(FP_MAX(pilot->workers, workers), FP_MAX_WORKERS);
    pilot->hosts = FP_MAX(pilot->hosts, (int64_t)timeline->host_count);
    pilot->cores = fmax(pilot->cores, cores);
}

static fp_status fit_kind(pilot_fitter *state, fp_phase_kind kind)
{
    fp_timelines warm = fp_timelines_from(state->timelines[kind], state->warmup);
    /* An evaluation that only a cold round had is better than none. */
    if (fp_count_jobs(warm) == 0)
        warm = state->timelines[kind];
    if (fp_count_jobs(warm) == 0)
        return FP_OK;
    double *cohorts, *sent;
    FP_TRY(FP_ALLOC(state->context, sent, warm.count));
    FP_TRY(FP_ALLOC(state->context, cohorts, warm.count));
    size_t count = 0;
    for (const fp_timeline *timeline = warm.items; timeline < warm.items + warm.count; timeline++) {
        if (timeline->job_count == 0)
            continue;
        sent[count] = (double)fp_jobs_sent(timeline->phase);
        cohorts[count++] = (double)fp_jobs_wanted(timeline->phase);
        measure_pool(state->pilot, timeline);
    }
    state->fits[kind]->cohort = (int64_t)fp_median(cohorts, count);
    state->fits[kind]->sent = (int64_t)fp_median(sent, count);
    const double moved_bytes = state->pilot->model_bytes * (kind == FP_PHASE_TRAIN ? 2 : 1);
    FP_TRY(fp_fit_phase(state->fits[kind], &state->paces[kind], warm, (size_t)state->pilot->clients,
                        fp_flower_message_ms(moved_bytes), state->context));
    for (size_t i = 0; i < warm.count; i++)
        state->stalled_jobs += (int64_t)warm.items[i].stalled_jobs;
    if (kind != FP_PHASE_TRAIN)
        return FP_OK;
    return fp_measure_drift(&state->pilot->drift, warm, state->fits[kind], state->pilot->clients,
                            state->context);
}

/* What a cold phase and the pause after it took beyond a warm one with the same clients. */
static double excess_ms(const fp_timeline *cold, const fp_phase_fit *fit, const fp_phase_pace *pace)
{
    const double work_ms = fp_fitted_work_ms(cold, fit);
    const double jobs_ms =
        work_ms > 0 && pace->work_ms > 0 ? pace->jobs_ms * work_ms / pace->work_ms : pace->jobs_ms;
    const double longer_pause_ms = isnan(cold->pause_ms) ? 0 : cold->pause_ms - fit->server_ms;
    return fp_length_ms(cold->phase) - (jobs_ms + fit->message_ms + fit->phase_ms) +
           longer_pause_ms;
}

static double find_startup_ms(const pilot_fitter *state)
{
    double startup_ms = state->rounds.lead_ms;
    for (size_t kind = 0; kind < FP_PHASE_KINDS; kind++) {
        for (size_t i = 0; i < state->warmup; i++) {
            const fp_timeline *cold = &state->timelines[kind].items[i];
            if (cold->phase)
                startup_ms += excess_ms(cold, state->fits[kind], &state->paces[kind]);
        }
    }
    return fp_round_ms(fmin(fmax(startup_ms, 0), FP_MAX_MS));
}

static fp_status set_warmup_aside(pilot_fitter *state)
{
    const fp_timelines train = state->timelines[FP_PHASE_TRAIN];
    if (fp_count_jobs(train) == 0)
        return fp_fail(state->context, FP_INVALID, FP_HERE,
                       "has no training job that reported: add fedplan's mod to the ClientApp, and "
                       "record it again");
    FP_TRY(fp_count_warmup(&state->warmup, train, state->context));
    if (fp_count_jobs(fp_timelines_from(train, state->warmup)) == 0)
        return fp_fail(
            state->context, FP_INVALID, FP_HERE,
            "has no warm round, and the first is slowed by the start: record five rounds");
    state->pilot->rounds = (int64_t)train.count;
    state->pilot->warmup_rounds = (int64_t)state->warmup;
    const size_t warm = train.count - state->warmup;
    if (warm > 1 && fp_round_number(&state->rounds.items[train.count - 1]) > USUAL_WARMUP_ROUNDS)
        return FP_OK;
    return fp_warn(
        state->context, FP_CODE(short_pilot),
        "The fit rests on %zu round%s of the pilot, and a warm-up often lasts %d, so the "
        "forecast may be off by more than its range. Record five rounds.",
        warm, fp_plural((int64_t)warm), USUAL_WARMUP_ROUNDS);
}

fp_status fp_fit_pilot(fp_pilot *pilot, const fp_trace *trace, fp_context *context)
{
    fp_last_run run;
    FP_TRY(fp_find_last_run(&run, trace, context));
    const fp_trace_peaks peaks = fp_peaks_of(&run);
    *pilot = (fp_pilot){.jobs_missing = peaks.jobs.missing,
                        .cut_short = trace->cut_short,
                        .repeated_phases = (int64_t)(trace->phase_count - run.phase_count),
                        .model_bytes = peaks.model_bytes,
                        .peaks = peaks};
    pilot_fitter state = {
        .pilot = pilot, .fits = {&pilot->train, &pilot->evaluate}, .context = context};
    FP_TRY(fp_find_rounds(&state.rounds, &run, context));
    pilot->evaluate_every = FP_MAX(state.rounds.evaluate_every, 1);
    FP_TRY(make_timelines(&state, FP_PHASE_TRAIN));
    FP_TRY(make_timelines(&state, FP_PHASE_EVALUATE));
    FP_TRY(set_warmup_aside(&state));

    FP_TRY(fp_find_population(pilot, state.timelines[FP_PHASE_TRAIN],
                              state.timelines[FP_PHASE_EVALUATE], peaks.clients, context));
    FP_TRY(fit_kind(&state, FP_PHASE_TRAIN));
    FP_TRY(fit_kind(&state, FP_PHASE_EVALUATE));
    pilot->startup_ms = find_startup_ms(&state);
    fp_find_uncertainty(pilot, &state.paces[FP_PHASE_TRAIN], &state.paces[FP_PHASE_EVALUATE]);
    pilot->wild_jobs += state.stalled_jobs;
    if (state.stalled_jobs == 0)
        return FP_OK;
    return fp_warn(context, FP_CODE(stall_left_out),
                   "The forecast leaves out %" PRId64
                   " job%s of the pilot that stalled, unlike all the others. If stalls recur, the "
                   "run takes longer than its range. Record more rounds to find out.",
                   state.stalled_jobs, fp_plural(state.stalled_jobs));
}

/*
 * The machine's speed in each round, and how much it varies. A round's length does not show that,
 * since it depends on which clients were drawn. So each job is held against the cost of its rows.
 */
#include "robust.h"
#include "run/line.h"
#include "stages.h"

/* A job this many times as slow as its round's median is slow by itself, and not by the machine. */
#define OWN_SLOWNESS_FACTOR 2

double fp_median_message_ms(fp_timelines timelines, double *scratch)
{
    size_t count = 0;
    for (size_t at = 0; at < timelines.count; at++) {
        const fp_timeline *timeline = &timelines.items[at];
        for (size_t i = 0; i < timeline->job_count; i++) {
            if (!isnan(timeline->jobs[i].asked_ms))
                scratch[count++] = fmax(timeline->jobs[i].start_ms - timeline->jobs[i].asked_ms, 0);
        }
    }
    return count > 0 ? fp_median(scratch, count) : NAN;
}

static double usual_hold_ms(const fp_usual_job *usual, const fp_timed_job *job)
{
    return fp_cost_ms(&usual->cost, job->rows) + fmax(usual->message_ms, 0);
}

fp_slowness fp_measure_slowness(fp_timeline *round, const fp_usual_job *usual, double *scratch)
{
    double message_ms = fp_median_message_ms((fp_timelines){round, 1}, scratch);
    if (isnan(message_ms))
        message_ms = fmax(usual->message_ms, 0);
    const fp_timed_job *const end = round->jobs + round->job_count;
    size_t count = 0;
    for (const fp_timed_job *job = round->jobs; job < end; job++) {
        if (usual_hold_ms(usual, job) > 0)
            scratch[count++] = (fp_wall_ms(job) + message_ms) / usual_hold_ms(usual, job);
    }
    const double most = OWN_SLOWNESS_FACTOR * fp_median(scratch, count);

    double took_ms = 0, usual_ms = 0;
    count = 0;
    for (const fp_timed_job *job = round->jobs; job < end; job++) {
        const double own_ms = fp_wall_ms(job) + message_ms, expected_ms = usual_hold_ms(usual, job);
        if (expected_ms > 0 && own_ms <= most * expected_ms) {
            took_ms += own_ms;
            usual_ms += expected_ms;
        }
    }
    if (usual_ms == 0)
        return (fp_slowness){.factor = 1};
    const double factor = took_ms / usual_ms;
    for (const fp_timed_job *job = round->jobs; job < end; job++) {
        const double own_ms = fp_wall_ms(job) + message_ms, expected_ms = usual_hold_ms(usual, job);
        if (expected_ms > 0 && own_ms <= most * expected_ms)
            scratch[count++] = (own_ms - factor * expected_ms) / usual_ms;
    }
    return (fp_slowness){factor, fp_average_of(scratch, count).deviation * sqrt((double)count)};
}

fp_status fp_measure_drift(double *drift, fp_timelines warm, const fp_phase_fit *fit,
                           int64_t clients, fp_context *context)
{
    const fp_arena before = context->arena;
    double *scratch, *factors;
    FP_TRY(FP_ALLOC(context, scratch, fp_count_jobs(warm)));
    FP_TRY(FP_ALLOC(context, factors, warm.count));
    const fp_usual_job usual = {fit->cost, fp_median_message_ms(warm, scratch)};
    size_t count = 0;
    double luck = 0;
    for (fp_timeline *round = warm.items; round < warm.items + warm.count; round++) {
        if (round->job_count == 0)
            continue;
        FP_TRY(fp_check_stop(context));
        const fp_slowness slowness = fp_measure_slowness(round, &usual, scratch);
        factors[count++] = slowness.factor;
        /* Clients differ beyond their rows, so a round's speed is partly the luck of its draw. */
        const double not_drawn = fmax(1 - (double)round->job_count / (double)clients, 0);
        luck += not_drawn * slowness.error * slowness.error;
    }
    const fp_average rounds = fp_average_of(factors, count);
    const double variance = rounds.deviation * rounds.deviation - luck / (double)count;
    *drift = variance > 0 ? fp_round_to(sqrt(variance) / rounds.mean, 1e4) : 0;
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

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

/* The time that a job held its worker, with its round's message, beside the usual time. */
typedef struct held_job {
    double took_ms, usual_ms;
} held_job;

static held_job hold_of(const fp_timed_job *job, double message_ms, const fp_usual_job *usual)
{
    return (held_job){fp_wall_ms(job) + message_ms,
                      fp_cost_ms(&usual->cost, job->rows) + fmax(usual->message_ms, 0)};
}

fp_slowness fp_measure_slowness(fp_timeline *round, const fp_usual_job *usual, double *scratch)
{
    double message_ms = fp_median_message_ms((fp_timelines){round, 1}, scratch);
    if (isnan(message_ms))
        message_ms = fmax(usual->message_ms, 0);
    for (size_t i = 0; i < round->job_count; i++) {
        const held_job job = hold_of(&round->jobs[i], message_ms, usual);
        scratch[i] = job.usual_ms > 0 ? job.took_ms / job.usual_ms : 1;
    }
    const double most = OWN_SLOWNESS_FACTOR * fp_median(scratch, round->job_count);

    held_job sum = {0};
    size_t count = 0;
    for (size_t i = 0; i < round->job_count; i++) {
        const held_job job = hold_of(&round->jobs[i], message_ms, usual);
        if (job.usual_ms > 0 && job.took_ms <= most * job.usual_ms) {
            sum.took_ms += job.took_ms;
            sum.usual_ms += job.usual_ms;
            scratch[count++] = job.took_ms / job.usual_ms;
        }
    }
    if (count == 0)
        return (fp_slowness){.factor = 1};
    return (fp_slowness){sum.took_ms / sum.usual_ms,
                         fp_average_of(scratch, count).deviation / sqrt((double)count)};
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

/*
 * The first round is always cold, since it starts Ray and loads the libraries. The second and third
 * can be too, while the object store grows. They are compared with the rounds after them.
 */
#include "base/numbers.h"
#include "robust.h"
#include "rounds.h"
#include "run/line.h"
#include "stages.h"

/* A round is cold if it is this much slower. Jobs that compute vary more from round to round. */
#define EXCESS_WHILE_WAITING 0.06
#define EXCESS_WHILE_COMPUTING 0.2
/* What a phase takes beside its jobs varies by this much, with Flower's polls. */
#define OVERHEAD_NOISE_MS 200

/* How the later rounds went. */
typedef struct baseline {
    fp_cost cost;
    double message_ms, overhead_ms;
    double tolerated_excess;
} baseline;

static double median_message_ms(fp_timelines timelines, double *scratch)
{
    size_t count = 0;
    for (const fp_timeline *timeline = timelines.items;
         timeline < timelines.items + timelines.count; timeline++) {
        for (size_t i = 0; i < timeline->job_count; i++) {
            if (!isnan(timeline->jobs[i].asked_ms))
                scratch[count++] = timeline->jobs[i].start_ms - timeline->jobs[i].asked_ms;
        }
    }
    return fp_median(scratch, count);
}

static double overhead_ms(const fp_timeline *timeline)
{
    return fp_length_ms(timeline->phase) - timeline->span_ms;
}

static fp_status measure(baseline *usual, fp_timelines later, double *scratch, fp_context *context)
{
    const size_t job_count = fp_count_jobs(later);
    fp_cost_sample *samples;
    int64_t *clients;
    bool *wild;
    FP_TRY(FP_ALLOC(context, samples, job_count));
    FP_TRY(FP_ALLOC(context, clients, job_count));
    FP_TRY(FP_ALLOC(context, wild, job_count));
    size_t count = 0, phase_count = 0;
    double cpu_ms = 0, wall_ms = 0;
    for (const fp_timeline *timeline = later.items; timeline < later.items + later.count;
         timeline++) {
        for (size_t i = 0; i < timeline->job_count; i++, count++) {
            const fp_timed_job *job = &timeline->jobs[i];
            samples[count] = (fp_cost_sample){job->rows, fp_wall_ms(job)};
            clients[count] = job->recorded->client;
            cpu_ms += job->recorded->cpu_ms;
            wall_ms += fp_wall_ms(job);
        }
        if (timeline->job_count > 0)
            scratch[phase_count++] = overhead_ms(timeline);
    }
    usual->overhead_ms = fp_median(scratch, phase_count);
    usual->message_ms = median_message_ms(later, scratch);
    /* Jobs that share cores show half a CPU or less, and compute all the same. */
    const double computing = cpu_ms > 0 && wall_ms > 0 ? fmin(2 * cpu_ms / wall_ms, 1) : 1;
    usual->tolerated_excess =
        EXCESS_WHILE_WAITING + (EXCESS_WHILE_COMPUTING - EXCESS_WHILE_WAITING) * computing;
    return fp_robust_line(&usual->cost, wild, samples, clients, count, context);
}

/* By medians, so that one wild job does not make a round cold. */
static bool is_cold(fp_timeline *round, const baseline *usual, double *scratch)
{
    if (round->job_count == 0)
        return false;
    const double message_ms = median_message_ms((fp_timelines){round, 1}, scratch);
    for (size_t i = 0; i < round->job_count; i++) {
        const double usual_ms = fp_cost_ms(&usual->cost, round->jobs[i].rows) + usual->message_ms;
        scratch[i] = usual_ms > 0 ? (fp_wall_ms(&round->jobs[i]) + message_ms) / usual_ms : 1;
    }
    if (fp_median(scratch, round->job_count) > 1 + usual->tolerated_excess)
        return true;
    const bool whole = round->missing_jobs + round->impossible_jobs == 0;
    return whole &&
           overhead_ms(round) - usual->overhead_ms >
               fmax(OVERHEAD_NOISE_MS, usual->tolerated_excess * fp_length_ms(round->phase));
}

fp_status fp_count_warmup(size_t *rounds, fp_timelines train, fp_context *context)
{
    *rounds = train.items[0].phase->round <= 1 ? 1 : 0;
    size_t suspects = 0;
    while (suspects + 1 < train.count && suspects < FP_MOST_WARMUP_ROUNDS &&
           train.items[suspects].phase->round <= FP_MOST_WARMUP_ROUNDS)
        suspects++;
    while (suspects > *rounds && fp_count_jobs(fp_timelines_from(train, suspects)) == 0)
        suspects--;
    if (suspects <= *rounds)
        return FP_OK;

    const fp_arena before = context->arena;
    double *scratch;
    baseline usual;
    FP_TRY(FP_ALLOC(context, scratch, fp_count_jobs(train)));
    FP_TRY(measure(&usual, fp_timelines_from(train, suspects), scratch, context));
    while (suspects > *rounds && !is_cold(&train.items[suspects - 1], &usual, scratch))
        suspects--;
    *rounds = suspects;
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

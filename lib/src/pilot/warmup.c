/*
 * The first round is always cold, since it starts Ray and loads the libraries. The next ones can be
 * too, while the object store grows. But a slow round may also be the machine's noise, and to drop
 * it then makes the forecast too fast. So the early rounds count as cold only if each of them is
 * slower than the later rounds by far more than those differ among themselves.
 */
#include "warmup.h"

#include "robust.h"
#include "stages.h"
#include "trace/rounds.h"

/* In deviations of the later rounds: to find a warm-up, and to follow its fading end. */
#define CLEARLY_SLOWER 3
#define STILL_SLOWER 1.5

/* How rounds may differ on a machine that is not yet known, as shares of a round. */
#define NOISE_WHILE_WAITING 0.03
#define NOISE_OF_POLLS_MS 40

enum {
    MOST_ROUNDS_COMPARED = 30,
    MOST_COLD_BY_ONE_ROUND = 2, /* a longer warm-up needs two later rounds to show it */
};

/* A few rounds can agree by chance, so the usual noise counts as one more of them. */
static double slower_than_ms(const double *later_ms, size_t count, double noise, double deviations)
{
    const fp_average later = fp_average_of(later_ms, FP_MIN(count, MOST_ROUNDS_COMPARED));
    const double squares = pow(later.deviation, 2) * (double)(later.count - 1) +
                           pow(noise * later.mean, 2) + pow(NOISE_OF_POLLS_MS, 2);
    return later.mean + deviations * sqrt(squares / (double)later.count);
}

size_t fp_count_cold(const double *lengths_ms, size_t count, double noise)
{
    size_t cold = 0;
    double least_ms = INFINITY;
    for (size_t tried = 1; tried < FP_MIN(count, FP_MOST_WARMUP_ROUNDS); tried++) {
        if (tried + 1 == count && tried > MOST_COLD_BY_ONE_ROUND)
            break;
        least_ms = fmin(least_ms, lengths_ms[tried - 1]);
        const bool fading = cold > 0 && cold + 1 == tried;
        if (least_ms > slower_than_ms(lengths_ms + tried, count - tried, noise,
                                      fading ? STILL_SLOWER : CLEARLY_SLOWER))
            cold = tried;
    }
    return cold;
}

static double usual_noise(fp_timelines timelines)
{
    double cpu_ms = 0, wall_ms = 0;
    for (size_t at = 0; at < timelines.count; at++) {
        const fp_timeline *timeline = &timelines.items[at];
        for (size_t i = 0; i < timeline->job_count; i++) {
            cpu_ms += timeline->jobs[i].recorded->cpu_ms;
            wall_ms += fp_wall_ms(&timeline->jobs[i]);
        }
    }
    /* Jobs that share cores show half a CPU or less, and compute all the same. */
    const double computing = cpu_ms > 0 && wall_ms > 0 ? fmin(2 * cpu_ms / wall_ms, 1) : 1;
    return NOISE_WHILE_WAITING + (FP_NOISE_WHILE_COMPUTING - NOISE_WHILE_WAITING) * computing;
}

static double overhead_ms(const fp_timeline *timeline)
{
    return fmax(fp_length_ms(timeline->phase) - timeline->span_ms, 0);
}

/* What each round that has jobs would have taken with a usual cohort. It returns their number. */
static size_t even_out(double *lengths_ms, fp_timelines rounds, fp_cost cost, double *scratch)
{
    const fp_usual_job usual = {cost, fp_median_message_ms(rounds, scratch)};
    size_t count = 0;
    for (size_t at = 0; at < rounds.count; at++) {
        if (rounds.items[at].job_count > 0) {
            scratch[count] = overhead_ms(&rounds.items[at]);
            lengths_ms[count++] = rounds.items[at].span_ms;
        }
    }
    const double usual_span_ms = fp_median(lengths_ms, count);
    const double usual_overhead_ms = fp_median(scratch, count);
    count = 0;
    for (fp_timeline *round = rounds.items; round < rounds.items + rounds.count; round++) {
        if (round->job_count == 0)
            continue;
        /* The time of a job that is not in the trace would pass for overhead. */
        const bool whole = round->missing_jobs + round->impossible_jobs == 0;
        lengths_ms[count++] = usual_span_ms * fp_measure_slowness(round, &usual, scratch).factor +
                              (whole ? overhead_ms(round) : usual_overhead_ms);
    }
    return count;
}

fp_status fp_count_warmup(size_t *rounds, fp_timelines train, fp_context *context)
{
    *rounds = train.items[0].phase->round <= 1 ? 1 : 0;
    fp_timelines early = fp_timelines_from(train, *rounds);
    early.count = FP_MIN(early.count, FP_MOST_WARMUP_ROUNDS + MOST_ROUNDS_COMPARED);
    if (fp_count_jobs(early) == 0 || early.items[0].phase->round > FP_MOST_WARMUP_ROUNDS)
        return FP_OK;

    const fp_arena before = context->arena;
    double lengths_ms[FP_MOST_WARMUP_ROUNDS + MOST_ROUNDS_COMPARED], *scratch;
    fp_job_samples jobs;
    FP_TRY(fp_sample_jobs(&jobs, early, context));
    FP_TRY(FP_ALLOC(context, scratch, jobs.count));
    const size_t count = even_out(lengths_ms, early, jobs.usual_cost, scratch);
    for (size_t cold = fp_count_cold(lengths_ms, count, usual_noise(early)); cold > 0; ++*rounds)
        cold -= train.items[*rounds].job_count > 0;
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

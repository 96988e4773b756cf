/*
 * From the warm jobs of one kind to the cost of a job.
 *
 * The usual jobs give the line its shape. Slow jobs say little about that, but they recur in a long
 * run, so the line is then raised until it has the mean of all jobs. The forecast draws each job's
 * miss from the pilot's, and so has slow jobs as often as the pilot had.
 */
#include "robust.h"
#include "run/line.h"
#include "stages.h"

/*
 * As multiples of a job's cost. A job past STALL_FACTOR is left out as a stall, unless more jobs
 * than one, and one in JOBS_PER_STALL, are past LONG_FACTOR. Long jobs then belong to the run.
 */
#define STALL_FACTOR 25
#define LONG_FACTOR 5

/* A job under this share of the mean cost is too small to show its client's pace whole. */
#define SMALL_JOB_SHARE 0.25

enum {
    JOBS_PER_STALL = 1000
};

fp_status fp_sample_jobs(fp_job_samples *jobs, fp_timelines timelines, fp_context *context)
{
    *jobs = (fp_job_samples){0};
    FP_TRY(FP_ALLOC(context, jobs->items, fp_count_jobs(timelines)));
    FP_TRY(FP_ALLOC(context, jobs->clients, fp_count_jobs(timelines)));
    FP_TRY(FP_ALLOC(context, jobs->slow, fp_count_jobs(timelines)));
    for (size_t at = 0; at < timelines.count; at++) {
        const fp_timeline *timeline = &timelines.items[at];
        for (size_t i = 0; i < timeline->job_count; i++) {
            const fp_timed_job *job = &timeline->jobs[i];
            jobs->clients[jobs->count] = job->client;
            jobs->items[jobs->count++] = (fp_cost_sample){job->rows, fp_wall_ms(job)};
        }
    }
    return fp_robust_line(&jobs->usual_cost, jobs->slow, jobs->items, jobs->count, context);
}

static double mean_usual_ms(const fp_job_samples *jobs)
{
    double sum_ms = 0;
    for (size_t i = 0; i < jobs->count; i++)
        sum_ms += fp_cost_ms(&jobs->usual_cost, jobs->items[i].rows);
    return sum_ms / (double)jobs->count;
}

/* A small job's miss counts against `least_ms`, or it would blow up when drawn for a large job. */
static double times_usual(const fp_job_samples *jobs, size_t index, double least_ms)
{
    const fp_cost_sample sample = jobs->items[index];
    const double usual_ms = fp_cost_ms(&jobs->usual_cost, sample.rows);
    return least_ms > 0 ? fmax(1 + (sample.ms - usual_ms) / fmax(usual_ms, least_ms), 0) : 1;
}

/* Takes the stalled jobs out of the samples, and counts them in their timelines. */
static void set_stalls_aside(fp_job_samples *jobs, fp_timelines warm)
{
    const double mean_ms = mean_usual_ms(jobs);
    size_t long_count = 0;
    for (size_t i = 0; i < jobs->count; i++)
        long_count += jobs->slow[i] && times_usual(jobs, i, mean_ms) > LONG_FACTOR;
    if (long_count > 1 + jobs->count / JOBS_PER_STALL)
        return;
    size_t next = 0, kept = 0;
    for (fp_timeline *timeline = warm.items; timeline < warm.items + warm.count; timeline++) {
        for (size_t i = 0; i < timeline->job_count; i++, next++) {
            if (jobs->slow[next] && times_usual(jobs, next, mean_ms) > STALL_FACTOR) {
                timeline->stalled_jobs++;
                continue;
            }
            jobs->clients[kept] = jobs->clients[next];
            jobs->slow[kept] = jobs->slow[next];
            jobs->items[kept++] = jobs->items[next];
        }
    }
    jobs->count = kept;
}

static fp_status find_scatter(fp_phase_fit *fit, const fp_job_samples *jobs, size_t clients,
                              fp_context *context)
{
    double *scatter;
    FP_TRY(FP_ALLOC(context, scatter, jobs->count));
    const double mean_ms = mean_usual_ms(jobs);
    /* A pace stays with its own client, so even a small client's can count almost whole. */
    for (size_t i = 0; i < jobs->count; i++)
        scatter[i] = times_usual(jobs, i, mean_ms * SMALL_JOB_SHARE);
    FP_TRY(fp_find_client_paces(fit, scatter, jobs, clients, context));
    for (size_t i = 0; !fit->client_paces && i < jobs->count; i++)
        scatter[i] = times_usual(jobs, i, mean_ms);
    const double mean = fp_average_of(scatter, jobs->count).mean;
    for (size_t i = 0; i < jobs->count; i++)
        scatter[i] = mean > 0 ? fp_round_to(scatter[i] / mean, 1e6) : 1;
    fit->scatter = scatter;
    return FP_OK;
}

static void raise_line(fp_phase_fit *fit, const fp_job_samples *jobs)
{
    const fp_moments sums = fp_moments_of(jobs->items, jobs->count);
    const double usual_ms = mean_usual_ms(jobs);
    fp_cost cost = {.overhead_ms = sums.mean_ms};
    if (usual_ms > 0) {
        cost.overhead_ms = jobs->usual_cost.overhead_ms / usual_ms * sums.mean_ms;
        cost.per_row_ms = jobs->usual_cost.per_row_ms / usual_ms * sums.mean_ms;
    }
    fit->cost.overhead_ms = fp_round_to(cost.overhead_ms, 1e6);
    fit->cost.per_row_ms = fp_round_to(cost.per_row_ms, 1e12);
    fp_judge_line(&fit->cost, jobs->items, &sums);
}

/* Another pilot would have met more slow jobs or fewer, as with any count of rare events. */
static double error_of_slow_jobs(const fp_job_samples *jobs)
{
    double all_ms = 0, squares = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        all_ms += jobs->items[i].ms;
        if (jobs->slow[i])
            squares +=
                pow(jobs->items[i].ms - fp_cost_ms(&jobs->usual_cost, jobs->items[i].rows), 2);
    }
    return all_ms > 0 ? sqrt(squares) / all_ms : 0;
}

fp_status fp_fit_cost(fp_phase_fit *fit, double *error, fp_timelines warm, size_t clients,
                      fp_context *context)
{
    fp_job_samples jobs;
    FP_TRY(fp_sample_jobs(&jobs, warm, context));
    set_stalls_aside(&jobs, warm);
    raise_line(fit, &jobs);
    FP_TRY(find_scatter(fit, &jobs, clients, context));
    /* A pilot that met all clients in each round has left none of their paces to luck. */
    const double not_drawn =
        fit->client_paces ? fmax(1 - (double)fit->sent / (double)clients, 0) : 1;
    *error = error_of_slow_jobs(&jobs) * sqrt(not_drawn);
    fit->least_rows = INT64_MAX;
    for (fp_cost_sample *sample = jobs.items; sample < jobs.items + jobs.count; sample++) {
        sample->ms = fp_round_ms(sample->ms);
        fit->least_rows = FP_MIN(fit->least_rows, sample->rows);
        fit->most_rows = FP_MAX(fit->most_rows, sample->rows);
    }
    fit->samples = jobs.items;
    fit->sample_count = jobs.count;
    for (size_t i = 0; i < jobs.count; i++)
        fit->slow_jobs += jobs.slow[i];
    return FP_OK;
}

/*
 * The stages of fp_fit_pilot. Each takes the timelines of one kind of phase, one for each round, in
 * which a round with no such phase has no jobs.
 */
#ifndef FEDPLAN_PILOT_STAGES_H
#define FEDPLAN_PILOT_STAGES_H

#include "timeline.h"

#include <fedplan/pilot.h>

typedef struct fp_timelines {
    fp_timeline *items;
    size_t count;
} fp_timelines;

static inline size_t fp_count_jobs(fp_timelines timelines)
{
    size_t count = 0;
    for (size_t i = 0; i < timelines.count; i++)
        count += timelines.items[i].job_count;
    return count;
}

static inline fp_timelines fp_timelines_from(fp_timelines timelines, size_t first)
{
    return (fp_timelines){timelines.items + first, timelines.count - first};
}

/* Fills in the pilot's population and its rows, and gives each evaluation job training rows. */
fp_status fp_find_population(fp_pilot *pilot, fp_timelines train, fp_timelines evaluate,
                             int64_t clients, fp_context *context);

/* The jobs' rows and times, timeline by timeline, with the line through those that are not slow. */
typedef struct fp_job_samples {
    fp_cost_sample *items;
    uint32_t *clients; /* see fp_timed_job */
    bool *slow;
    size_t count;
    fp_cost usual_cost;
} fp_job_samples;

/* Some timeline has a job. */
fp_status fp_sample_jobs(fp_job_samples *jobs, fp_timelines timelines, fp_context *context);

/* What a round's jobs are held against. */
typedef struct fp_usual_job {
    fp_cost cost;
    double message_ms; /* or NAN */
} fp_usual_job;

typedef struct fp_slowness {
    double factor; /* of the time that a round's jobs held their workers, over the usual time */
    double error;  /* its standard one, by how those jobs differ */
} fp_slowness;

/* In both, `scratch` has room for each job. The median is NAN if no worker had two jobs. */
double fp_median_message_ms(fp_timelines timelines, double *scratch);
fp_slowness fp_measure_slowness(fp_timeline *round, const fp_usual_job *usual, double *scratch);

/* See fp_pilot.drift. */
fp_status fp_measure_drift(double *drift, fp_timelines warm, const fp_phase_fit *fit,
                           int64_t clients, fp_context *context);

/* How many of the first rounds are cold. That may be all of them. */
fp_status fp_count_warmup(size_t *rounds, fp_timelines train, fp_context *context);

/*
 * Finds the CPUs that one job keeps busy, and moves each job's times to where they would be if no
 * worker had waited for a core.
 */
fp_status fp_undo_sharing(double *cpu_share, fp_timelines warm, fp_context *context);

/* Fills in the cost and its samples. *error is what slow jobs leave unsure, as a share of it. */
fp_status fp_fit_cost(fp_phase_fit *fit, double *error, fp_timelines warm, size_t clients,
                      fp_context *context);

/*
 * `misses` has each job's time over its usual one. If the clients keep paces of their own, this
 * fills those in, and takes them out of the misses.
 */
fp_status fp_find_client_paces(fp_phase_fit *fit, double *misses, const fp_job_samples *jobs,
                               size_t client_count, fp_context *context);

/* What a fit says of a phase of the pilot itself. */
typedef struct fp_phase_pace {
    double jobs_ms;  /* the mean span of the jobs */
    double work_ms;  /* the mean sum of their fitted costs */
    double error_ms; /* the standard one, of the phase's mean length */
} fp_phase_pace;

/* Some timeline has a job. The fit's cohort is left for the caller. */
fp_status fp_fit_phase(fp_phase_fit *fit, fp_phase_pace *pace, fp_timelines warm, size_t clients,
                       double usual_message_ms, fp_context *context);

/* Fills in the pilot's two uncertainties, from all that has been fitted. */
void fp_find_uncertainty(fp_pilot *pilot, const fp_phase_pace *train,
                         const fp_phase_pace *evaluate);

/* The sum of the fitted costs of a phase's jobs, the missing ones too. */
double fp_fitted_work_ms(const fp_timeline *timeline, const fp_phase_fit *fit);

#endif

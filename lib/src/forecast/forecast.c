/* fp_plan_run: three passes over the same draws, for the forecast, other pool sizes, and the
 * events. */
#include "advice.h"
#include "base/check.h"
#include "own_pool.h"
#include "scaling.h"
#include "workload/build.h"

#include <fedplan/schedule.h>

enum {
    KEPT_ROUNDS = 1000000
};

static fp_status check_spec(const fp_run_spec *spec, fp_context *context)
{
    if ((spec->flower != NULL) + (spec->pool != NULL) + (spec->workers != 0) > 1)
        return fp_fail(context, FP_INVALID, fp_at(spec->flower ? "flower" : "pool"),
                       "describes the pool a second time: give one of \"workers\", \"pool\" and "
                       "\"flower\"");
    if (spec->workers != 0 || (!spec->flower && !spec->pool && !spec->pilot))
        FP_TRY(fp_check_count(context, "workers", spec->workers, 1, FP_MAX_WORKERS));
    if (spec->cores != 0)
        FP_TRY(fp_check_real(context, "cores", spec->cores, FP_LEAST_CORES, FP_MAX_AMOUNT));
    if (spec->speed != 0)
        FP_TRY(fp_check_real(context, "speed", spec->speed, FP_MIN_SPEED, FP_MAX_SPEED));
    FP_TRY(fp_check_count(context, "max_events", spec->max_events, 0, FP_MAX_EVENTS));
    FP_TRY(fp_check_list(context, "scaling_workers", spec->scaling_workers,
                         spec->scaling_worker_count, 0, FP_MAX_SCALING_POINTS));
    for (size_t i = 0; i < spec->scaling_worker_count; i++)
        FP_TRY_IN(context, fp_at("scaling_workers/%zu", i),
                  fp_check_count(context, "", spec->scaling_workers[i], 1, FP_MAX_WORKERS));
    return FP_OK;
}

static void sum_up_staleness(fp_run_plan *plan, const fp_pass *pass, int64_t versions)
{
    int64_t updates = 0, sum = 0;
    for (int64_t staleness = 0; staleness < versions; staleness++) {
        const int64_t count = pass->staleness_counts[staleness];
        if (100 * updates < 95 * pass->used_jobs)
            plan->p95_staleness = staleness;
        if (count > 0)
            plan->max_staleness = staleness;
        updates += count;
        sum += staleness * count;
    }
    plan->mean_staleness = (double)sum / (double)pass->used_jobs;
}

static fp_phase_plan show_phase(const fp_phase *phase)
{
    fp_phase_plan shown = phase->plan;
    shown.message_ms = fp_tidy_ms(shown.message_ms);
    shown.server_ms = fp_tidy_ms(shown.server_ms);
    return shown;
}

static void describe_run(fp_run_plan *plan, const fp_run *run, fp_worker_pool pool)
{
    const fp_training *training = &run->spec->training;
    plan->workload = run->workload;
    plan->clients = (int64_t)run->clients;
    plan->trials = run->trials;
    plan->delays = run->delays;
    plan->workers = pool.workers;
    plan->cores = pool.cores;
    plan->train = show_phase(&run->train);
    plan->evaluate = show_phase(&run->evaluate);
    plan->cost = plan->train.cost;
    plan->startup_ms = run->startup_ms;
    plan->model_bytes = run->model_bytes;
    /* Each job that starts is sent the model, and each update that is made sends one back. */
    const double updates =
        fp_run_is_sync(run)
            ? (double)training->rounds * (double)run->train.plan.cohort * (1 - training->dropout)
            : (double)training->updates;
    plan->up_bytes = round(updates * run->model_bytes);
    plan->down_bytes = round(run->jobs_per_trial * run->model_bytes);
}

static fp_status forecast(fp_run_plan *plan, fp_pass *pass, const fp_run *run)
{
    const bool sync = fp_run_is_sync(run);
    const size_t trials = (size_t)pass->trials;
    const int64_t versions = sync ? 0 : pass->length / run->spec->training.buffer + 1;
    pass->round_room = sync ? (size_t)FP_MIN(pass->trials * pass->length, KEPT_ROUNDS) : 0;
    FP_TRY(FP_ALLOC(run->context, pass->device_ms, trials));
    FP_TRY(FP_ALLOC(run->context, pass->wall_round_ms, pass->round_room));
    FP_TRY(FP_ALLOC(run->context, pass->device_round_ms, pass->round_room));
    FP_TRY(FP_ALLOC(run->context, pass->staleness_counts, versions));
    FP_TRY(fp_play_pass(pass, run));

    double pool_ms = 0;
    for (size_t i = 0; i < trials; i++)
        pool_ms += (run->startup_ms + pass->wall_ms[i]) * (double)plan->workers;
    plan->jobs = pass->jobs;
    plan->utilization = pool_ms > 0 ? fp_round_to(pass->busy_ms / pool_ms, 1e9) : 0;
    plan->dropped_fraction =
        (double)(pass->training_jobs - pass->used_jobs) / (double)pass->training_jobs;
    plan->wall_clock = (fp_clock){fp_total_spread(run, pass->pools[0], fp_wall_spread(pass, 0)),
                                  fp_spread_of(pass->wall_round_ms, pass->round_count)};
    plan->device_clock = (fp_clock){fp_spread_of(pass->device_ms, trials),
                                    fp_spread_of(pass->device_round_ms, pass->round_count)};
    if (!sync)
        sum_up_staleness(plan, pass, versions);
    return FP_OK;
}

static fp_status check_event_count(const fp_run *run)
{
    if (!run->spec->events || run->spec->max_events > 0 || run->jobs_per_trial <= FP_MAX_EVENTS)
        return FP_OK;
    return fp_fail(run->context, FP_OVER_LIMIT, fp_at("events"),
                   "would list %.0f jobs, and the limit is %d: give \"max_events\"",
                   run->jobs_per_trial, FP_MAX_EVENTS);
}

static fp_status list_events(fp_run_plan *plan, const fp_run *run, fp_worker_pool pool,
                             int64_t jobs)
{
    const int64_t cohort = run->train.plan.cohort, evaluated = run->evaluate.plan.cohort;
    const int64_t wanted = run->spec->max_events > 0 ? FP_MIN(run->spec->max_events, jobs) : jobs;
    fp_pass pass = fp_whole_pass(run, &pool, 1);
    pass.trials = 1;
    /* An async trial lists the jobs in flight at its end too, and then drops them. */
    pass.event_room = (size_t)(wanted + cohort + evaluated);
    if (fp_run_is_sync(run)) {
        pass.length = 0;
        for (int64_t listed = 0; listed < wanted;)
            listed += cohort + (++pass.length % run->evaluate_every == 0 ? evaluated : 0);
    }
    FP_TRY(FP_ALLOC(run->context, pass.events, pass.event_room));
    FP_TRY(FP_ALLOC(run->context, pass.device_ms, 1));
    FP_TRY(fp_play_pass(&pass, run));
    plan->events = pass.events;
    plan->event_count = FP_MIN(pass.event_count, (size_t)wanted);
    plan->events_are_cut = wanted < jobs;
    plan->events_device_ms = fp_tidy_ms(pass.device_ms[0]);
    for (fp_event *event = plan->events; event < plan->events + plan->event_count; event++) {
        event->start_ms = fp_tidy_ms(run->startup_ms + event->start_ms);
        event->end_ms = fp_tidy_ms(run->startup_ms + event->end_ms);
        event->device_start_ms = fp_tidy_ms(event->device_start_ms);
        event->device_end_ms = fp_tidy_ms(event->device_end_ms);
    }
    return FP_OK;
}

fp_status fp_plan_run(fp_run_plan *plan, const fp_run_spec *spec, fp_context *context)
{
    *plan = (fp_run_plan){0};
    fp_run run;
    fp_workload *workload;
    fp_own_pool chosen;
    const fp_workload_spec parts = {spec, spec->flower, "", spec->flower ? "flower/" : "pool/"};
    FP_TRY(check_spec(spec, context));
    FP_TRY(fp_build_workload(&workload, &parts, context));
    FP_TRY(fp_prepare_run(&run, spec, workload, context));
    FP_TRY(check_event_count(&run));
    FP_TRY(fp_find_own_pool(&chosen, &run));
    plan->flower = chosen.settings;
    describe_run(plan, &run, chosen.pool);

    fp_pass pass = fp_whole_pass(&run, &chosen.pool, 1);
    FP_TRY(forecast(plan, &pass, &run));
    FP_TRY(fp_trace_scaling(plan, &run, chosen.pool, chosen.most_workers));
    if (spec->events)
        FP_TRY(list_events(plan, &run, chosen.pool, pass.first_trial_jobs));
    FP_TRY(fp_warn_of_unmeasured(&run, chosen.pool, chosen.knows_gpus));
    if (!spec->scaling_workers)
        FP_TRY(fp_warn_of_full_pool(plan, &run, chosen.pool));
    return fp_warn_of_straggler(&pass, &run);
}

/* Three passes over the same draws: the forecast, the other pool sizes, and the events. */
#include "prepared.h"

#include "algorithms/select.h"

enum {
    STEPS_PER_JOB = 12,
    KEPT_ROUNDS = 1000000,
    /* The other pool sizes replay only the first trials, or the first part of one. */
    SCALING_JOBS = 100000,
    MOST_SCALING_POINTS = 24,
};

/* More workers are said not to help if any number of them saves less than this share of the time.
 */
#define LEAST_USEFUL_SAVING 0.05
/* A client sets the pace if it takes more than so many times as long as the others. */
#define STRAGGLER_FACTOR 2

static bool is_sync(const fp_run *run)
{
    return run->spec->training.mode == FP_TRAINING_SYNC;
}

static double tidy_ms(double ms)
{
    return fp_round_to(ms, FP_TIME_STEPS_PER_MS);
}

static fp_pass whole_pass(const fp_run *run)
{
    const fp_training *training = &run->spec->training;
    return (fp_pass){.trials = run->trials,
                     .length = is_sync(run) ? training->rounds : training->updates,
                     .pools = &run->spec->workers,
                     .pool_count = 1};
}

static fp_status simulate(fp_pass *pass, const fp_run *run)
{
    fp_context *context = run->context;
    const double share = (double)pass->length / (double)whole_pass(run).length;
    const int64_t replays = pass->trials * (int64_t)pass->pool_count;
    FP_TRY(fp_spend(context, (int64_t)(run->jobs_per_trial * share + (double)run->in_flight) *
                                 replays * STEPS_PER_JOB));
    FP_TRY(FP_ALLOC(context, pass->wall_ms, replays));
    FP_TRY(FP_ALLOC(context, pass->device_ms, pass->trials));
    const fp_arena before = context->arena;
    FP_TRY(is_sync(run) ? fp_simulate_sync(pass, run) : fp_simulate_async(pass, run));
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

static fp_spread spread_of(double *values_ms, size_t count)
{
    if (count == 0)
        return (fp_spread){0};
    return (fp_spread){tidy_ms(fp_percentile(values_ms, count, 5)),
                       tidy_ms(fp_percentile(values_ms, count, 50)),
                       tidy_ms(fp_percentile(values_ms, count, 95))};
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

static fp_status forecast(fp_run_plan *plan, fp_pass *pass, const fp_run *run)
{
    const int64_t versions = is_sync(run) ? 0 : pass->length / run->spec->training.buffer + 1;
    pass->round_room = is_sync(run) ? (size_t)FP_MIN(pass->trials * pass->length, KEPT_ROUNDS) : 0;
    FP_TRY(FP_ALLOC(run->context, pass->wall_round_ms, pass->round_room));
    FP_TRY(FP_ALLOC(run->context, pass->device_round_ms, pass->round_room));
    FP_TRY(FP_ALLOC(run->context, pass->staleness_counts, versions));
    FP_TRY(simulate(pass, run));

    const size_t trials = (size_t)pass->trials;
    double pool_ms = 0;
    for (size_t i = 0; i < trials; i++)
        pool_ms += pass->wall_ms[i] * (double)run->spec->workers;
    plan->clients = (int64_t)run->clients;
    plan->trials = pass->trials;
    plan->jobs = pass->jobs;
    plan->utilization = pool_ms > 0 ? fp_round_to(pass->busy_ms / pool_ms, 1e9) : 0;
    plan->dropped_fraction = (double)(pass->jobs - pass->used_jobs) / (double)pass->jobs;
    plan->wall_clock = (fp_clock){spread_of(pass->wall_ms, trials),
                                  spread_of(pass->wall_round_ms, pass->round_count)};
    plan->device_clock = (fp_clock){spread_of(pass->device_ms, trials),
                                    spread_of(pass->device_round_ms, pass->round_count)};
    if (!is_sync(run))
        sum_up_staleness(plan, pass, versions);
    return FP_OK;
}

/* Powers of two up to the most jobs that can run at once, that number, and half and twice the pool.
 */
static size_t choose_pools(int64_t *pools, const fp_run *run)
{
    const fp_training *training = &run->spec->training;
    const int64_t own = run->spec->workers, buffered = FP_MIN(training->buffer, training->updates);
    const int64_t at_once = (int64_t)run->in_flight + (is_sync(run) ? 0 : buffered - 1);
    const int64_t landmarks[] = {own / 2, own, FP_MIN(2 * own, FP_MAX_WORKERS),
                                 FP_MIN(at_once, FP_MAX_WORKERS)};
    size_t count = 0;
    for (int64_t size = 1; size <= FP_MAX_WORKERS;) {
        pools[count++] = size;
        int64_t next = (int64_t)fp_leaves_for((size_t)size + 1);
        next = next < at_once ? next : INT64_MAX;
        for (size_t i = 0; i < FP_COUNT_OF(landmarks); i++)
            next = landmarks[i] > size ? FP_MIN(next, landmarks[i]) : next;
        size = next;
    }
    return count;
}

static fp_status trace_scaling(fp_run_plan *plan, const fp_run *run)
{
    int64_t pools[MOST_SCALING_POINTS];
    fp_pass pass = whole_pass(run);
    const double trials = fmax(SCALING_JOBS, 2 * (double)run->in_flight) / run->jobs_per_trial;
    pass.trials = (int64_t)fmin(fmax(trials, 1), (double)pass.trials);
    pass.length = (int64_t)ceil((double)pass.length * fmin(trials, 1));
    pass.pools = pools;
    pass.pool_count = plan->scaling_count = choose_pools(pools, run);
    FP_TRY(simulate(&pass, run));

    FP_TRY(FP_ALLOC(run->context, plan->scaling, pass.pool_count));
    double own_ms = 0;
    for (size_t i = 0; i < pass.pool_count; i++) {
        const double total_ms =
            spread_of(pass.wall_ms + (int64_t)i * pass.trials, (size_t)pass.trials).p50;
        plan->scaling[i] = (fp_scaling_point){pools[i], total_ms};
        own_ms = pools[i] == run->spec->workers ? total_ms : own_ms;
    }
    /* The part gives the curve's shape, and the whole forecast its height. */
    const double whole_ms = plan->wall_clock.total_ms.p50;
    for (fp_scaling_point *point = plan->scaling; point < plan->scaling + pass.pool_count; point++)
        point->total_ms = point->total_ms == own_ms || own_ms == 0
                              ? whole_ms
                              : tidy_ms(point->total_ms * (whole_ms / own_ms));
    return FP_OK;
}

static fp_status list_events(fp_run_plan *plan, const fp_run *run, int64_t jobs)
{
    fp_pass pass = whole_pass(run);
    pass.trials = 1;
    FP_TRY(FP_ALLOC(run->context, pass.events, (size_t)jobs + (is_sync(run) ? 0 : run->in_flight)));
    FP_TRY(simulate(&pass, run));
    for (fp_event *event = pass.events; event < pass.events + pass.event_count; event++) {
        event->start_ms = tidy_ms(event->start_ms);
        event->end_ms = tidy_ms(event->end_ms);
        event->device_start_ms = tidy_ms(event->device_start_ms);
        event->device_end_ms = tidy_ms(event->device_end_ms);
    }
    plan->events = pass.events;
    plan->event_count = pass.event_count;
    return FP_OK;
}

static fp_status warn_of_full_pool(const fp_run_plan *plan, const fp_run *run)
{
    const double own_ms = plan->wall_clock.total_ms.p50;
    const fp_scaling_point *enough = plan->scaling, *largest = enough + plan->scaling_count - 1;
    if (own_ms == 0 || largest->total_ms < own_ms * (1 - LEAST_USEFUL_SAVING))
        return FP_OK;
    while (enough->total_ms * (1 - LEAST_USEFUL_SAVING) > largest->total_ms)
        enough++;
    return fp_warn(run->context, FP_CODE(more_workers_do_not_help),
                   "More workers would not help: a pool of %" PRId64
                   " would save %.0f%% of the time, and one of %" PRId64
                   " is within %.0f%% of that.",
                   largest->workers, fmax(100 * (1 - largest->total_ms / own_ms), 0),
                   enough->workers, 100 * LEAST_USEFUL_SAVING);
}

static fp_status warn_of_straggler(const fp_pass *pass, const fp_run *run)
{
    if (2 * pass->paced_rounds <= pass->trials * pass->length ||
        pass->slowest_ms <= STRAGGLER_FACTOR * pass->others_ms)
        return FP_OK;
    size_t slowest = 0;
    for (size_t i = 0; i < run->clients; i++)
        slowest = run->jobs[i].device_ms > run->jobs[slowest].device_ms ? i : slowest;
    const bool always_the_same = run->in_flight == run->clients && !run->spec->redraw;
    const double rounds = (double)pass->paced_rounds;
    return fp_warn(
        run->context, FP_CODE(straggler),
        "One slow client sets the pace: a round waits %.4g s for %s, while the others take %.4g s "
        "on average. A deadline, over-selection or balanced data would shorten it.",
        pass->slowest_ms / rounds / 1000,
        always_the_same ? fp_at("client %zu", slowest).text : "its slowest",
        pass->others_ms / rounds / 1000);
}

fp_status fp_plan_run(fp_run_plan *plan, const fp_run_spec *spec, fp_context *context)
{
    *plan = (fp_run_plan){0};
    fp_run run;
    FP_TRY(fp_prepare_run(&run, plan, spec, context));
    fp_pass pass = whole_pass(&run);
    FP_TRY(forecast(plan, &pass, &run));
    FP_TRY(trace_scaling(plan, &run));
    if (spec->events)
        FP_TRY(list_events(plan, &run, pass.first_trial_jobs));
    FP_TRY(warn_of_full_pool(plan, &run));
    return warn_of_straggler(&pass, &run);
}

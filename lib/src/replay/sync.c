/* Synchronous rounds: a phase of training, and then perhaps one of evaluation. */
#include "algorithms/select.h"
#include "base/stop.h"
#include "cohort.h"
#include "dispatch.h"

/* The arrays have an entry for each client of the phase: those that report, in order of start. */
typedef struct sync_phase {
    const fp_run *run;
    const fp_phase *phase;
    fp_pass *pass;
    bool trains;
    fp_cohort cohort;
    size_t reporters;
    uint32_t *clients;
    fp_job *jobs, *unsorted_jobs;
    double *times_ms; /* on the clock that is being worked out */
    fp_keyed *order;
    double *loads; /* for each pool */
    fp_dispatcher dispatcher;
} sync_phase;

static fp_status open_phase(sync_phase *now, const fp_phase *phase, fp_pass *pass,
                            const fp_run *run)
{
    fp_context *context = run->context;
    const size_t size = (size_t)phase->plan.cohort;
    *now = (sync_phase){.run = run, .phase = phase, .pass = pass, .trains = phase == &run->train};
    FP_TRY(fp_cohort_open(&now->cohort, size, run->clients, context));
    FP_TRY(fp_dispatcher_open(&now->dispatcher, size, context));
    FP_TRY(FP_ALLOC(context, now->clients, size));
    FP_TRY(FP_ALLOC(context, now->jobs, size));
    FP_TRY(FP_ALLOC(context, now->times_ms, size));
    FP_TRY(FP_ALLOC(context, now->order, run->largest_first || pass->events ? size : 0));
    FP_TRY(FP_ALLOC(context, now->unsorted_jobs, run->largest_first ? size : 0));
    FP_TRY(FP_ALLOC(context, now->loads, pass->pool_count));
    for (size_t i = 0; i < pass->pool_count; i++)
        now->loads[i] = fp_worker_load(phase, pass->pools[i]);
    return FP_OK;
}

static fp_status start_largest_first(sync_phase *now)
{
    const fp_job_rule hold = fp_hold_rule(now->run, now->phase, now->pass->pools[0].speed);
    for (size_t i = 0; i < now->reporters; i++) {
        FP_TRY(fp_check_stop_at(now->run->context, i));
        now->order[i] =
            (fp_keyed){~fp_key_of(fp_job_ms(now->jobs[i], hold)), i << 32 | now->clients[i]};
        now->unsorted_jobs[i] = now->jobs[i];
    }
    FP_TRY(fp_sort(now->order, now->reporters, now->run->context));
    for (size_t i = 0; i < now->reporters; i++) {
        FP_TRY(fp_check_stop_at(now->run->context, i));
        now->jobs[i] = now->unsorted_jobs[now->order[i].index >> 32];
        now->clients[i] = (uint32_t)now->order[i].index;
    }
    return FP_OK;
}

/* Dropouts fill the arrays from the far end. */
static fp_status draw_phase(sync_phase *now, fp_trial_draws *draws)
{
    const fp_run *run = now->run;
    const fp_phase *phase = now->phase;
    const size_t size = now->cohort.size;
    fp_cohort_draw(&now->cohort, now->trains ? &draws->cohort : &draws->evaluation,
                   phase->jobs + draws->first_job, sizeof *phase->jobs);
    size_t reporters = 0, first_dropout = size;
    for (size_t i = 0; i < size; i++) {
        FP_TRY(fp_check_stop_at(run->context, i));
        const uint32_t client = now->cohort.members[i];
        const size_t at =
            now->trains && fp_draw_dropout(run, draws) ? --first_dropout : reporters++;
        now->clients[at] = client;
        now->jobs[at] = fp_draw_job(run, phase, client, draws);
    }
    now->reporters = reporters;
    return run->largest_first ? start_largest_first(now) : FP_OK;
}

static void fill_times(sync_phase *now, fp_job_rule rule)
{
    const fp_job *restrict jobs = now->jobs;
    double *restrict times_ms = now->times_ms;
    for (size_t i = 0, count = now->reporters; i < count; i++)
        times_ms[i] = fp_job_ms(jobs[i], rule);
}

/* When the server stops waiting. It also adds the phase to the pass's counts. */
static double time_devices(sync_phase *now)
{
    const fp_training *training = &now->run->spec->training;
    fp_pass *pass = now->pass;
    const fp_job_rule device = fp_device_rule(now->phase, pass->pools[0].speed);
    const fp_job_rule hold = fp_hold_rule(now->run, now->phase, pass->pools[0].speed);
    const size_t wanted = now->run->wanted, reporters = now->reporters;
    double slowest_ms = 0, sum_ms = 0, busy_ms = 0;
    for (size_t i = 0; i < reporters; i++) {
        const double device_ms = now->times_ms[i] = fp_job_ms(now->jobs[i], device);
        slowest_ms = FP_MAX(slowest_ms, device_ms);
        sum_ms += device_ms;
        busy_ms += fp_job_ms(now->jobs[i], hold);
    }
    pass->jobs += (int64_t)now->cohort.size;
    pass->busy_ms += busy_ms;
    if (!now->trains)
        return slowest_ms;

    double end_ms =
        reporters > wanted ? fp_select(now->times_ms, reporters, wanted - 1) : slowest_ms;
    size_t used = FP_MIN(reporters, wanted);
    if (training->has_deadline && (reporters < wanted || end_ms > training->deadline_ms)) {
        end_ms = training->deadline_ms;
        used = 0;
        for (size_t i = 0; i < reporters; i++)
            used += now->times_ms[i] <= end_ms;
    }
    pass->training_jobs += (int64_t)now->cohort.size;
    pass->used_jobs += (int64_t)used;
    if (end_ms == slowest_ms && reporters > 1) {
        pass->paced_rounds++;
        pass->slowest_ms += slowest_ms;
        pass->others_ms += (sum_ms - slowest_ms) / (double)(reporters - 1);
    }
    return end_ms;
}

/* Of the reports that tie at the round's end, those of the lowest ids are used. */
static fp_status mark_unused(sync_phase *now, fp_event *events, double end_ms)
{
    fill_times(now, fp_device_rule(now->phase, now->pass->pools[0].speed));
    size_t used = 0, tied = 0;
    for (size_t i = 0; i < now->reporters; i++) {
        events[i].dropped = now->times_ms[i] > end_ms;
        used += now->times_ms[i] < end_ms;
        if (now->times_ms[i] == end_ms)
            now->order[tied++] = (fp_keyed){now->clients[i], i};
    }
    FP_TRY(fp_sort(now->order, tied, now->run->context));
    for (size_t i = 0; i < tied; i++)
        events[now->order[i].index].dropped = used + i >= now->run->wanted;
    return FP_OK;
}

/* The pass has one trial and one pool, and its totals are those before this phase. */
static fp_status list_events(sync_phase *now, int64_t round, double end_ms)
{
    fp_pass *pass = now->pass;
    const fp_worker_pool pool = pass->pools[0];
    const fp_job_rule device = fp_device_rule(now->phase, pool.speed);
    fp_event *events = pass->events + pass->event_count;
    pass->event_count += now->cohort.size;
    fill_times(now, fp_hold_rule(now->run, now->phase, pool.speed));
    fp_dispatch(&now->dispatcher, events, now->times_ms, now->reporters, (size_t)pool.workers,
                now->loads[0]);
    for (size_t i = 0; i < now->cohort.size; i++) {
        fp_event *event = &events[i];
        event->client = now->clients[i];
        event->round = round;
        event->evaluates = !now->trains;
        event->dropped = event->dropout = i >= now->reporters;
        event->start_ms += pass->wall_ms[0];
        event->end_ms += pass->wall_ms[0];
        event->device_start_ms = pass->device_ms[0];
        event->device_end_ms = pass->device_ms[0] + fp_job_ms(now->jobs[i], device);
    }
    return now->trains ? mark_unused(now, events, end_ms) : FP_OK;
}

static fp_status play_phase(sync_phase *now, int64_t trial, int64_t round, fp_trial_draws *draws)
{
    fp_pass *pass = now->pass;
    const fp_phase_plan *plan = &now->phase->plan;
    const bool keeps_round = pass->round_count < pass->round_room;
    FP_TRY(draw_phase(now, draws));
    if (pass->device_ms) {
        const double end_ms = time_devices(now);
        if (pass->events)
            FP_TRY(list_events(now, round, end_ms));
        pass->device_ms[trial] += end_ms + plan->server_ms;
        if (keeps_round)
            pass->device_round_ms[pass->round_count] += end_ms + plan->server_ms;
    }
    for (size_t i = 0; i < pass->pool_count; i++) {
        const fp_worker_pool *pool = &pass->pools[i];
        if (i == 0 || pool->speed != pool[-1].speed)
            fill_times(now, fp_hold_rule(now->run, now->phase, pool->speed));
        const double wall_ms = plan->server_ms + plan->phase_ms +
                               fp_dispatch(&now->dispatcher, NULL, now->times_ms, now->reporters,
                                           (size_t)pool->workers, now->loads[i]);
        pass->wall_ms[(int64_t)i * pass->trials + trial] += wall_ms;
        if (i == 0 && keeps_round)
            pass->wall_round_ms[pass->round_count] += wall_ms;
        FP_TRY(fp_check_stop(now->run->context));
    }
    return FP_OK;
}

fp_status fp_simulate_sync(fp_pass *pass, const fp_run *run)
{
    const bool evaluates = run->evaluate.plan.cohort > 0;
    sync_phase train, evaluate;
    FP_TRY(open_phase(&train, &run->train, pass, run));
    if (evaluates)
        FP_TRY(open_phase(&evaluate, &run->evaluate, pass, run));
    for (int64_t trial = 0; trial < pass->trials; trial++) {
        fp_trial_draws draws = fp_draws_of(run, trial);
        for (int64_t round = 0; round < pass->length; round++) {
            FP_TRY(play_phase(&train, trial, round, &draws));
            if (evaluates && (round + 1) % run->evaluate_every == 0)
                FP_TRY(play_phase(&evaluate, trial, round, &draws));
            pass->round_count += pass->round_count < pass->round_room;
        }
        if (trial == 0)
            pass->first_trial_jobs = pass->jobs;
    }
    return FP_OK;
}

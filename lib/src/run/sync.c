/* Synchronous rounds. */
#include "algorithms/select.h"
#include "cohort.h"
#include "dispatch.h"
#include "prepared.h"

/* The arrays have an entry for each client of the round that will report, in the order of start. */
typedef struct sync_round {
    const fp_run *run;
    fp_pass *pass;
    fp_cohort cohort;
    size_t reporters;
    uint32_t *clients;
    fp_job *jobs;
    double *scratch_ms;
    fp_keyed *order;
    fp_job *unsorted_jobs;
    fp_tournament workers;
} sync_round;

static fp_status start_largest_first(sync_round *now)
{
    for (size_t i = 0; i < now->reporters; i++) {
        now->order[i] = (fp_keyed){~fp_key_of(now->jobs[i].hold_ms), i << 32 | now->clients[i]};
        now->unsorted_jobs[i] = now->jobs[i];
    }
    FP_TRY(fp_sort(now->order, now->reporters, now->run->context));
    for (size_t i = 0; i < now->reporters; i++) {
        now->jobs[i] = now->unsorted_jobs[now->order[i].index >> 32];
        now->clients[i] = (uint32_t)now->order[i].index;
    }
    return FP_OK;
}

/* Dropouts fill the arrays from the far end. */
static fp_status draw_round(sync_round *now, fp_trial_draws *draws)
{
    const fp_run *run = now->run;
    fp_cohort_draw(&now->cohort, &draws->cohort, run->jobs, sizeof *run->jobs);
    size_t reporters = 0, first_dropout = run->in_flight;
    for (size_t i = 0; i < run->in_flight; i++) {
        const uint32_t client = now->cohort.members[i];
        const size_t at = fp_draw_dropout(run, draws) ? --first_dropout : reporters++;
        now->clients[at] = client;
        now->jobs[at] = fp_draw_job(run, client, draws);
    }
    now->reporters = reporters;
    return run->spec->training.order == FP_ORDER_LARGEST_FIRST ? start_largest_first(now) : FP_OK;
}

/* When the server stops waiting. */
static double time_devices(sync_round *now)
{
    const fp_training *training = &now->run->spec->training;
    const size_t wanted = now->run->wanted, reporters = now->reporters;
    double slowest_ms = 0, sum_ms = 0, busy_ms = 0;
    for (size_t i = 0; i < reporters; i++) {
        now->scratch_ms[i] = now->jobs[i].device_ms;
        slowest_ms = FP_MAX(slowest_ms, now->jobs[i].device_ms);
        sum_ms += now->jobs[i].device_ms;
        busy_ms += now->jobs[i].hold_ms;
    }
    double end_ms =
        reporters > wanted ? fp_select(now->scratch_ms, reporters, wanted - 1) : slowest_ms;
    size_t used = FP_MIN(reporters, wanted);
    if (training->has_deadline && (reporters < wanted || end_ms > training->deadline_ms)) {
        end_ms = training->deadline_ms;
        used = 0;
        for (size_t i = 0; i < reporters; i++)
            used += now->scratch_ms[i] <= end_ms;
    }
    fp_pass *pass = now->pass;
    pass->jobs += (int64_t)now->run->in_flight;
    pass->used_jobs += (int64_t)used;
    pass->busy_ms += busy_ms;
    if (end_ms == slowest_ms && reporters > 1) {
        pass->paced_rounds++;
        pass->slowest_ms += slowest_ms;
        pass->others_ms += (sum_ms - slowest_ms) / (double)(reporters - 1);
    }
    return end_ms;
}

/* Of the reports that tie at the round's end, those of the lowest ids are used. */
static fp_status mark_unused(sync_round *now, fp_event *events, double end_ms)
{
    size_t used = 0, tied = 0;
    for (size_t i = 0; i < now->reporters; i++) {
        events[i].dropped = now->jobs[i].device_ms > end_ms;
        used += now->jobs[i].device_ms < end_ms;
        if (now->jobs[i].device_ms == end_ms)
            now->order[tied++] = (fp_keyed){now->clients[i], i};
    }
    FP_TRY(fp_sort(now->order, tied, now->run->context));
    for (size_t i = 0; i < tied; i++)
        events[now->order[i].index].dropped = used + i >= now->run->wanted;
    return FP_OK;
}

/* The pass has one trial and one pool, and its totals are those before this round. */
static fp_status list_events(sync_round *now, int64_t number, double end_ms)
{
    fp_pass *pass = now->pass;
    fp_event *events = pass->events + pass->event_count;
    pass->event_count += now->run->in_flight;
    fp_place_jobs(events, now->jobs, now->reporters, (size_t)pass->pools[0], now->workers);
    for (size_t i = 0; i < now->run->in_flight; i++) {
        fp_event *event = &events[i];
        event->client = now->clients[i];
        event->round = number;
        event->dropped = event->dropout = i >= now->reporters;
        event->start_ms += pass->wall_ms[0];
        event->end_ms += pass->wall_ms[0];
        event->device_start_ms = pass->device_ms[0];
        event->device_end_ms = pass->device_ms[0] + now->jobs[i].device_ms;
    }
    return mark_unused(now, events, end_ms);
}

static fp_status play_round(sync_round *now, int64_t trial, int64_t number, fp_trial_draws *draws)
{
    fp_pass *pass = now->pass;
    const double server_ms = now->run->spec->training.server_ms;
    FP_TRY(draw_round(now, draws));
    const double end_ms = time_devices(now);
    if (pass->events)
        FP_TRY(list_events(now, number, end_ms));
    pass->device_ms[trial] += end_ms + server_ms;
    for (size_t pool = 0; pool < pass->pool_count; pool++) {
        const double wall_ms = server_ms + fp_time_jobs(now->jobs, now->reporters,
                                                        (size_t)pass->pools[pool], now->workers);
        pass->wall_ms[(int64_t)pool * pass->trials + trial] += wall_ms;
        if (pool == 0 && pass->round_count < pass->round_room) {
            pass->wall_round_ms[pass->round_count] = wall_ms;
            pass->device_round_ms[pass->round_count++] = end_ms + server_ms;
        }
    }
    return FP_OK;
}

fp_status fp_simulate_sync(fp_pass *pass, const fp_run *run)
{
    fp_context *context = run->context;
    sync_round now = {.run = run, .pass = pass};
    FP_TRY(fp_cohort_open(&now.cohort, run->in_flight, run->clients, context));
    FP_TRY(fp_tournament_open(&now.workers, FP_MIN(run->in_flight, FP_MAX_WORKERS), context));
    FP_TRY(FP_ALLOC(context, now.clients, run->in_flight));
    FP_TRY(FP_ALLOC(context, now.jobs, run->in_flight));
    FP_TRY(FP_ALLOC(context, now.scratch_ms, run->in_flight));
    FP_TRY(FP_ALLOC(context, now.order, run->in_flight));
    FP_TRY(FP_ALLOC(context, now.unsorted_jobs, run->in_flight));
    for (int64_t trial = 0; trial < pass->trials; trial++) {
        fp_trial_draws draws = fp_draws_of(run->spec, trial);
        for (int64_t number = 0; number < pass->length; number++)
            FP_TRY(play_round(&now, trial, number, &draws));
    }
    pass->first_trial_jobs = pass->length * (int64_t)run->in_flight;
    return FP_OK;
}

/*
 * Asynchronous training. A trial is first played on the devices, which decides who starts when and
 * from which version. The same jobs are then placed on each pool, in their order of start.
 */
#include "algorithms/shuffle.h"
#include "base/stop.h"
#include "dispatch.h"
#include "shared_cores.h"

#define IN_FLIGHT UINT32_MAX

/* A job that is no dropout. */
typedef struct started_job {
    double hold_ms;
    uint32_t version;    /* that it started from */
    uint32_t arrived_in; /* the version at its arrival, or IN_FLIGHT */
} started_job;

/* One of the `concurrency` places. */
typedef struct place {
    started_job *job; /* NULL for a dropout */
    fp_event *event;
} place;

typedef struct trial {
    const fp_run *run;
    fp_pass *pass;
    size_t concurrency;
    fp_job_rule hold, device;
    double ms_per_tick; /* of the times in `arrivals` */
    fp_trial_draws draws;
    uint32_t *clients; /* the one in each place, and then the idle ones */
    place *places;
    fp_tournament arrivals; /* an index is a client above its place, so that ties go by id */
    started_job *jobs;      /* in order of start */
    size_t job_count;
    uint32_t version;
    double *computed_ms; /* for each version: when the updates that arrived in it are computed */
    fp_dispatcher dispatcher;
} trial;

/* Returns the next arrival. */
static fp_keyed start_job(trial *now, size_t at, double start_ms)
{
    const uint32_t client = now->clients[at];
    const fp_job job = fp_draw_job(now->run, &now->run->train, client, &now->draws);
    const double end_ms = start_ms + fp_job_ms(job, now->device);
    place *taken = &now->places[at];
    taken->job = fp_draw_dropout(now->run, &now->draws) ? NULL : &now->jobs[now->job_count++];
    if (taken->job)
        *taken->job = (started_job){fp_job_ms(job, now->hold), now->version, IN_FLIGHT};
    taken->event = NULL;
    if (now->pass->event_count < now->pass->event_room) {
        taken->event = &now->pass->events[now->pass->event_count++];
        *taken->event = (fp_event){.client = client,
                                   .round = now->version,
                                   .device_start_ms = start_ms * now->ms_per_tick,
                                   .device_end_ms = end_ms * now->ms_per_tick,
                                   .dropout = !taken->job,
                                   .dropped = !taken->job};
    }
    return fp_tournament_replay(now->arrivals, at,
                                (fp_keyed){fp_key_of(end_ms), (size_t)client << 32 | at});
}

static fp_status start_trial(fp_keyed *first_arrival, trial *now)
{
    const fp_run *run = now->run;
    const fp_arena before = run->context->arena;
    fp_keyed *by_id;
    FP_TRY(FP_ALLOC(run->context, by_id, now->concurrency));
    FP_TRY(
        fp_shuffle(now->clients, run->clients, now->concurrency, &now->draws.cohort, run->context));
    for (size_t at = 0; at < now->concurrency; at++)
        by_id[at].key = now->clients[at];
    FP_TRY(fp_sort(by_id, now->concurrency, run->context));
    now->job_count = 0;
    now->version = 0;
    FP_TRY(fp_check_stop(run->context));
    fp_tournament_start(&now->arrivals, now->concurrency);
    for (size_t at = 0; at < now->concurrency; at++) {
        FP_TRY(fp_check_stop(run->context));
        now->clients[at] = (uint32_t)by_id[at].key;
        *first_arrival = start_job(now, at, 0);
    }
    fp_arena_rewind(&run->context->arena, &before);
    return FP_OK;
}

static void apply_update(trial *now, const place *arrived)
{
    const uint32_t staleness = now->version - arrived->job->version;
    arrived->job->arrived_in = now->version;
    if (now->pass->staleness_counts)
        now->pass->staleness_counts[staleness]++;
    if (arrived->event) {
        arrived->event->staleness = staleness;
        arrived->event->arrival = now->pass->used_jobs;
    }
    now->pass->busy_ms += arrived->job->hold_ms;
    now->pass->used_jobs++;
}

static fp_status time_devices(double *total_ms, trial *now)
{
    const fp_run *run = now->run;
    const int64_t buffer = run->spec->training.buffer;
    fp_keyed next = {0};
    FP_TRY(start_trial(&next, now));
    for (int64_t updates = 0, buffered = 0;;) {
        const size_t at = (uint32_t)next.index;
        /* The limit was checked on the average number of dropouts, and this run has had far more.
         */
        if (++now->pass->jobs > INT64_C(2) * FP_MAX_JOBS)
            return fp_fail(run->context, FP_OVER_LIMIT, fp_at("training/dropout"),
                           "makes more jobs than the limit of %d: lower it", FP_MAX_JOBS);
        FP_TRY(fp_check_stop(run->context));
        *total_ms = fp_real_of(next.key);
        if (now->places[at].job) {
            apply_update(now, &now->places[at]);
            if (++updates == now->pass->length) {
                now->places[at].event = NULL;
                return FP_OK;
            }
            now->version += ++buffered == buffer;
            buffered %= buffer;
        }
        /* The draw just past the idle clients stands for the one that has arrived. */
        const size_t drawn =
            now->concurrency +
            fp_random_below(&now->draws.cohort, run->clients - now->concurrency + 1);
        if (drawn < run->clients)
            FP_SWAP(now->clients[at], now->clients[drawn]);
        next = start_job(now, at, *total_ms);
    }
}

/* The jobs that had not ended are no part of the table. */
static void drop_unfinished_events(trial *now)
{
    fp_pass *pass = now->pass;
    for (size_t at = 0; at < now->concurrency; at++) {
        if (now->places[at].event)
            now->places[at].event->client = -1;
    }
    size_t kept = 0;
    for (size_t i = 0; i < pass->event_count; i++) {
        if (pass->events[i].client >= 0)
            pass->events[kept++] = pass->events[i];
    }
    pass->event_count = kept;
}

/* The next listed job that held a worker, from *next on. It is event_count once there is none. */
static size_t take_event(const fp_pass *pass, size_t *next)
{
    while (*next < pass->event_count && pass->events[*next].dropout)
        ++*next;
    return *next < pass->event_count ? (*next)++ : pass->event_count;
}

static fp_status time_workers(double *total_ms, trial *now, fp_worker_pool pool)
{
    const fp_pass *pass = now->pass;
    fp_tournament free_workers = now->dispatcher.free_workers;
    fp_tournament_start(&free_workers, FP_MIN((size_t)pool.workers, now->job_count));
    for (size_t version = 0; version <= now->version; version++) {
        FP_TRY(fp_check_stop_at(now->run->context, version));
        now->computed_ms[version] = 0;
    }
    fp_shared_cores clock = {.load = fp_worker_load(&now->run->train, pool),
                             .running.items = now->dispatcher.running,
                             .events = pass->events,
                             .event_count = pass->event_count};
    fp_keyed first_free = {0};
    double ready_ms = 0, last_ms = 0;
    uint32_t version = 0;
    size_t next_event = 0;
    for (const started_job *job = now->jobs; job < now->jobs + now->job_count; job++) {
        FP_TRY(fp_check_stop(now->run->context));
        if (job->arrived_in == IN_FLIGHT)
            continue;
        for (; version < job->version; version++)
            ready_ms = FP_MAX(ready_ms, now->computed_ms[version]);
        const size_t worker = first_free.index, event = take_event(pass, &next_event);
        const double start_ms = FP_MAX(fp_real_of(first_free.key), ready_ms),
                     end_ms = start_ms + job->hold_ms;
        now->computed_ms[job->arrived_in] = FP_MAX(now->computed_ms[job->arrived_in], end_ms);
        last_ms = FP_MAX(last_ms, end_ms);
        first_free =
            fp_tournament_replay(free_workers, worker, (fp_keyed){fp_key_of(end_ms), worker});
        if (event < pass->event_count) {
            pass->events[event].worker = (int64_t)worker;
            pass->events[event].start_ms = start_ms;
            pass->events[event].end_ms = end_ms;
        }
        if (clock.load > 0)
            fp_share_cores(&clock, event, start_ms, end_ms);
    }
    *total_ms = clock.load > 0 ? fp_finish_sharing(&clock) : last_ms;
    return FP_OK;
}

fp_status fp_simulate_async(fp_pass *pass, const fp_run *run)
{
    fp_context *context = run->context;
    /* Where it can, it plays the devices at a speed of 1, so that rounding breaks no tie anew. */
    const double speed = pass->pools[0].speed,
                 device_speed = fp_order_ignores_speed(run) ? 1 : speed;
    trial now = {.run = run,
                 .pass = pass,
                 .concurrency = (size_t)run->train.plan.cohort,
                 .hold = fp_hold_rule(run, &run->train, speed),
                 .device = fp_device_rule(&run->train, device_speed),
                 .ms_per_tick = device_speed / speed};
    const size_t most_jobs = (size_t)pass->length + now.concurrency;
    FP_TRY(FP_ALLOC(context, now.clients, run->clients));
    FP_TRY(FP_ALLOC(context, now.places, now.concurrency));
    FP_TRY(FP_ALLOC(context, now.jobs, most_jobs));
    FP_TRY(FP_ALLOC(context, now.computed_ms, pass->length / run->spec->training.buffer + 1));
    FP_TRY(fp_tournament_open(&now.arrivals, now.concurrency, context));
    FP_TRY(fp_dispatcher_open(&now.dispatcher, most_jobs, context));
    fp_count_up(now.clients, run->clients);
    for (int64_t number = 0; number < pass->trials; number++) {
        now.draws = fp_draws_of(run, number);
        double device_ms;
        FP_TRY(time_devices(&device_ms, &now));
        if (pass->device_ms)
            pass->device_ms[number] = device_ms * now.ms_per_tick;
        if (number == 0)
            pass->first_trial_jobs = pass->jobs;
        if (pass->events)
            drop_unfinished_events(&now);
        for (size_t pool = 0; pool < pass->pool_count; pool++)
            FP_TRY(time_workers(&pass->wall_ms[(int64_t)pool * pass->trials + number], &now,
                                pass->pools[pool]));
    }
    pass->training_jobs = pass->jobs;
    return FP_OK;
}

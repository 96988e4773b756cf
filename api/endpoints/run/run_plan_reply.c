#include "run_plan_reply.h"

#include "endpoints/data/delay_schedule.h"

#include <fedplan/pilot.h>

#include <math.h>

enum {
    MOST_LISTED_SAMPLES = 500 /* enough to draw the fit over its points */
};

static bool is_sync(const fp_run_spec *spec)
{
    return spec->training.mode == FP_TRAINING_SYNC;
}

/* NAN is written as null, or as an empty cell. */
static double unless_dropout(const fp_event *event, double value)
{
    return event->dropout ? NAN : value;
}

static void write_spread(api_buffer *out, const char *key, fp_spread spread)
{
    api_open_object(out, key);
    api_write_real(out, "p05", spread.p05);
    api_write_real(out, "p50", spread.p50);
    api_write_real(out, "p95", spread.p95);
    api_close_object(out);
}

static void open_clock(api_buffer *out, const char *key, const fp_clock *clock, bool sync)
{
    api_open_object(out, key);
    write_spread(out, "total_ms", clock->total_ms);
    if (sync)
        write_spread(out, "round_ms", clock->round_ms);
}

static void write_clocks(api_buffer *out, const fp_run_plan *plan, bool sync)
{
    open_clock(out, "wall_clock", &plan->wall_clock, sync);
    api_write_real(out, "utilization", plan->utilization);
    api_close_object(out);

    open_clock(out, "device_clock", &plan->device_clock, sync);
    api_write_real(out, "dropped_fraction", plan->dropped_fraction);
    if (!sync) {
        api_open_object(out, "staleness");
        api_write_real(out, "mean", plan->mean_staleness);
        api_write_count(out, "p95", plan->p95_staleness);
        api_write_count(out, "max", plan->max_staleness);
        api_close_object(out);
    }
    api_close_object(out);
}

static void write_samples(api_buffer *out, const fp_cost_sample *samples, size_t count)
{
    api_open_list(out, "samples");
    const size_t listed = count < MOST_LISTED_SAMPLES ? count : MOST_LISTED_SAMPLES;
    for (size_t i = 0; i < listed; i++) {
        const fp_cost_sample *sample = &samples[i * count / listed];
        api_open_object(out, NULL);
        api_write_count(out, "rows", sample->rows);
        api_write_real(out, "ms", sample->ms);
        api_close_object(out);
    }
    api_close_list(out);
}

/* It leaves the object open. */
static void open_cost(api_buffer *out, const fp_cost *cost, bool fitted, double cpu_share)
{
    api_open_object(out, "cost");
    api_write_real(out, "overhead_ms", cost->overhead_ms);
    api_write_real(out, "per_row_ms", cost->per_row_ms);
    if (fitted) {
        api_write_real(out, "rmse_ms", cost->rmse_ms);
        api_write_real(out, "r_squared", cost->r_squared);
    }
    if (cpu_share > 0)
        api_write_real(out, "cpu_share", cpu_share);
}

static void write_overheads(api_buffer *out, double message_ms, double phase_ms, double server_ms)
{
    api_open_object(out, "overheads");
    api_write_real(out, "message_ms", message_ms);
    api_write_real(out, "phase_ms", phase_ms);
    api_write_real(out, "server_ms", server_ms);
    api_close_object(out);
}

static void write_phase(api_buffer *out, const fp_phase_plan *phase, const fp_cost_spec *typed,
                        bool with_overheads)
{
    open_cost(out, &phase->cost, phase->fitted, phase->cpu_share);
    if (typed && typed->samples)
        write_samples(out, typed->samples, typed->sample_count);
    api_close_object(out);
    if (!with_overheads)
        return;
    api_write_count(out, "clients_per_round", phase->cohort);
    write_overheads(out, phase->message_ms, phase->phase_ms, phase->server_ms);
}

static void write_phase_fit(api_buffer *out, const char *key, const fp_phase_fit *fit)
{
    api_open_object(out, key);
    open_cost(out, &fit->cost, true, fit->cpu_share);
    write_samples(out, fit->samples, fit->sample_count);
    api_close_object(out);
    api_write_count(out, "clients_per_round", fit->cohort);
    write_overheads(out, fit->message_ms, fit->phase_ms, fit->server_ms);
    api_close_object(out);
}

static void write_pilot(api_buffer *out, const fp_pilot *pilot)
{
    api_open_object(out, "pilot");
    api_write_count(out, "rounds", pilot->rounds);
    api_write_count(out, "phases", pilot->phases);
    api_write_count(out, "jobs", pilot->jobs);
    api_write_count(out, "jobs_missing", pilot->jobs_missing);
    api_write_count(out, "clients", pilot->clients);
    api_write_count(out, "clients_seen", pilot->clients_seen);
    api_write_count(out, "workers", pilot->workers);
    api_write_count(out, "hosts", pilot->hosts);
    api_write_real(out, "cores", pilot->cores > 0 ? pilot->cores : NAN);
    api_open_object(out, "set_aside");
    api_write_count(out, "warmup_rounds", pilot->warmup_rounds);
    api_write_count(out, "wild_jobs", pilot->wild_jobs);
    api_write_count(out, "repeated_phases", pilot->repeated_phases);
    api_write_flag(out, "cut_line", pilot->cut_short);
    api_close_object(out);
    api_write_real(out, "startup_ms", pilot->startup_ms);
    api_write_real(out, "uncertainty", pilot->uncertainty);
    write_phase_fit(out, "train", &pilot->train);
    if (pilot->evaluate.cohort > 0)
        write_phase_fit(out, "evaluate", &pilot->evaluate);
    api_close_object(out);
}

static void write_flower(api_buffer *out, const fp_flower_plan *settings)
{
    api_open_object(out, "flower");
    api_write_count(out, "pool_size", settings->pool_size);
    api_write_count(out, "at_once", settings->at_once);
    api_write_text(out, "federation_config", settings->federation_config);
    api_close_object(out);
}

/* Each is left out unless the request has a use for it. */
static void write_optional_parts(api_buffer *out, const fp_run_plan *plan, const fp_run_spec *spec)
{
    if (plan->evaluate.cohort > 0) {
        api_open_object(out, "evaluate");
        write_phase(out, &plan->evaluate, spec->evaluate ? &spec->evaluate->cost : NULL, true);
        api_close_object(out);
    }
    if (plan->cores > 0)
        api_write_real(out, "cores", plan->cores);
    if (plan->startup_ms > 0 || spec->pilot)
        api_write_real(out, "startup_ms", plan->startup_ms);
    if (plan->model_bytes > 0) {
        api_open_object(out, "traffic_bytes");
        api_write_real(out, "up", plan->up_bytes);
        api_write_real(out, "down", plan->down_bytes);
        api_close_object(out);
    }
    if (plan->flower)
        write_flower(out, plan->flower);
    if (spec->pilot)
        write_pilot(out, spec->pilot);
}

static const char *phase_of(const fp_event *event)
{
    return event->evaluates ? "evaluate" : "train";
}

static void write_events(api_buffer *out, const fp_run_plan *plan, bool sync)
{
    api_open_list(out, "events");
    for (const fp_event *event = plan->events;
         event < plan->events + plan->event_count && !out->failed; event++) {
        api_open_object(out, NULL);
        api_write_count(out, "client", event->client);
        api_write_count(out, sync ? "round" : "version", event->round);
        api_write_real(out, "worker", unless_dropout(event, (double)event->worker));
        api_write_real(out, "start_ms", unless_dropout(event, event->start_ms));
        api_write_real(out, "end_ms", unless_dropout(event, event->end_ms));
        api_write_real(out, "staleness", unless_dropout(event, (double)event->staleness));
        api_write_flag(out, "dropped", event->dropped);
        api_write_real(out, "device_start_ms", event->device_start_ms);
        api_write_real(out, "device_end_ms", event->device_end_ms);
        if (!sync)
            api_write_real(out, "arrival", unless_dropout(event, (double)event->arrival));
        if (plan->evaluate.cohort > 0)
            api_write_text(out, "phase", phase_of(event));
        api_close_object(out);
    }
    api_close_list(out);
}

void api_write_run_json(api_buffer *out, const fp_run_plan *plan, const fp_run_spec *spec)
{
    write_clocks(out, plan, is_sync(spec));
    api_open_list(out, "scaling");
    for (size_t i = 0; i < plan->scaling_count; i++) {
        api_open_object(out, NULL);
        api_write_count(out, "workers", plan->scaling[i].workers);
        api_write_real(out, "total_ms", plan->scaling[i].total_ms);
        api_close_object(out);
    }
    api_close_list(out);
    api_write_count(out, "workers", plan->workers);
    api_write_count(out, "clients", plan->clients);
    write_phase(out, &plan->train, &spec->cost,
                spec->pilot || plan->flower || plan->evaluate.cohort > 0 ||
                    spec->training.has_fraction);
    api_write_delay_summary(out, "delays", &plan->delays);
    api_write_count(out, "trials", plan->trials);
    api_write_count(out, "jobs", plan->jobs);
    api_write_count(out, "seed", spec->seed);
    write_optional_parts(out, plan, spec);
    if (spec->events)
        write_events(out, plan, is_sync(spec));
}

static void write_event_table(api_buffer *out, const fp_run_plan *plan, bool sync)
{
    api_csv_columns(out, sync ? "client,round" : "client,version");
    api_csv_columns(out, "worker,start_ms,end_ms,staleness,dropped,device_start_ms,device_end_ms");
    if (plan->evaluate.cohort > 0)
        api_csv_columns(out, "phase");
    api_csv_end_row(out);
    for (const fp_event *event = plan->events;
         event < plan->events + plan->event_count && !out->failed; event++) {
        api_csv_count(out, event->client);
        api_csv_count(out, event->round);
        api_csv_real(out, unless_dropout(event, (double)event->worker));
        api_csv_real(out, unless_dropout(event, event->start_ms));
        api_csv_real(out, unless_dropout(event, event->end_ms));
        api_csv_real(out, unless_dropout(event, (double)event->staleness));
        api_csv_text(out, event->dropped ? "true" : "false");
        api_csv_real(out, event->device_start_ms);
        api_csv_real(out, event->device_end_ms);
        if (plan->evaluate.cohort > 0)
            api_csv_text(out, phase_of(event));
        api_csv_end_row(out);
    }
}

void api_write_run_csv(api_buffer *out, const fp_run_plan *plan, const fp_run_spec *spec)
{
    if (spec->events) {
        write_event_table(out, plan, is_sync(spec));
        return;
    }
    api_csv_columns(out, "workers,total_ms");
    api_csv_end_row(out);
    for (size_t i = 0; i < plan->scaling_count; i++) {
        api_csv_count(out, plan->scaling[i].workers);
        api_csv_real(out, plan->scaling[i].total_ms);
        api_csv_end_row(out);
    }
}

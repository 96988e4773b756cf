#include "run_plan_reply.h"

#include "endpoints/data/delay_schedule.h"
#include "endpoints/pool/workload_reply.h"
#include "fit_reply.h"

#include <math.h>

static bool is_sync(const fp_run_spec *spec)
{
    return spec->training.mode == FP_TRAINING_SYNC;
}

/* NAN is written as null, or as an empty cell. */
static double unless_dropout(const fp_event *event, double value)
{
    return event->dropout ? NAN : value;
}

static void open_clock(api_buffer *out, const char *key, const fp_clock *clock, bool sync)
{
    api_open_object(out, key);
    api_write_spread(out, "total_ms", clock->total_ms);
    if (sync)
        api_write_spread(out, "round_ms", clock->round_ms);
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

/* Each is left out unless the request has a use for it. */
static void write_optional_parts(api_buffer *out, const fp_run_plan *plan,
                                 const api_run_request *request)
{
    const fp_run_spec *spec = &request->spec;
    if (plan->evaluate.cohort > 0) {
        api_open_object(out, "evaluate");
        api_write_phase_plan(out, &plan->evaluate, spec->evaluate ? &spec->evaluate->cost : NULL,
                             true);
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
    if (plan->flower) {
        api_open_object(out, "flower");
        api_write_flower_settings(out, plan->flower, request->flower->ray_overhead);
        api_close_object(out);
    }
    if (spec->pilot)
        api_write_pilot(out, spec->pilot);
}

static const char *phase_of(const fp_event *event)
{
    return event->evaluates ? "evaluate" : "train";
}

static void write_events(api_buffer *out, const fp_run_plan *plan, bool sync)
{
    api_open_list(out, "events");
    for (const fp_event *event = plan->events;
         event < plan->events + plan->event_count && api_buffer_goes_on(out); event++) {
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

/* What a run that follows the events needs, and cannot tell from them. */
static void write_first_trial(api_buffer *out, const fp_run_plan *plan, const fp_run_spec *spec)
{
    api_open_object(out, "first_trial");
    api_write_flag(out, "complete", !plan->events_are_cut);
    if (!plan->events_are_cut)
        api_write_real(out, "device_ms", plan->events_device_ms);
    if (!is_sync(spec))
        api_write_count(out, "buffer", spec->training.buffer);
    api_close_object(out);
}

void api_write_run_json(api_buffer *out, const fp_run_plan *plan, const api_run_request *request)
{
    const fp_run_spec *spec = &request->spec;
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
    api_write_phase_plan(out, &plan->train, &spec->cost,
                         spec->pilot || plan->flower || plan->evaluate.cohort > 0 ||
                             spec->training.has_fraction);
    api_write_delay_summary(out, "delays", &plan->delays);
    api_write_count(out, "trials", plan->trials);
    api_write_count(out, "jobs", plan->jobs);
    api_write_count(out, "seed", spec->seed);
    api_write_workload(out, plan->workload);
    write_optional_parts(out, plan, request);
    if (spec->events) {
        write_first_trial(out, plan, spec);
        write_events(out, plan, is_sync(spec));
    }
}

static void write_event_table(api_buffer *out, const fp_run_plan *plan, bool sync)
{
    api_csv_columns(out, sync ? "client,round" : "client,version");
    api_csv_columns(out, "worker,start_ms,end_ms,staleness,dropped,device_start_ms,device_end_ms");
    if (plan->evaluate.cohort > 0)
        api_csv_columns(out, "phase");
    api_csv_end_row(out);
    for (const fp_event *event = plan->events;
         event < plan->events + plan->event_count && api_buffer_goes_on(out); event++) {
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

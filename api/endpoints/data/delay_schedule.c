/* POST /v1/delay-schedule. */
#include "delay_schedule.h"

#include "endpoint.h"

const api_choice api_delay_types[] = {
    {"none", FP_DELAY_NONE},
    {"delay-groups", FP_DELAY_GROUPS},
    {"uniform", FP_DELAY_UNIFORM},
    {"normal", FP_DELAY_NORMAL},
    {"half-normal", FP_DELAY_HALF_NORMAL},
    {"lognormal", FP_DELAY_LOGNORMAL},
    {"log-normal", FP_DELAY_LOGNORMAL},
    {"exponential", FP_DELAY_EXPONENTIAL},
    {"pareto", FP_DELAY_PARETO},
    {"trace", FP_DELAY_TRACE},
    {"list", FP_DELAY_LIST},
    {0},
};

static const api_field group_fields[] = {
    API_REAL("fraction", fp_delay_group, fraction, .required = true),
    API_MS("delay_ms", fp_delay_group, delay_ms, .required = true, .alias = "delay"),
};
API_SCHEMA(api_delay_group_schema, "DelayGroup", fp_delay_group, group_fields);

static const api_field request_fields[] = {
    API_COUNT("clients", fp_delay_spec, clients, .required = true),
    API_COUNT("seed", fp_delay_spec, seed),
    API_DELAY_FIELDS,
};
static API_SCHEMA(request_schema, "DelayScheduleRequest", fp_delay_spec, request_fields);

void api_write_delay_summary(api_buffer *out, const char *key, const fp_delay_summary *summary)
{
    api_open_object(out, key);
    api_write_real(out, "min_ms", summary->min_ms);
    api_write_real(out, "mean_ms", summary->mean_ms);
    api_write_real(out, "p50_ms", summary->p50_ms);
    api_write_real(out, "p95_ms", summary->p95_ms);
    api_write_real(out, "max_ms", summary->max_ms);
    api_close_object(out);
}

static void write_json(api_buffer *out, const fp_delay_plan *plan, const fp_delay_spec *spec)
{
    api_write_count(out, "clients", spec->clients);
    api_write_text(out, "type", api_choice_name(api_delay_types, spec->type));
    api_write_count(out, "seed", spec->seed);
    api_write_reals(out, "delays_ms", plan->delays_ms, (size_t)spec->clients);
    api_open_list(out, "groups");
    for (size_t i = 0; i < plan->group_count && api_buffer_goes_on(out); i++) {
        api_open_object(out, NULL);
        api_write_count(out, "clients", plan->groups[i].clients);
        api_write_real(out, "delay_ms", plan->groups[i].delay_ms);
        api_close_object(out);
    }
    api_close_list(out);
    api_write_delay_summary(out, "summary", &plan->summary);
}

static void write_csv(api_buffer *out, const fp_delay_plan *plan, int64_t clients)
{
    api_csv_columns(out, "client,delay_ms");
    api_csv_end_row(out);
    for (int64_t client = 0; client < clients && api_buffer_goes_on(out); client++) {
        api_csv_count(out, client);
        api_csv_real(out, plan->delays_ms[client]);
        api_csv_end_row(out);
    }
}

/* A delay with ten or more zeros after its point takes several times as long to print. */
static fp_status spend_on_printing(const fp_delay_plan *plan, int64_t clients, fp_context *context)
{
    enum {
        STEPS_PER_TINY_DELAY = 100
    };
    int64_t tiny_delays = 0;
    for (int64_t client = 0; client < clients; client++)
        tiny_delays += plan->delays_ms[client] > 0 && plan->delays_ms[client] < 1e-10;
    return fp_spend(context, tiny_delays * STEPS_PER_TINY_DELAY);
}

static fp_status answer(api_call *call, void *request)
{
    const fp_delay_spec *spec = request;
    fp_delay_plan plan;
    FP_TRY(fp_plan_delays(&plan, spec, call->context));
    FP_TRY(spend_on_printing(&plan, spec->clients, call->context));
    if (call->query.format == API_FORMAT_CSV)
        write_csv(call->out, &plan, spec->clients);
    else
        write_json(call->out, &plan, spec);
    return FP_OK;
}

const api_endpoint api_delay_schedule = {.answer = answer,
                                         .body = &request_schema,
                                         .query = &api_csv_query,
                                         .to_shorten = "lower \"clients\""};

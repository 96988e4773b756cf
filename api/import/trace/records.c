/* The fields of a trace's records. */
#include "import/trace.h"

#include <fedplan/decimal.h>
#include <fedplan/limits.h>

#include <math.h>

/* A recorder may well write a process id as a number. */
static fp_status decode_name(void *member, json_t *value, const api_field *field,
                             fp_context *context)
{
    if (json_is_number(value))
        return fp_format(member, context, "%s", fp_show_real(json_number_value(value)).text);
    return api_decode_text(member, value, field, context);
}

/*
 * The first format ignored the fields that it did not know, so a stored trace may use a newer
 * field's name for something of its own. These decoders still ignore what cannot be meant as ours.
 */
static fp_status decode_newer_amount(void *member, json_t *value, const api_field *field,
                                     fp_context *context)
{
    (void)field, (void)context;
    const double amount = json_number_value(value);
    *(double *)member = amount > 0 && amount <= FP_MAX_AMOUNT ? amount : 0;
    return FP_OK;
}

static int64_t count_up_to(const json_t *value, double most)
{
    const double count = json_number_value(value);
    return count > 0 && count <= most && count == floor(count) ? (int64_t)count : 0;
}

static fp_status decode_newer_jobs(void *member, json_t *value, const api_field *field,
                                   fp_context *context)
{
    (void)field, (void)context;
    *(int64_t *)member = count_up_to(value, FP_MAX_CLIENTS);
    return FP_OK;
}

static fp_status decode_newer_rounds(void *member, json_t *value, const api_field *field,
                                     fp_context *context)
{
    (void)field, (void)context;
    *(int64_t *)member = count_up_to(value, FP_MAX_INTEGER);
    return FP_OK;
}

/* For a field that only the Python commands read. */
static fp_status skip_value(void *member, json_t *value, const api_field *field,
                            fp_context *context)
{
    (void)member, (void)value, (void)field, (void)context;
    return FP_OK;
}

static const api_field job_fields[] = {
    API_COUNT("client", fp_trace_job, client, .required = true),
    API_COUNT("rows", fp_trace_job, rows),
    API_TYPED("host", fp_trace_job, host, const char *, decode_name),
    API_REAL("cores", fp_trace_job, cores),
    API_TYPED("worker", fp_trace_job, worker, const char *, decode_name),
    API_REAL("start_ms", fp_trace_job, start_ms, .required = true),
    API_REAL("end_ms", fp_trace_job, end_ms, .required = true),
    API_REAL("cpu_ms", fp_trace_job, cpu_ms),
    API_REAL("memory", fp_trace_job, memory),
    API_REAL("gpu_memory", fp_trace_job, gpu_memory),
    API_COUNT("gpus", fp_trace_job, gpus),
    API_TYPED("children_cpu_ms", fp_trace_job, children_cpu_ms, double, decode_newer_amount),
    API_TYPED("children_memory", fp_trace_job, children_memory, double, decode_newer_amount),
};
API_SCHEMA(api_trace_job_schema, "TraceJob", fp_trace_job, job_fields, .open = true);

static const api_choice kinds[] = {{"train", FP_PHASE_TRAIN}, {"evaluate", FP_PHASE_EVALUATE}, {0}};
static const api_field phase_fields[] = {
    API_COUNT("round", fp_trace_phase, round, .required = true),
    API_CHOICE("phase", fp_trace_phase, kind, kinds, .required = true),
    API_COUNT("clients", fp_trace_phase, clients),
    API_COUNT("sent", fp_trace_phase, sent),
    API_REAL("start_ms", fp_trace_phase, start_ms, .required = true),
    API_REAL("end_ms", fp_trace_phase, end_ms, .required = true),
    API_REAL("model_bytes", fp_trace_phase, model_bytes),
    API_REAL("server_memory", fp_trace_phase, server_memory),
    API_OBJECTS("jobs", fp_trace_phase, jobs, job_count, api_trace_job_schema),
    API_TYPED("failed", fp_trace_phase, failed, int64_t, decode_newer_jobs),
    API_TYPED("wanted", fp_trace_phase, wanted, int64_t, decode_newer_jobs),
    API_TYPED("rounds", fp_trace_phase, rounds, int64_t, decode_newer_rounds),
    API_TYPED("jobs_left_out", fp_trace_phase, jobs_left_out, int64_t, decode_newer_jobs),
    API_FIELD("run_config", fp_trace_phase, jobs, skip_value),
};
API_SCHEMA(api_trace_phase_schema, "TracePhase", fp_trace_phase, phase_fields, .open = true);

fp_status api_decode_trace_phase(void *member, json_t *value, const api_field *field,
                                 fp_context *context)
{
    (void)field;
    FP_TRY(api_decode_object(member, value, &api_trace_phase_schema, context));
    return fp_check_trace_phase(member, context);
}

#include <fedplan/trace.h>

#include "base/check.h"
#include "base/numbers.h"

#include <string.h>

/* A clock may count from 1970, or from any other time. */
#define MOST_CLOCK_MS 1e15

enum {
    MOST_NAME_BYTES = 256
};

static fp_status check_name(fp_context *context, const char *member, const char *name)
{
    if (!name || strnlen(name, MOST_NAME_BYTES + 1) <= MOST_NAME_BYTES)
        return FP_OK;
    return fp_fail(context, FP_OVER_LIMIT, fp_at("%s", member),
                   "is longer than the limit of %d bytes", MOST_NAME_BYTES);
}

static fp_status check_clock(fp_context *context, double start_ms, double end_ms)
{
    FP_TRY(fp_check_real(context, "start_ms", start_ms, -MOST_CLOCK_MS, MOST_CLOCK_MS));
    return fp_check_real(context, "end_ms", end_ms, -MOST_CLOCK_MS, MOST_CLOCK_MS);
}

/* A job that ends before it starts is let through: a host's clock can be set back. */
static fp_status check_job(const fp_trace_job *job, fp_context *context)
{
    FP_TRY(fp_check_count(context, "client", job->client, 0, FP_MAX_INTEGER));
    FP_TRY(fp_check_count(context, "rows", job->rows, 0, FP_MAX_INTEGER));
    FP_TRY(check_name(context, "host", job->host));
    FP_TRY(check_name(context, "worker", job->worker));
    FP_TRY(fp_check_real(context, "cores", job->cores, 0, FP_MAX_WORKERS));
    FP_TRY(fp_check_count(context, "gpus", job->gpus, 0, FP_MAX_WORKERS));
    FP_TRY(check_clock(context, job->start_ms, job->end_ms));
    FP_TRY(fp_check_real(context, "cpu_ms", job->cpu_ms, 0, FP_MAX_MS));
    FP_TRY(fp_check_real(context, "memory", job->memory, 0, FP_MAX_AMOUNT));
    FP_TRY(fp_check_real(context, "children_cpu_ms", job->children_cpu_ms, 0, FP_MAX_AMOUNT));
    FP_TRY(fp_check_real(context, "children_memory", job->children_memory, 0, FP_MAX_AMOUNT));
    return fp_check_real(context, "gpu_memory", job->gpu_memory, 0, FP_MAX_AMOUNT);
}

fp_status fp_check_trace_phase(const fp_trace_phase *phase, fp_context *context)
{
    FP_TRY(fp_check_count(context, "round", phase->round, 0, FP_MAX_INTEGER));
    FP_TRY(fp_check_choice(context, "phase", phase->kind, FP_PHASE_EVALUATE));
    FP_TRY(fp_check_count(context, "clients", phase->clients, 0, FP_MAX_CLIENTS));
    FP_TRY(fp_check_count(context, "sent", phase->sent, 0, FP_MAX_CLIENTS));
    FP_TRY(fp_check_count(context, "failed", phase->failed, 0, FP_MAX_CLIENTS));
    FP_TRY(fp_check_count(context, "wanted", phase->wanted, 0, FP_MAX_CLIENTS));
    FP_TRY(fp_check_count(context, "rounds", phase->rounds, 0, FP_MAX_INTEGER));
    FP_TRY(fp_check_count(context, "jobs_left_out", phase->jobs_left_out, 0, FP_MAX_TRACE_JOBS));
    FP_TRY(check_clock(context, phase->start_ms, phase->end_ms));
    FP_TRY(fp_check_real(context, "end_ms", phase->end_ms, phase->start_ms,
                         phase->start_ms + FP_MAX_MS));
    FP_TRY(fp_check_real(context, "model_bytes", phase->model_bytes, 0, FP_MAX_AMOUNT));
    FP_TRY(fp_check_real(context, "server_memory", phase->server_memory, 0, FP_MAX_AMOUNT));
    FP_TRY(fp_check_list(context, "jobs", phase->jobs, phase->job_count, 0, FP_MAX_TRACE_JOBS));
    for (size_t i = 0; i < phase->job_count; i++) {
        FP_TRY(fp_check_stop(context));
        FP_TRY_IN(context, fp_at("jobs/%zu", i), check_job(&phase->jobs[i], context));
    }
    return FP_OK;
}

fp_status fp_check_trace_size(size_t phases, size_t jobs, fp_context *context)
{
    if (FP_MAX(phases, jobs) <= FP_MAX_TRACE_JOBS)
        return FP_OK;
    return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                   "has %zu %s, and the limit is %d: send its first lines", FP_MAX(phases, jobs),
                   jobs >= phases ? "jobs" : "phases", FP_MAX_TRACE_JOBS);
}

fp_status fp_check_trace(const fp_trace *trace, fp_context *context)
{
    if (trace->phase_count == 0)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "has no whole record: give the trace of a run of about five rounds");
    FP_TRY(fp_check_list(context, "", trace->phases, trace->phase_count, 1, FP_MAX_TRACE_JOBS));
    size_t jobs = 0;
    for (size_t i = 0; i < trace->phase_count; i++) {
        FP_TRY_IN(context, fp_at("%zu", i), fp_check_trace_phase(&trace->phases[i], context));
        jobs += trace->phases[i].job_count;
    }
    return fp_check_trace_size(trace->phase_count, jobs, context);
}

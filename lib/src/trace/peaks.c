/* The most memory, clients and model that a run showed, and the jobs that it does not show. */
#include "last_run.h"

/* While it loads in the first round, a library may run a small tool that holds no data. */
#define MOST_CPU_MS_OF_A_TOOL 100

static void raise_to_jobs(fp_trace_peaks *peaks, const fp_trace_phase *phase)
{
    const double harmless_ms = phase->round <= 1 ? MOST_CPU_MS_OF_A_TOOL : 0;
    for (size_t i = 0; i < phase->job_count; i++) {
        const fp_trace_job *job = &phase->jobs[i];
        if (job->memory > 0)
            peaks->client_memory = fmax(peaks->client_memory, job->memory + job->children_memory);
        peaks->client_gpu_memory = fmax(peaks->client_gpu_memory, job->gpu_memory);
        peaks->jobs_with_unmeasured_children +=
            job->children_cpu_ms > harmless_ms && job->children_memory == 0;
    }
}

static void raise_to_phase(fp_trace_peaks *peaks, const fp_trace_phase *phase)
{
    const bool trains = phase->kind == FP_PHASE_TRAIN;
    int64_t *wanted = trains ? &peaks->cohort : &peaks->evaluate_cohort;
    int64_t *sent = trains ? &peaks->sent_cohort : &peaks->sent_evaluate_cohort;
    *wanted = FP_MAX(*wanted, fp_jobs_wanted(phase));
    *sent = FP_MAX(*sent, fp_jobs_sent(phase));
    peaks->clients = FP_MAX(peaks->clients, FP_MAX(phase->clients, *wanted));
    peaks->server_memory = fmax(peaks->server_memory, phase->server_memory);
    peaks->model_bytes = fmax(peaks->model_bytes, phase->model_bytes);
    if (phase->rounds > 0)
        peaks->rounds = phase->rounds;
    raise_to_jobs(peaks, phase);
}

static void count_jobs(fp_job_counts *jobs, const fp_trace_phase *phase)
{
    const int64_t sent = fp_jobs_sent(phase), failed = FP_MIN(phase->failed, sent);
    jobs->sent += sent;
    jobs->missing += FP_MAX(sent - fp_jobs_reported(phase), failed);
    jobs->failed += failed;
}

static double mean_training_memory(const fp_last_run *run)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < run->phase_count; i++) {
        const fp_trace_phase *phase = run->phases[i];
        for (size_t at = 0; phase->kind == FP_PHASE_TRAIN && at < phase->job_count; at++) {
            const fp_trace_job *job = &phase->jobs[at];
            sum += job->memory > 0 ? job->memory + job->children_memory : 0;
            count += job->memory > 0;
        }
    }
    return count > 0 ? sum / count : 0;
}

fp_trace_peaks fp_peaks_of(const fp_last_run *run)
{
    fp_trace_peaks peaks = {.broken_line = run->recorded.broken_line};
    /* A phase that was run again needed its memory the first time too. */
    for (size_t i = 0; i < run->recorded.phase_count; i++)
        raise_to_phase(&peaks, &run->recorded.phases[i]);
    for (size_t i = 0; i < run->phase_count; i++)
        count_jobs(&peaks.jobs, run->phases[i]);
    peaks.mean_client_memory = mean_training_memory(run);
    return peaks;
}

fp_status fp_find_trace_peaks(fp_trace_peaks *peaks, const fp_trace *trace, fp_context *context)
{
    fp_last_run run;
    FP_TRY(fp_find_last_run(&run, trace, context));
    *peaks = fp_peaks_of(&run);
    return FP_OK;
}

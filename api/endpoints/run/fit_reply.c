#include "fit_reply.h"

#include <math.h>

enum {
    MOST_LISTED_SAMPLES = 500 /* enough to draw the fit over its points */
};

void api_write_spread(api_buffer *out, const char *key, fp_spread spread)
{
    api_open_object(out, key);
    api_write_real(out, "p05", spread.p05);
    api_write_real(out, "p50", spread.p50);
    api_write_real(out, "p95", spread.p95);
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

void api_write_phase_plan(api_buffer *out, const fp_phase_plan *phase, const fp_cost_spec *typed,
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

void api_write_pilot(api_buffer *out, const fp_pilot *pilot)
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
    api_write_real(out, "drift", pilot->drift);
    api_write_flag(out, "drift_widens_range", pilot->drift_widens_range);
    api_write_count(out, "slow_jobs", pilot->train.slow_jobs + pilot->evaluate.slow_jobs);
    write_phase_fit(out, "train", &pilot->train);
    if (pilot->evaluate.cohort > 0)
        write_phase_fit(out, "evaluate", &pilot->evaluate);
    api_close_object(out);
}

/* The cost of a job: as typed, fitted to typed samples, or a pilot's. */
#include "base/check.h"
#include "pool/wording.h"
#include "prepared.h"
#include "samples.h"

#define MOST_WORK 1e6
/* A pilot's cost is trusted for a model up to so many times as large as its own. */
#define MOST_TRUSTED_MODEL_GROWTH 2

static fp_status check_cost(const fp_cost_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_real(context, "overhead_ms", spec->overhead_ms, 0, FP_MAX_MS));
    FP_TRY(fp_check_real(context, "per_row_ms", spec->per_row_ms, 0, FP_MAX_MS));
    FP_TRY(fp_check_real(context, "cpu_share", spec->cpu_share, 0, FP_MAX_WORKERS));
    FP_TRY(fp_check_real(context, "gpu_share", spec->gpu_share, 0, 1));
    if (spec->samples && (spec->overhead_ms > 0 || spec->per_row_ms > 0))
        return fp_fail(context, FP_INVALID, fp_at("samples"),
                       "cannot be given with overhead_ms or per_row_ms, which they would replace");
    return FP_OK;
}

/* Equal clients have no rows of their own, so a cost for each row would be a guess. */
static fp_status warn_of_missing_rows(const fp_cost_spec *cost, fp_context *context)
{
    bool needs_rows = cost->per_row_ms > 0;
    for (size_t i = 1; cost->samples && i < cost->sample_count; i++)
        needs_rows |= cost->samples[i].rows != cost->samples[0].rows;
    if (!needs_rows)
        return FP_OK;
    return fp_warn(context, FP_CODE(cost_extrapolated),
                   "The cost depends on rows, which \"clients\" does not give, so each client is "
                   "taken to have %s. Give \"rows\" or \"split\".",
                   cost->samples ? "the samples' mean" : "one row");
}

static fp_status settle_cost(fp_phase *phase, const fp_cost_spec *spec, const fp_phase_fit *fit,
                             fp_row_range clients, fp_context *context)
{
    fp_phase_plan *plan = &phase->plan;
    FP_TRY(check_cost(spec, context));
    const bool share_is_typed = spec->has_cpu_share || spec->cpu_share > 0;
    plan->cpu_share = fit && !share_is_typed ? fit->cpu_share : spec->cpu_share;
    plan->gpu_share = spec->gpu_share;
    phase->has_gpu_share = spec->has_gpu_share || spec->gpu_share > 0;
    phase->fit = fp_has_own_line(spec) ? NULL : fit;
    plan->fitted = spec->samples || phase->fit;
    plan->cost = phase->fit
                     ? fit->cost
                     : (fp_cost){.overhead_ms = spec->overhead_ms, .per_row_ms = spec->per_row_ms};
    if (spec->samples)
        FP_TRY_IN(context, fp_at("samples"), fp_fit_samples(&plan->cost, spec, clients, context));
    return clients.most < 0 ? warn_of_missing_rows(spec, context) : FP_OK;
}

static fp_status settle_evaluation(fp_run *run, fp_row_range clients)
{
    const fp_pilot *pilot = run->spec->pilot;
    fp_cost_spec typed = run->spec->evaluate ? run->spec->evaluate->cost : (fp_cost_spec){0};
    const fp_phase_fit *fit = pilot && pilot->evaluate.cohort > 0 ? &pilot->evaluate : NULL;
    if (!fit && !fp_has_own_line(&typed))
        return fp_fail(run->context, FP_INVALID, FP_HERE,
                       "is required, unless a pilot has evaluated");
    if (!typed.has_gpu_share && typed.gpu_share == 0)
        typed.gpu_share = run->train.plan.gpu_share;
    return settle_cost(&run->evaluate, &typed, fit, clients, run->context);
}

/* A pilot's jobs that shared a GPU took longer for it, which the replay would count again. */
static void undo_gpu_sharing(fp_phase *phase, const fp_pilot *pilot)
{
    const fp_phase_fit *fit = phase->fit;
    const int64_t on_one_gpu = FP_MIN(pilot->clients_per_gpu, fit->sent ? fit->sent : fit->cohort);
    const double slowdown = (double)on_one_gpu * phase->plan.gpu_share;
    if (slowdown <= 1)
        return;
    fp_cost *cost = &phase->plan.cost;
    cost->overhead_ms = fp_tidy_ms(cost->overhead_ms / slowdown);
    cost->per_row_ms = fp_round_to(cost->per_row_ms / slowdown, 1e12);
}

static fp_status adapt_pilots_line(fp_phase *phase, const fp_run *run, fp_row_range clients)
{
    if (!phase->fit)
        return FP_OK;
    undo_gpu_sharing(phase, run->spec->pilot);
    /* Training and evaluation were timed on the same clients, and one warning speaks for both. */
    if (fp_has_warned(run->context, FP_CODE(cost_extrapolated)))
        return FP_OK;
    const fp_row_range timed = {phase->fit->least_rows, phase->fit->most_rows};
    return fp_warn_of_untimed_sizes(timed, clients, run->context);
}

/* A `work` above 1 is the user's own word on how much longer a job is. */
static fp_status warn_of_larger_model(const fp_run *run)
{
    const double pilot_bytes = run->train.fit ? run->spec->pilot->model_bytes : 0;
    if (pilot_bytes == 0 || run->model_bytes <= MOST_TRUSTED_MODEL_GROWTH * pilot_bytes ||
        run->spec->work > 1)
        return FP_OK;
    return fp_warn_at(run->context, fp_at("model_bytes"), FP_CODE(cost_extrapolated),
                      "The model is %s times as large as the pilot's. Its messages take longer "
                      "for that, but a job is taken to compute no longer. Record a pilot with this "
                      "model, or give \"work\" or \"cost\".",
                      fp_show_roughly(run->model_bytes / pilot_bytes).text);
}

static fp_status apply_work(fp_cost *cost, double work, fp_context *context)
{
    if (work == 0 || work == 1)
        return FP_OK;
    FP_TRY(fp_check_positive(context, "work", work, MOST_WORK));
    if (cost->per_row_ms == 0)
        return fp_warn_at(context, fp_at("work"), FP_CODE(ignored_field),
                          "\"work\" has no effect, since it multiplies the cost for each row, and "
                          "that is 0 here. Give the cost of the longer job instead.");
    cost->per_row_ms = fp_round_to(cost->per_row_ms * work, 1e12);
    return FP_OK;
}

fp_status fp_settle_costs(fp_run *run, fp_row_summary rows)
{
    const fp_run_spec *spec = run->spec;
    fp_context *context = run->context;
    const fp_row_range clients = run->workload->sources.total_rows == FP_SOURCE_NONE
                                     ? FP_ROWS_NOT_KNOWN
                                     : (fp_row_range){rows.min_rows, rows.max_rows};
    FP_TRY_IN(context, fp_at("cost"),
              settle_cost(&run->train, &spec->cost, spec->pilot ? &spec->pilot->train : NULL,
                          clients, context));
    if (run->evaluate.plan.cohort > 0)
        FP_TRY_IN(context, fp_at("evaluate/cost"), settle_evaluation(run, clients));
    FP_TRY_IN(context, fp_at("pilot"), adapt_pilots_line(&run->train, run, clients));
    FP_TRY_IN(context, fp_at("pilot"), adapt_pilots_line(&run->evaluate, run, clients));
    FP_TRY(warn_of_larger_model(run));
    return apply_work(&run->train.plan.cost, spec->work, context);
}

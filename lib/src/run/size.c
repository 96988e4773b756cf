/* How many jobs a run has, and the trials that fit the limit on them. */
#include "base/check.h"
#include "prepared.h"

enum {
    DEFAULT_TRIALS = 200,
    DEFAULT_JOBS = 2000000,
};

static fp_status size_rounds(fp_run *run, const fp_training *training, fp_context *context)
{
    FP_TRY(fp_check_count(context, "rounds", training->rounds, 1, FP_MAX_JOBS));
    FP_TRY(fp_check_real(context, "server_ms", training->server_ms, 0, FP_MAX_MS));
    FP_TRY(fp_check_choice(context, "order", training->order, FP_ORDER_LARGEST_FIRST));
    if (training->has_deadline)
        FP_TRY(fp_check_real(context, "deadline_ms", training->deadline_ms, 0, FP_MAX_MS));
    run->wanted = (size_t)run->workload->clients_per_round;
    run->jobs_per_trial = (double)training->rounds * (double)run->train.plan.cohort;
    run->largest_first = training->order == FP_ORDER_LARGEST_FIRST && !run->spec->flower;
    if (training->order == FP_ORDER_ID || run->largest_first)
        return FP_OK;
    return fp_warn_at(
        context, fp_at("order"), FP_CODE(ignored_field),
        "\"order\" has no effect on Flower, which starts clients by their partition id.");
}

static fp_status size_updates(fp_run *run, const fp_training *training, fp_context *context)
{
    if (training->dropout == 1)
        return fp_fail(context, FP_INFEASIBLE, fp_at("dropout"),
                       "is 1, so no update would ever arrive: lower it");
    run->jobs_per_trial =
        (double)training->updates / (1 - training->dropout) + (double)(run->train.plan.cohort - 1);
    return FP_OK;
}

static fp_status size_training(fp_run *run, const fp_training *training, fp_context *context)
{
    FP_TRY(fp_check_real(context, "dropout", training->dropout, 0, 1));
    if (training->has_startup)
        FP_TRY(fp_check_real(context, "startup_ms", training->startup_ms, 0, FP_MAX_MS));
    return fp_run_is_sync(run) ? size_rounds(run, training, context)
                               : size_updates(run, training, context);
}

static fp_status size_evaluation(fp_run *run, const fp_evaluation *typed, fp_context *context)
{
    const fp_pilot *pilot = run->spec->pilot;
    run->evaluate_every = pilot && pilot->evaluate.cohort > 0 ? pilot->evaluate_every : 1;
    if (!fp_run_is_sync(run))
        return FP_OK;
    if (typed && typed->has_every)
        run->evaluate_every = typed->every;
    FP_TRY(fp_check_count(context, "every", run->evaluate_every, 1, FP_MAX_INTEGER));
    const int64_t evaluations = run->spec->training.rounds / run->evaluate_every;
    run->jobs_per_trial += (double)evaluations * (double)run->evaluate.plan.cohort;
    return FP_OK;
}

static fp_status count_trials(fp_run *run, const fp_run_spec *spec, fp_context *context)
{
    if (run->jobs_per_trial > FP_MAX_JOBS)
        return fp_fail(context, FP_OVER_LIMIT,
                       fp_at(fp_run_is_sync(run) ? "training/rounds" : "training/dropout"),
                       "makes %.0f jobs in one trial, and the limit is %d: forecast a part of the "
                       "run, and multiply",
                       run->jobs_per_trial, FP_MAX_JOBS);
    const bool redraws = spec->split && spec->redraw_split;
    const double work = fmax(run->jobs_per_trial, redraws ? (double)run->clients : 0);
    run->trials = spec->has_trials ? spec->trials
                                   : (int64_t)fmin(fmax(DEFAULT_JOBS / work, 1), DEFAULT_TRIALS);
    FP_TRY(fp_check_count(context, "trials", run->trials, 1, FP_MAX_TRIALS));
    if (run->jobs_per_trial * (double)run->trials > FP_MAX_JOBS)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("trials"),
                       "makes %.0f jobs in all, and the limit is %d: lower it to %.0f",
                       run->jobs_per_trial * (double)run->trials, FP_MAX_JOBS,
                       floor(FP_MAX_JOBS / run->jobs_per_trial));
    run->splits = redraws ? (size_t)run->trials : 1;
    if (run->splits * run->clients > FP_MAX_CELLS)
        return fp_fail(
            context, FP_OVER_LIMIT, fp_at("trials"),
            "would redraw the sizes of %zu clients in all, and the limit is %d: lower it to %zu",
            run->splits * run->clients, FP_MAX_CELLS, FP_MAX_CELLS / run->clients);
    return FP_OK;
}

fp_status fp_size_run(fp_run *run, const fp_run_spec *spec, const fp_workload *workload,
                      fp_context *context)
{
    *run = (fp_run){.spec = spec,
                    .workload = workload,
                    .clients = (size_t)workload->clients,
                    .train.plan.cohort = workload->started_per_round,
                    .evaluate.plan.cohort = workload->evaluate_per_round,
                    .model_bytes = workload->model_bytes,
                    .context = context};
    FP_TRY(fp_check_seed(context, spec->seed));
    FP_TRY_IN(context, fp_at("training"), size_training(run, &spec->training, context));
    FP_TRY_IN(context, fp_at("evaluate"), size_evaluation(run, spec->evaluate, context));
    return count_trials(run, spec, context);
}

/* How large a run is: its population, its cohorts, and the trials that fit the limit on jobs. */
#include "base/check.h"
#include "prepared.h"

#include <fedplan/decimal.h>

enum {
    DEFAULT_TRIALS = 200,
    DEFAULT_JOBS = 2000000,
    FLOWER_LEAST_COHORT = 2,
};

static fp_status count_clients(fp_run *run, const fp_run_spec *spec, fp_context *context)
{
    const int given = (spec->rows != NULL) + (spec->split != NULL) + (spec->clients != 0);
    if (given > 1)
        return fp_fail(
            context, FP_INVALID, fp_at(spec->clients ? "clients" : "split"),
            "describes the data a second time: give one of \"rows\", \"split\" and \"clients\"");
    if (spec->rows) {
        run->clients = spec->row_count;
        return fp_check_list(context, "rows", spec->rows, spec->row_count, 1, FP_MAX_CLIENTS);
    }
    if (given == 0 && !spec->pilot)
        return fp_fail(context, FP_INVALID, fp_at("rows"),
                       "is required: give \"rows\", a count for each client, or else \"split\", "
                       "\"clients\" or \"pilot\"");
    int64_t clients = spec->split ? spec->split->clients : spec->clients;
    if (given == 0)
        clients = spec->pilot->clients;
    run->clients = (size_t)clients;
    return fp_check_count(context, spec->split ? "split/clients" : "clients", clients, 1,
                          FP_MAX_CLIENTS);
}

static fp_status check_cohort(fp_context *context, const char *member, int64_t size, size_t clients)
{
    if (size > (int64_t)clients)
        return fp_fail(context, FP_INVALID, fp_at("%s", member),
                       "is %" PRId64 ", but the number of clients is %zu: lower it", size, clients);
    return fp_check_count(context, member, size, 1, FP_MAX_CLIENTS);
}

/* Exact for the decimal as typed: 1.1 times 100 is 110, where doubles give a little more. */
static int64_t over_select(int64_t wanted, double factor)
{
    const fp_decimal typed = fp_decimal_of(factor);
    const fp_wide product =
        (fp_wide)typed.digits * wanted * fp_power_of_ten(FP_MAX(typed.exponent, 0));
    const fp_wide unit = fp_power_of_ten(FP_MAX(-typed.exponent, 0));
    return (int64_t)((product + unit - 1) / unit);
}

/* Flower multiplies in floating point and cuts, so 0.29 of 100 is 28. */
static fp_status take_fraction(int64_t *cohort, double fraction, bool has_count, const fp_run *run)
{
    if (has_count)
        return fp_fail(run->context, FP_INVALID, fp_at("fraction"),
                       "cannot be given with \"clients_per_round\": give one of them");
    FP_TRY(fp_check_positive(run->context, "fraction", fraction, 1));
    const int64_t share = (int64_t)((double)run->clients * fraction);
    *cohort = FP_MIN(FP_MAX(share, FLOWER_LEAST_COHORT), (int64_t)run->clients);
    return FP_OK;
}

/* A pilot that took everyone stands for everyone, whatever the population. */
static int64_t default_cohort(const fp_run *run, int64_t pilot_cohort)
{
    if (pilot_cohort == 0 || pilot_cohort == run->spec->pilot->clients)
        return (int64_t)run->clients;
    return FP_MIN(pilot_cohort, (int64_t)run->clients);
}

static fp_status size_rounds(fp_run *run, const fp_training *training, fp_context *context)
{
    const fp_pilot *pilot = run->spec->pilot;
    int64_t wanted = training->has_clients_per_round
                         ? training->clients_per_round
                         : default_cohort(run, pilot ? pilot->train.cohort : 0);
    FP_TRY(fp_check_count(context, "rounds", training->rounds, 1, FP_MAX_JOBS));
    if (training->has_fraction)
        FP_TRY(take_fraction(&wanted, training->fraction, training->has_clients_per_round, run));
    FP_TRY(check_cohort(context, "clients_per_round", wanted, run->clients));
    FP_TRY(fp_check_real(context, "over_selection", training->over_selection, 1, FP_MAX_CLIENTS));
    FP_TRY(fp_check_real(context, "server_ms", training->server_ms, 0, FP_MAX_MS));
    FP_TRY(fp_check_choice(context, "order", training->order, FP_ORDER_LARGEST_FIRST));
    if (training->has_deadline)
        FP_TRY(fp_check_real(context, "deadline_ms", training->deadline_ms, 0, FP_MAX_MS));
    const int64_t started = over_select(wanted, training->over_selection);
    run->wanted = (size_t)wanted;
    run->train.plan.cohort = FP_MIN(started, (int64_t)run->clients);
    run->jobs_per_trial = (double)training->rounds * (double)run->train.plan.cohort;
    run->largest_first = training->order == FP_ORDER_LARGEST_FIRST && !run->spec->flower;
    if (training->order == FP_ORDER_LARGEST_FIRST && run->spec->flower)
        FP_TRY(fp_warn(
            context, FP_CODE(ignored_field),
            "\"order\" has no effect on Flower, which starts clients by their partition id."));
    if (started == run->train.plan.cohort)
        return FP_OK;
    return fp_warn(context, FP_CODE(cohort_capped),
                   "Over-selection asks for %" PRId64
                   " clients a round, so each round starts all %zu.",
                   started, run->clients);
}

static fp_status size_updates(fp_run *run, const fp_training *training, fp_context *context)
{
    const int64_t concurrency =
        training->has_concurrency ? training->concurrency : (int64_t)run->clients;
    FP_TRY(fp_check_count(context, "updates", training->updates, 1, FP_MAX_UPDATES));
    FP_TRY(check_cohort(context, "concurrency", concurrency, run->clients));
    FP_TRY(fp_check_count(context, "buffer", training->buffer, 1, FP_MAX_INTEGER));
    if (training->dropout == 1)
        return fp_fail(context, FP_INFEASIBLE, fp_at("dropout"),
                       "is 1, so no update would ever arrive: lower it");
    run->train.plan.cohort = concurrency;
    run->jobs_per_trial =
        (double)training->updates / (1 - training->dropout) + (double)(concurrency - 1);
    return FP_OK;
}

static fp_status size_training(fp_run *run, const fp_training *training, fp_context *context)
{
    FP_TRY(fp_check_choice(context, "mode", training->mode, FP_TRAINING_ASYNC));
    FP_TRY(fp_check_real(context, "dropout", training->dropout, 0, 1));
    if (training->has_startup)
        FP_TRY(fp_check_real(context, "startup_ms", training->startup_ms, 0, FP_MAX_MS));
    return fp_run_is_sync(run) ? size_rounds(run, training, context)
                               : size_updates(run, training, context);
}

static fp_status size_evaluation(fp_run *run, const fp_evaluation *typed, fp_context *context)
{
    const fp_pilot *pilot = run->spec->pilot;
    const int64_t pilot_cohort = pilot ? pilot->evaluate.cohort : 0;
    run->evaluate_every = pilot_cohort > 0 ? pilot->evaluate_every : 1;
    if (!fp_run_is_sync(run))
        return typed ? fp_warn(context, FP_CODE(ignored_field),
                               "\"evaluate\" has no effect when mode is \"async\".")
                     : FP_OK;
    int64_t cohort = typed || pilot_cohort > 0 ? default_cohort(run, pilot_cohort) : 0;
    if (typed && typed->has_clients_per_round)
        cohort = typed->clients_per_round;
    if (typed && typed->has_fraction && typed->fraction == 0 && !typed->has_clients_per_round)
        cohort = 0;
    else if (typed && typed->has_fraction)
        FP_TRY(take_fraction(&cohort, typed->fraction, typed->has_clients_per_round, run));
    FP_TRY(fp_check_count(context, "clients_per_round", cohort, 0, FP_MAX_CLIENTS));
    if (cohort > 0)
        FP_TRY(check_cohort(context, "clients_per_round", cohort, run->clients));
    if (typed && typed->has_every)
        run->evaluate_every = typed->every;
    FP_TRY(fp_check_count(context, "every", run->evaluate_every, 1, FP_MAX_INTEGER));
    const int64_t evaluations = run->spec->training.rounds / run->evaluate_every;
    run->evaluate.plan.cohort = cohort;
    run->jobs_per_trial += (double)evaluations * (double)cohort;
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

fp_status fp_size_run(fp_run *run, const fp_run_spec *spec, fp_context *context)
{
    *run = (fp_run){.spec = spec, .model_bytes = spec->model_bytes, .context = context};
    FP_TRY(fp_check_seed(context, spec->seed));
    FP_TRY(fp_check_real(context, "model_bytes", spec->model_bytes, 0, FP_MAX_AMOUNT));
    if (run->model_bytes == 0 && spec->flower)
        run->model_bytes = spec->flower->model_bytes;
    if (run->model_bytes == 0 && spec->pilot)
        run->model_bytes = spec->pilot->model_bytes;
    FP_TRY(count_clients(run, spec, context));
    FP_TRY_IN(context, fp_at("training"), size_training(run, &spec->training, context));
    FP_TRY_IN(context, fp_at("evaluate"), size_evaluation(run, spec->evaluate, context));
    return count_trials(run, spec, context);
}

/* The driver holds two models for a client that trains, and one for a client that evaluates. */
int64_t fp_driver_cohort(const fp_run *run)
{
    return FP_MAX(run->train.plan.cohort, fp_divide_up(run->evaluate.plan.cohort, 2));
}

fp_flower_spec fp_flower_spec_for(const fp_run *run)
{
    fp_flower_spec flower = *run->spec->flower;
    flower.clients = (int64_t)run->clients;
    if (flower.model_bytes == 0)
        flower.model_bytes = run->model_bytes;
    if (flower.clients_per_round == 0)
        flower.clients_per_round = fp_driver_cohort(run);
    return flower;
}

fp_status fp_complete_flower_spec(fp_flower_spec *flower, const fp_run_spec *spec,
                                  fp_context *context)
{
    if (!spec->flower)
        return fp_fail(context, FP_INVALID, fp_at("flower"), "is required");
    /* The forecast itself will give the warnings. */
    fp_warning *const warnings = context->warnings;
    context->warnings = NULL;
    fp_run run;
    const fp_status status = fp_size_run(&run, spec, context);
    context->warnings = warnings;
    if (status == FP_OK)
        *flower = fp_flower_spec_for(&run);
    return status;
}

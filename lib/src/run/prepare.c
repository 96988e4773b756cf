/* Checks a run's spec, and asks the other planners for each client's rows and delay. */
#include "base/check.h"
#include "prepared.h"

#include <fedplan/decimal.h>

enum {
    DEFAULT_TRIALS = 200,
    DEFAULT_JOBS = 2000000,
};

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

static fp_status size_rounds(fp_run *run, const fp_training *training, fp_context *context)
{
    const int64_t wanted =
        training->has_clients_per_round ? training->clients_per_round : (int64_t)run->clients;
    FP_TRY(fp_check_count(context, "rounds", training->rounds, 1, FP_MAX_JOBS));
    FP_TRY(check_cohort(context, "clients_per_round", wanted, run->clients));
    FP_TRY(fp_check_real(context, "over_selection", training->over_selection, 1, FP_MAX_CLIENTS));
    FP_TRY(fp_check_real(context, "server_ms", training->server_ms, 0, FP_MAX_MS));
    FP_TRY(fp_check_choice(context, "order", training->order, FP_ORDER_LARGEST_FIRST));
    if (training->has_deadline)
        FP_TRY(fp_check_real(context, "deadline_ms", training->deadline_ms, 0, FP_MAX_MS));
    const size_t started = (size_t)over_select(wanted, training->over_selection);
    run->wanted = (size_t)wanted;
    run->in_flight = FP_MIN(started, run->clients);
    run->jobs_per_trial = (double)training->rounds * (double)run->in_flight;
    if (started <= run->clients)
        return FP_OK;
    return fp_warn(context, FP_CODE(cohort_capped),
                   "Over-selection asks for %zu clients a round, so each round starts all %zu.",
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
    run->in_flight = (size_t)concurrency;
    run->jobs_per_trial =
        (double)training->updates / (1 - training->dropout) + (double)(concurrency - 1);
    return FP_OK;
}

static fp_status size_trial(fp_run *run, const fp_training *training, fp_context *context)
{
    FP_TRY(fp_check_choice(context, "mode", training->mode, FP_TRAINING_ASYNC));
    FP_TRY(fp_check_real(context, "dropout", training->dropout, 0, 1));
    const bool sync = training->mode == FP_TRAINING_SYNC;
    FP_TRY(sync ? size_rounds(run, training, context) : size_updates(run, training, context));
    if (run->jobs_per_trial <= FP_MAX_JOBS)
        return FP_OK;
    return fp_fail(context, FP_OVER_LIMIT, fp_at(sync ? "rounds" : "dropout"),
                   "makes %.0f jobs in one trial, and the limit is %d: forecast a part of the run, "
                   "and multiply",
                   run->jobs_per_trial, FP_MAX_JOBS);
}

static fp_status count_trials(fp_run *run, const fp_run_spec *spec, fp_context *context)
{
    const int64_t usual =
        (int64_t)fmin(fmax(DEFAULT_JOBS / run->jobs_per_trial, 1), DEFAULT_TRIALS);
    run->trials = spec->has_trials ? spec->trials : usual;
    FP_TRY(fp_check_count(context, "trials", run->trials, 1, FP_MAX_TRIALS));
    if (run->jobs_per_trial * (double)run->trials > FP_MAX_JOBS)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("trials"),
                       "makes %.0f jobs in all, and the limit is %d: lower it to %.0f",
                       run->jobs_per_trial * (double)run->trials, FP_MAX_JOBS,
                       floor(FP_MAX_JOBS / run->jobs_per_trial));
    if (spec->events && run->jobs_per_trial > FP_MAX_EVENTS)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("events"),
                       "would list %.0f jobs, and the limit is %d: ask for those of a shorter run",
                       run->jobs_per_trial, FP_MAX_EVENTS);
    return FP_OK;
}

static fp_status find_rows(fp_balance_plan *balanced, const fp_run_spec *spec, fp_context *context)
{
    if (!spec->rows == !spec->split)
        return fp_fail(context, FP_INVALID, fp_at(spec->split ? "split" : "rows"),
                       "%s: give one of \"rows\", a count for each client, and \"split\"",
                       spec->split ? "describes the data a second time" : "is required");
    fp_balance_spec balance = {
        .rows = spec->rows, .row_count = spec->row_count, .scheme = spec->balance};
    if (spec->split) {
        fp_split_spec sizes_only = *spec->split;
        sizes_only.label_counts = sizes_only.indices = false;
        fp_split_plan split;
        FP_TRY_IN(context, fp_at("split"), fp_plan_split(&split, &sizes_only, context));
        balance.rows = split.rows;
        balance.row_count = split.clients;
    }
    FP_TRY(fp_check_list(context, "rows", balance.rows, balance.row_count, 1, FP_MAX_CLIENTS));
    const fp_status status = fp_plan_balance(balanced, &balance, context);
    if (status == FP_INFEASIBLE && spec->split)
        return fp_fail(
            context, status, fp_at("balance/scheme"),
            "cannot balance a split that leaves a client empty: set its min_rows to 1 or more");
    if (status != FP_OK && fp_unnest_error(context, "scheme"))
        fp_nest_error(context, fp_at("balance/scheme"));
    return status;
}

static fp_status cost_jobs(fp_run *run, fp_run_plan *plan, const fp_balance_plan *data)
{
    const fp_run_spec *spec = run->spec;
    fp_context *context = run->context;
    FP_TRY_IN(context, fp_at("cost"),
              fp_settle_cost(&plan->cost, &spec->cost, data->after.min_rows, context));
    fp_delay_spec delay_spec = spec->delays;
    delay_spec.clients = (int64_t)run->clients;
    fp_delay_plan delays;
    FP_TRY_IN(context, fp_at("delays"), fp_plan_delays(&delays, &delay_spec, context));
    plan->delays = delays.summary;
    run->delays_ms = delays.delays_ms;

    FP_TRY(FP_ALLOC(context, run->jobs, run->clients));
    for (size_t i = 0; i < run->clients; i++) {
        /* Rounded, so that 3 rows at 0.1 ms meet a deadline of 0.3 ms. */
        const double cost_ms = fp_round_to(
            plan->cost.overhead_ms + plan->cost.per_row_ms * (double)data->rows_after[i], 1e9);
        run->jobs[i] = fp_with_delay((fp_job){cost_ms, cost_ms},
                                     spec->redraw ? 0 : delays.delays_ms[i], spec->sleep);
    }
    return FP_OK;
}

fp_status fp_prepare_run(fp_run *run, fp_run_plan *plan, const fp_run_spec *spec,
                         fp_context *context)
{
    FP_TRY(fp_check_count(context, "workers", spec->workers, 1, FP_MAX_WORKERS));
    FP_TRY(fp_check_seed(context, spec->seed));
    fp_balance_plan data;
    FP_TRY(find_rows(&data, spec, context));
    *run = (fp_run){.spec = spec, .clients = data.workers, .context = context};
    FP_TRY_IN(context, fp_at("training"), size_trial(run, &spec->training, context));
    FP_TRY(count_trials(run, spec, context));
    return cost_jobs(run, plan, &data);
}

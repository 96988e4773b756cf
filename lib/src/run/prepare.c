/* Asks the other planners for each client's rows and delay, and prices its jobs. */
#include "base/check.h"
#include "line.h"
#include "prepared.h"
#include "workload/build.h"

static fp_status draw_split(const int64_t **rows, const fp_run *run, size_t number)
{
    fp_split_spec sizes_only = *run->spec->split;
    sizes_only.label_counts = sizes_only.indices = false;
    if (number > 0)
        sizes_only.seed = (sizes_only.seed + (int64_t)number) % (FP_MAX_INTEGER + 1);
    fp_split_plan split;
    FP_TRY_IN(run->context, fp_at("split"), fp_plan_split(&split, &sizes_only, run->context));
    *rows = split.rows;
    return FP_OK;
}

/* After balancing. `number` counts the redrawn splits. */
static fp_status find_rows(fp_balance_plan *balanced, const fp_run *run, size_t number)
{
    const fp_run_spec *spec = run->spec;
    fp_context *context = run->context;
    fp_balance_spec balance = {
        .rows = spec->rows, .row_count = run->clients, .scheme = spec->balance};
    if (spec->split)
        FP_TRY(draw_split(&balance.rows, run, number));
    else if (!spec->rows)
        FP_TRY(fp_make_client_rows(&balance.rows, run->workload, spec, context));
    const fp_status status = fp_plan_balance(balanced, &balance, context);
    if (status == FP_INFEASIBLE && spec->split)
        return fp_fail(
            context, status, fp_at("balance/scheme"),
            "cannot balance a split that leaves a client empty: set its min_rows to 1 or more");
    if (status != FP_OK && fp_unnest_error(context, "scheme"))
        fp_nest_error(context, fp_at("balance/scheme"));
    return status;
}

static void count_rows(fp_workload *workload, const fp_balance_plan *data)
{
    if (workload->sources.total_rows == FP_SOURCE_NONE)
        return;
    workload->total_rows = 0;
    for (size_t i = 0; i < data->workers; i++)
        workload->total_rows += (double)data->rows_after[i];
    if (data->rows_added != data->rows_dropped)
        workload->sources.total_rows = FP_SOURCE_SCALED;
}

static fp_status draw_delays(fp_run *run)
{
    fp_delay_spec spec = run->spec->delays;
    spec.clients = (int64_t)run->clients;
    fp_delay_plan delays;
    FP_TRY_IN(run->context, fp_at("delays"), fp_plan_delays(&delays, &spec, run->context));
    run->delays = delays.summary;
    run->delays_ms = delays.delays_ms;
    run->train.mean_sleep_ms = run->spec->sleep ? delays.summary.mean_ms : 0;
    run->redraws_delays = run->spec->redraw && spec.type != FP_DELAY_LIST;
    if (run->redraws_delays == run->spec->redraw)
        return FP_OK;
    return fp_warn_at(
        run->context, fp_at("delays/redraw"), FP_CODE(ignored_field),
        "\"redraw\" has no effect when type is \"list\". The type \"trace\" draws from "
        "the samples.");
}

/* A run with more clients than its pilot repeats the pilot's paces. */
static double pace_of(const fp_phase *phase, size_t client)
{
    const fp_phase_fit *fit = phase->fit;
    return fit && fit->client_paces ? fit->client_paces[client % fit->client_pace_count] : 1;
}

/* The cost has the slow clients in it already, so their paces only share the work out. */
static double mean_pace(const fp_phase *phase, const int64_t *rows, size_t clients)
{
    if (!phase->fit || !phase->fit->client_paces)
        return 1;
    double even_ms = 0, paced_ms = 0;
    for (size_t i = 0; i < clients; i++) {
        even_ms += fp_cost_ms(&phase->plan.cost, rows[i]);
        paced_ms += fp_cost_ms(&phase->plan.cost, rows[i]) * pace_of(phase, i);
    }
    return paced_ms > 0 ? paced_ms / even_ms : 1;
}

static void price_jobs(fp_phase *phase, const fp_run *run, size_t split, const int64_t *rows,
                       const double *delays_ms)
{
    const fp_cost cost = phase->plan.cost;
    const double usual_pace = mean_pace(phase, rows, run->clients);
    fp_job *jobs = phase->jobs + split * run->clients;
    double sum_ms = 0, least_ms = split == 0 ? INFINITY : phase->least_compute_ms;
    double most_ms = phase->most_compute_ms;
    for (size_t i = 0; i < run->clients; i++) {
        /* Rounded, so that 3 rows at 0.1 ms meet a deadline of 0.3 ms. */
        const double compute_ms =
            fp_round_to(fp_cost_ms(&cost, rows[i]) * pace_of(phase, i) / usual_pace, 1e9);
        jobs[i] = (fp_job){compute_ms, delays_ms ? delays_ms[i] : 0};
        sum_ms += compute_ms;
        least_ms = FP_MIN(least_ms, compute_ms);
        most_ms = FP_MAX(most_ms, compute_ms);
    }
    phase->least_compute_ms = least_ms;
    phase->most_compute_ms = most_ms;
    phase->mean_compute_ms += sum_ms / (double)(run->clients * run->splits);
}

static void price_split(fp_run *run, size_t split, const int64_t *rows)
{
    price_jobs(&run->train, run, split, rows, run->delays_ms);
    if (run->evaluate.jobs)
        price_jobs(&run->evaluate, run, split, rows, NULL);
}

static fp_status price_redrawn_splits(fp_run *run)
{
    fp_context *context = run->context;
    const size_t mark = fp_mark_remarks(context);
    const fp_arena before = context->arena;
    fp_status status = FP_OK;
    for (size_t split = 1; split < run->splits && status == FP_OK; split++) {
        fp_balance_plan data;
        status = fp_spend(context, (int64_t)(run->clients + run->spec->split->label_count) * 8);
        if (status == FP_OK)
            status = find_rows(&data, run, split);
        if (status == FP_OK)
            price_split(run, split, data.rows_after);
        fp_drop_remarks(context, mark); /* the first split's speak for all */
        fp_arena_rewind(&context->arena, &before);
    }
    return status;
}

fp_status fp_prepare_run(fp_run *run, const fp_run_spec *spec, fp_workload *workload,
                         fp_context *context)
{
    fp_balance_plan data;
    FP_TRY(fp_size_run(run, spec, workload, context));
    FP_TRY(fp_settle_overheads(run));
    FP_TRY(find_rows(&data, run, 0));
    count_rows(workload, &data);
    FP_TRY(fp_settle_costs(run, data.after));
    FP_TRY(draw_delays(run));
    FP_TRY(FP_ALLOC(context, run->train.jobs, run->splits * run->clients));
    if (run->evaluate.plan.cohort > 0)
        FP_TRY(FP_ALLOC(context, run->evaluate.jobs, run->splits * run->clients));
    price_split(run, 0, data.rows_after);
    FP_TRY(fp_check_stop(context));
    return price_redrawn_splits(run);
}

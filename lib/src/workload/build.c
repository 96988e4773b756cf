/* The order of the stages, the population and the model. build.h says how it works. */
#include "base/check.h"
#include "pool/pool_check.h"
#include "stages.h"

/* A pilot that could not be fitted has only its peaks. */
static fp_pilot_size size_of(const fp_pilot *pilot)
{
    if (!pilot)
        return (fp_pilot_size){0};
    const fp_trace_peaks *peaks = &pilot->peaks;
    if (!pilot->rows)
        return (fp_pilot_size){.clients = peaks->clients,
                               .cohort = peaks->cohort,
                               .evaluate_cohort = peaks->evaluate_cohort};
    return (fp_pilot_size){pilot->clients, pilot->train.cohort, pilot->evaluate.cohort,
                           peaks->cohort, fp_total_rows_of(pilot)};
}

static fp_workload_builder start_builder(const fp_workload_spec *spec, fp_context *context)
{
    const fp_run_spec *run = spec->run;
    const fp_flower_spec *flower = spec->flower;
    fp_workload_builder builder = {.spec = *spec,
                                   .pilot = run ? run->pilot : flower->pilot,
                                   .scale = run ? run->scale : flower->scale,
                                   .pool = flower ? &flower->pool : run->pool,
                                   .given = flower ? flower->given : run->given,
                                   .context = context};
    builder.piloted = size_of(builder.pilot);
    builder.measured = flower && flower->pilot ? flower->pilot : builder.pilot;
    builder.peaks = builder.measured ? &builder.measured->peaks : NULL;
    return builder;
}

static fp_status check_members(const fp_workload_builder *builder)
{
    fp_context *context = builder->context;
    const fp_flower_spec *flower = builder->spec.flower;
    FP_TRY(fp_check_choice(context, fp_in_run(builder, "scale/rows").text, builder->scale.rows,
                           FP_ROWS_EACH));
    FP_TRY(fp_check_choice(context, fp_in_run(builder, "scale/cohort").text, builder->scale.cohort,
                           FP_COHORT_COUNT));
    if (builder->spec.run)
        FP_TRY(fp_check_real(context, fp_in_run(builder, "model_bytes").text,
                             builder->spec.run->model_bytes, 0, FP_MAX_AMOUNT));
    if (!flower)
        return FP_OK;
    FP_TRY(fp_check_count(context, fp_in_pool(builder, "clients_per_round").text,
                          flower->clients_per_round, 0, FP_MAX_CLIENTS));
    FP_TRY(fp_check_amount(context, fp_in_pool(builder, "model_bytes").text, flower->model_bytes));
    return fp_check_amount(context, fp_in_pool(builder, "driver_base_memory").text,
                           flower->driver_base_memory);
}

static fp_status check_data(const fp_workload_builder *builder, const fp_run_spec *run)
{
    fp_context *context = builder->context;
    const int given = (run->rows != NULL) + (run->split != NULL) + (run->clients != 0);
    if (given > 1)
        return fp_fail(
            context, FP_INVALID, fp_in_run(builder, run->clients ? "clients" : "split"),
            "describes the data a second time: give one of \"rows\", \"split\" and \"clients\"");
    if (given == 0 && !run->pilot)
        return fp_fail(context, FP_INVALID, fp_in_run(builder, "rows"),
                       "is required: give \"rows\", a count for each client, or else \"split\", "
                       "\"clients\" or \"pilot\"");
    if (!run->rows)
        return FP_OK;
    return fp_check_list(context, fp_in_run(builder, "rows").text, run->rows, run->row_count, 1,
                         FP_MAX_CLIENTS);
}

static fp_status settle_population(fp_workload_builder *builder)
{
    const fp_run_spec *run = builder->spec.run;
    fp_workload *workload = builder->workload;
    if (run)
        FP_TRY(check_data(builder, run));
    const bool has_split = run && run->split;
    if (has_split)
        workload->clients = run->split->clients;
    else if (run)
        workload->clients = run->rows ? (int64_t)run->row_count : run->clients;
    else
        workload->clients = builder->spec.flower->clients;
    workload->sources.clients = FP_SOURCE_TYPED;
    if (workload->clients == 0 && !has_split) {
        workload->clients = builder->piloted.clients;
        workload->sources.clients = FP_SOURCE_PILOT;
    }
    return fp_check_count(builder->context,
                          fp_in_run(builder, has_split ? "split/clients" : "clients").text,
                          workload->clients, 1, FP_MAX_CLIENTS);
}

static void settle_model(fp_workload_builder *builder)
{
    const fp_workload_spec *spec = &builder->spec;
    const struct {
        double bytes;
        fp_source source;
    } in_order[] = {{spec->run ? spec->run->model_bytes : 0, FP_SOURCE_TYPED},
                    {spec->flower ? spec->flower->model_bytes : 0, FP_SOURCE_TYPED},
                    {builder->peaks ? builder->peaks->model_bytes : 0, FP_SOURCE_PILOT},
                    {builder->pilot ? builder->pilot->model_bytes : 0, FP_SOURCE_PILOT}};
    for (size_t i = 0; i < FP_COUNT_OF(in_order); i++) {
        if (in_order[i].bytes > 0) {
            builder->workload->model_bytes = in_order[i].bytes;
            builder->workload->sources.model_bytes = in_order[i].source;
            return;
        }
    }
}

static fp_status warn_of_lost_jobs(const fp_trace_peaks *peaks, fp_path at, fp_context *context)
{
    if (peaks->broken_line > 0)
        FP_TRY(fp_warn_at(context, at, FP_CODE(jobs_missing),
                          "Line %zu of the pilot is broken, so its jobs were left out. Mend the "
                          "line, or record the pilot again.",
                          peaks->broken_line));
    if (peaks->jobs.missing == 0)
        return FP_OK;
    const fp_path errors = peaks->jobs.failed > 0
                               ? fp_at(", %" PRId64 " of them to errors", peaks->jobs.failed)
                               : FP_HERE;
    return fp_warn_at(context, at, FP_CODE(jobs_missing),
                      "The pilot lost %" PRId64 " of its %" PRId64
                      " jobs%s, so its memory and times are those of the survivors. The largest "
                      "clients are often the ones that fail. Find the cause, and record it again.",
                      peaks->jobs.missing, peaks->jobs.sent, errors.text);
}

static fp_status warn_of_pilots(const fp_workload_builder *builder)
{
    const fp_pilot *pilot = builder->pilot;
    if (pilot)
        FP_TRY(warn_of_lost_jobs(&pilot->peaks, fp_in_run(builder, "pilot"), builder->context));
    if (builder->measured != pilot)
        FP_TRY(warn_of_lost_jobs(builder->peaks, fp_in_pool(builder, "pilot"), builder->context));
    if (pilot ||
        (builder->scale.rows == FP_ROWS_UNSAID && builder->scale.cohort == FP_COHORT_UNSAID))
        return FP_OK;
    return fp_warn_at(builder->context, fp_in_run(builder, "scale"), FP_CODE(ignored_field),
                      "\"scale\" has no effect without a \"pilot\" beside it.");
}

fp_status fp_build_workload(fp_workload **workload, const fp_workload_spec *spec,
                            fp_context *context)
{
    fp_workload_builder builder = start_builder(spec, context);
    FP_TRY(FP_ALLOC(context, builder.workload, 1));
    *workload = builder.workload;
    FP_TRY(check_members(&builder));
    FP_TRY(settle_population(&builder));
    settle_model(&builder);
    FP_TRY(warn_of_pilots(&builder));
    FP_TRY(fp_settle_cohorts(&builder));
    fp_settle_total_rows(&builder);
    FP_TRY(fp_settle_client(&builder));
    FP_TRY(fp_settle_overhead(&builder));
    return fp_warn_of_readings(&builder);
}

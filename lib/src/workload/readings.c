/*
 * A run with another number of clients than its pilot can be read in two ways, for its rows and for
 * its cohorts. Where the request does not say which is meant, the warning gives both.
 */
#include "stages.h"

typedef struct cohort_readings {
    int64_t by_count, by_fraction;
} cohort_readings;

/* They are equal if the cohort was typed, or if `scale` has chosen. */
static cohort_readings read_cohort(const fp_workload_builder *builder, int64_t cohort,
                                   fp_source source, int64_t pilot_cohort)
{
    const bool is_pilots = source == FP_SOURCE_PILOT || source == FP_SOURCE_SCALED;
    if (!is_pilots || pilot_cohort == 0 || builder->scale.cohort != FP_COHORT_UNSAID)
        return (cohort_readings){cohort, cohort};
    return (cohort_readings){fp_scale_cohort(builder, pilot_cohort, FP_COHORT_COUNT),
                             fp_scale_cohort(builder, pilot_cohort, FP_COHORT_FRACTION)};
}

/* Flower's settings use an evaluation only to size the driver, whose headroom covers a little. */
static bool evaluation_matters(const fp_workload_builder *builder, cohort_readings evaluate)
{
    const fp_workload *workload = builder->workload;
    if (builder->spec.run)
        return true;
    const int64_t cohort = fp_driver_cohort_of(workload->clients_per_round, evaluate.by_fraction);
    return 100 * fp_driver_memory_of(workload->driver_base_memory, workload->model_bytes, cohort) >
           (100 + FP_PILOT_HEADROOM_PERCENT) * workload->driver_memory;
}

static fp_path describe_cohort(const char *verb, int64_t taken, cohort_readings readings)
{
    if (readings.by_count == readings.by_fraction)
        return FP_HERE;
    return fp_at(" A round is taken to %s %" PRId64 ": the pilot's count gives %" PRId64
                 ", and its fraction %" PRId64 ".",
                 verb, taken, readings.by_count, readings.by_fraction);
}

/* Flower's settings do not depend on rows. */
static fp_path describe_rows(const fp_workload_builder *builder)
{
    const fp_workload *workload = builder->workload;
    if (!builder->spec.run || workload->sources.total_rows != FP_SOURCE_SCALED ||
        builder->scale.rows != FP_ROWS_UNSAID)
        return FP_HERE;
    return fp_at(" Each is taken to keep the pilot's size, which makes %.15g rows, where dividing "
                 "the pilot's data among them would keep %.15g.",
                 workload->total_rows, builder->piloted.total_rows);
}

fp_status fp_warn_of_readings(const fp_workload_builder *builder)
{
    const fp_workload *workload = builder->workload;
    const fp_pilot_size *piloted = &builder->piloted;
    if (piloted->clients == 0 || piloted->clients == workload->clients)
        return FP_OK;
    const cohort_readings trained = read_cohort(
        builder, workload->clients_per_round, workload->sources.clients_per_round, piloted->cohort);
    const cohort_readings evaluated =
        read_cohort(builder, workload->evaluate_per_round, workload->sources.evaluate_per_round,
                    piloted->evaluate_cohort);
    const fp_path rows = describe_rows(builder);
    const fp_path train = describe_cohort("train", workload->clients_per_round, trained);
    const fp_path evaluate =
        evaluation_matters(builder, evaluated)
            ? describe_cohort("evaluate", workload->evaluate_per_round, evaluated)
            : FP_HERE;
    const bool of_rows = rows.text[0], of_cohorts = train.text[0] || evaluate.text[0];
    if (!of_rows && !of_cohorts)
        return FP_OK;
    const fp_run_spec *run = builder->spec.run;
    const char *member = run && run->rows ? "rows" : "clients";
    return fp_warn_at(
        builder->context, fp_in_run(builder, run && run->split ? "split/clients" : member),
        FP_CODE(population_changed),
        "The pilot had %" PRId64 " client%s, and this run has %" PRId64
        ".%s%s%s Say which you mean: set %s%s%s.",
        piloted->clients, fp_plural(piloted->clients), workload->clients, rows.text, train.text,
        evaluate.text, of_rows ? "scale.rows to \"each\" or \"total\"" : "",
        of_rows && of_cohorts ? ", and " : "",
        of_cohorts ? "scale.cohort to \"count\" or \"fraction\"" : "");
}

/*
 * The memory that a run takes beside its clients. The driver is the process that runs the
 * ServerApp, and Ray has its own processes and an object store on each machine. These rules were
 * measured on Flower 1.30.
 */
#include "pool/wording.h"
#include "stages.h"

#include <fedplan/limits.h>

#define LEAST_DRIVER_BYTES 2e8
#define RAY_PROCESS_BYTES (1536 * 0x1p20)
#define LEAST_STORE_BYTES (512 * 0x1p20)

/* It holds each client's model on the way out and back, and some more while it averages. */
static double driver_model_bytes(double model_bytes, int64_t driver_cohort)
{
    return ceil((double)(21 * driver_cohort + 300) * model_bytes / 10);
}

/* The driver holds two models for a client that trains, and one for a client that evaluates. */
int64_t fp_driver_cohort_of(int64_t train_cohort, int64_t evaluate_cohort)
{
    return FP_MAX(train_cohort, fp_divide_up(evaluate_cohort, 2));
}

double fp_driver_memory_of(double base_bytes, double model_bytes, int64_t driver_cohort)
{
    if (model_bytes == 0 && base_bytes == 0)
        return 0;
    return fmin(fmax(base_bytes, LEAST_DRIVER_BYTES) +
                    driver_model_bytes(model_bytes, driver_cohort),
                FP_MAX_AMOUNT);
}

static int64_t driver_cohort_in(const fp_trace_peaks *peaks)
{
    return fp_driver_cohort_of(peaks->sent_cohort ? peaks->sent_cohort : peaks->cohort,
                               peaks->sent_evaluate_cohort);
}

/* What the pilot's own models do not explain stays, whatever the cohort and the model. */
static double base_bytes_in(const fp_trace_peaks *peaks)
{
    if (!peaks || peaks->server_memory == 0)
        return 0;
    return fmax(fp_with_headroom(peaks->server_memory) -
                    driver_model_bytes(peaks->model_bytes, driver_cohort_in(peaks)),
                LEAST_DRIVER_BYTES);
}

/* A forecast goes by the pilot's usual round, but the driver must hold its largest. */
static int64_t largest_driver_cohort(const fp_workload_builder *builder)
{
    const fp_workload *workload = builder->workload;
    const fp_source source = workload->sources.clients_per_round;
    int64_t largest = workload->started_per_round;
    if ((source == FP_SOURCE_PILOT || source == FP_SOURCE_SCALED) &&
        builder->piloted.largest_cohort > builder->piloted.cohort) {
        const int64_t scaled =
            fp_scale_cohort(builder, builder->piloted.largest_cohort, builder->scale.cohort);
        largest = FP_MAX(largest, scaled);
    }
    return fp_driver_cohort_of(largest, workload->evaluate_per_round);
}

static fp_source source_of_driver(const fp_workload_builder *builder, double model_bytes)
{
    const fp_trace_peaks *peaks = builder->peaks;
    const fp_flower_spec *flower = builder->spec.flower;
    if (builder->workload->driver_memory == 0)
        return FP_SOURCE_NONE;
    if (flower && flower->driver_base_memory > 0)
        return FP_SOURCE_TYPED;
    if (!peaks || peaks->server_memory == 0)
        return FP_SOURCE_DEFAULT;
    const bool is_as_piloted = model_bytes == peaks->model_bytes &&
                               builder->workload->driver_cohort == driver_cohort_in(peaks);
    return is_as_piloted ? FP_SOURCE_PILOT : FP_SOURCE_SCALED;
}

/* Beside a run, what is typed in `flower` still wins, though the driver will hold the run's own. */
static fp_status warn_of_flowers_own(const fp_workload_builder *builder, int64_t needed_cohort)
{
    const fp_workload *workload = builder->workload;
    const fp_flower_spec *flower = builder->spec.flower;
    if (flower->clients_per_round > 0 && workload->model_bytes == 0)
        return fp_warn_at(builder->context, fp_in_pool(builder, "clients_per_round"),
                          FP_CODE(ignored_field),
                          "\"clients_per_round\" has no effect without \"model_bytes\", so no "
                          "memory is kept for the cohort's models.");
    const double needed_bytes =
        fp_driver_memory_of(workload->driver_base_memory, workload->model_bytes, needed_cohort);
    if (needed_bytes <= workload->driver_memory)
        return FP_OK;
    const bool lacks_clients = workload->driver_cohort < needed_cohort;
    return fp_warn_at(
        builder->context, fp_in_pool(builder, lacks_clients ? "clients_per_round" : "model_bytes"),
        FP_CODE(reserve_not_kept),
        "The settings count %s of memory for the driver, but this run's cohort and model need %s. "
        "Leave \"clients_per_round\" and \"model_bytes\" out of \"flower\", which then takes the "
        "run's.",
        fp_show_bytes_up(workload->driver_memory).text, fp_show_bytes_up(needed_bytes).text);
}

fp_status fp_settle_overhead(fp_workload_builder *builder)
{
    fp_workload *workload = builder->workload;
    const fp_flower_spec *flower = builder->spec.flower;
    const int64_t needed_cohort = largest_driver_cohort(builder);
    const bool has_own_cohort = builder->spec.run && flower && flower->clients_per_round > 0;
    const double model_bytes =
        flower && flower->model_bytes > 0 ? flower->model_bytes : workload->model_bytes;
    workload->driver_cohort =
        has_own_cohort ? FP_MIN(flower->clients_per_round, workload->clients) : needed_cohort;
    workload->driver_base_memory = flower && flower->driver_base_memory > 0
                                       ? flower->driver_base_memory
                                       : base_bytes_in(builder->peaks);
    workload->driver_memory =
        fp_driver_memory_of(workload->driver_base_memory, model_bytes, workload->driver_cohort);
    workload->sources.driver_memory = source_of_driver(builder, model_bytes);

    /* The store holds a round's models on their way out and on their way back. */
    workload->object_store_memory =
        LEAST_STORE_BYTES + ceil(2 * (double)workload->driver_cohort * model_bytes);
    workload->ray_memory = RAY_PROCESS_BYTES + workload->object_store_memory;
    workload->overhead_memory = workload->ray_memory + workload->driver_memory;
    return flower ? warn_of_flowers_own(builder, needed_cohort) : FP_OK;
}

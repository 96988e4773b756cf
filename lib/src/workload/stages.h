/* The stages of fp_build_workload, in their order, and what they share. */
#ifndef FEDPLAN_WORKLOAD_STAGES_H
#define FEDPLAN_WORKLOAD_STAGES_H

#include "base/numbers.h"
#include "build.h"

/* A pilot's size. Each member is 0 if there is no pilot, or if it does not show that. */
typedef struct fp_pilot_size {
    int64_t clients;
    int64_t cohort, evaluate_cohort; /* of a usual round */
    int64_t largest_cohort;
    double total_rows;
} fp_pilot_size;

typedef struct fp_workload_builder {
    fp_workload *workload;
    fp_workload_spec spec;
    const fp_pilot *pilot; /* that gives the population and the cohorts, or NULL */
    fp_pilot_size piloted;
    fp_scale scale;
    const fp_pilot *measured;    /* that gives the memory: Flower's own pilot, or else that one */
    const fp_trace_peaks *peaks; /* its peaks, or NULL */
    const fp_pool_spec *pool;    /* NULL for a bare count of workers */
    fp_given_memory given;
    fp_context *context;
} fp_workload_builder;

static inline fp_path fp_in_run(const fp_workload_builder *builder, const char *member)
{
    return fp_at("%s%s", builder->spec.run_at, member);
}

static inline fp_path fp_in_pool(const fp_workload_builder *builder, const char *member)
{
    return fp_at("%s%s", builder->spec.pool_at, member);
}

/* A pilot's peak with its headroom, rounded up to whole MiB. */
static inline double fp_with_headroom(double peak_bytes)
{
    return ceil(peak_bytes * (100 + FP_PILOT_HEADROOM_PERCENT) / 100 / 0x1p20) * 0x1p20;
}

/* cohorts.c: the population is known. */
fp_status fp_settle_cohorts(fp_workload_builder *builder);
/* One of the pilot's cohorts, in a run of the workload's population. */
int64_t fp_scale_cohort(const fp_workload_builder *builder, int64_t pilot_cohort,
                        fp_cohort_scale scale);

/* rows.c */
void fp_settle_total_rows(fp_workload_builder *builder);
/* The rows of each client under FP_ROWS_EACH. */
int64_t fp_mean_rows(double total_rows, int64_t clients);
double fp_total_rows_of(const fp_pilot *pilot);

/* client_memory.c */
fp_status fp_settle_client(fp_workload_builder *builder);

/* extrapolation.c: the builder has peaks. */
/* What a model that is larger than the pilot's adds to a client. */
double fp_growth_bytes(const fp_workload_builder *builder);
fp_status fp_warn_of_extrapolation(const fp_workload_builder *builder);

/* overhead.c: the driver, Ray's processes and its object store. */
fp_status fp_settle_overhead(fp_workload_builder *builder);
/* The clients whose models the driver holds twice, for a round of these two phases. */
int64_t fp_driver_cohort_of(int64_t train_cohort, int64_t evaluate_cohort);
/* What the driver needs for that many, or 0 if its memory is not counted. */
double fp_driver_memory_of(double base_bytes, double model_bytes, int64_t driver_cohort);

/* readings.c: the warning population_changed. */
fp_status fp_warn_of_readings(const fp_workload_builder *builder);

#endif

/* The two installed functions that write a workload back into a spec for Flower. */
#include "build.h"

#include <fedplan/limits.h>

/* The spec then needs neither a pilot nor a run. */
static void fill_spec(fp_flower_spec *flower, const fp_workload *workload)
{
    flower->pool.client = workload->client;
    flower->clients = workload->clients;
    flower->clients_per_round = workload->driver_cohort;
    flower->driver_base_memory = workload->driver_base_memory;
    if (flower->model_bytes == 0)
        flower->model_bytes = workload->model_bytes;
    flower->pilot = NULL;
    flower->scale = (fp_scale){0};
}

fp_status fp_apply_pilot_to_flower(fp_flower_spec *spec, const fp_trace_peaks *pilot,
                                   fp_given_memory given, fp_context *context)
{
    const fp_pilot unfitted = {.peaks = *pilot};
    fp_flower_spec piloted = *spec;
    piloted.pilot = &unfitted;
    piloted.given = given;
    /* What neither gives stays 0, for the caller to fill in. */
    const bool lacks_clients = spec->clients == 0 && pilot->clients == 0;
    const bool lacks_cohort = spec->clients_per_round == 0 && pilot->cohort == 0;
    if (lacks_clients)
        piloted.clients = FP_MAX_CLIENTS;
    fp_workload *workload;
    FP_TRY(fp_build_workload(&workload, &(fp_workload_spec){NULL, &piloted, "", ""}, context));
    fill_spec(&piloted, workload);
    *spec = piloted;
    spec->clients = lacks_clients ? 0 : spec->clients;
    spec->clients_per_round = lacks_cohort ? 0 : spec->clients_per_round;
    return FP_OK;
}

fp_status fp_complete_flower_spec(fp_flower_spec *flower, const fp_run_spec *spec,
                                  fp_context *context)
{
    if (!spec->flower)
        return fp_fail(context, FP_INVALID, fp_at("flower"), "is required");
    const size_t mark = fp_mark_remarks(context);
    fp_workload *workload;
    const fp_status status = fp_build_workload(
        &workload, &(fp_workload_spec){spec, spec->flower, "", "flower/"}, context);
    fp_drop_remarks(context, mark); /* the forecast itself will give them */
    FP_TRY(status);
    *flower = *spec->flower;
    fill_spec(flower, workload);
    return FP_OK;
}

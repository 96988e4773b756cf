#include "pilot_request.h"

static const api_choice row_scales[] = {{"total", FP_ROWS_TOTAL}, {"each", FP_ROWS_EACH}, {0}};
static const api_choice cohort_scales[] = {
    {"fraction", FP_COHORT_FRACTION}, {"count", FP_COHORT_COUNT}, {0}};
static const api_field scale_fields[] = {
    API_CHOICE("rows", fp_scale, rows, row_scales),
    API_CHOICE("cohort", fp_scale, cohort, cohort_scales),
};
API_SCHEMA(api_scale_schema, "Scale", fp_scale, scale_fields);

fp_given_memory api_given_memory(const api_cluster_request *request)
{
    const api_client *client = &request->client;
    return (fp_given_memory){client->has_memory, client->has_gpu_memory, client->has_num_gpus};
}

fp_status api_read_pilot_for_memory(const fp_pilot **pilot, const fp_trace *trace,
                                    fp_context *context)
{
    fp_pilot *found;
    FP_TRY(FP_ALLOC(context, found, 1));
    *pilot = found;
    const size_t mark = fp_mark_remarks(context);
    const fp_status status = fp_fit_pilot(found, trace, context);
    fp_drop_remarks(context, mark); /* they are about its times */
    if (status != FP_INVALID)
        return status;
    *found = (fp_pilot){0};
    return fp_find_trace_peaks(&found->peaks, trace, context);
}

fp_status api_check_units_by_pilot(const fp_pilot *pilot, const api_cluster *cluster,
                                   const api_cluster_request *request, fp_context *context)
{
    if (!pilot)
        return FP_OK;
    const fp_given_memory given = api_given_memory(request);
    const fp_trace_peaks *peaks = &pilot->peaks;
    fp_pool_spec spec = cluster->spec;
    if (spec.client.memory == 0 && !given.memory && peaks->client_memory >= 0x1p20)
        spec.client.memory = peaks->client_memory;
    if (spec.client.gpu_memory == 0 && !given.gpu_memory && peaks->client_gpu_memory > 0)
        spec.client.gpu_memory = peaks->client_gpu_memory + FP_CUDA_CONTEXT_BYTES;
    return api_check_units(&spec, cluster, request, context);
}

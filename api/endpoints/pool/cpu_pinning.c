/* POST /v1/cpu-pinning. */
#include "import/machine.h"

#include <fedplan/decimal.h>
#include <fedplan/pinning.h>

#include <math.h>

typedef struct pinning_request {
    fp_topology_source *source;
    fp_pinning_spec spec;
} pinning_request;

static const api_field request_fields[] = {
    API_COUNT("workers", pinning_request, spec.workers, .required = true),
    API_COUNT("cores_per_worker", pinning_request, spec.cores_per_worker,
              .given = API_GIVEN(pinning_request, spec.has_cores_per_worker)),
    API_POINTER("topology", pinning_request, source, api_topology_source_schema,
                .refuses_null = true),
};
static API_SCHEMA(request_schema, "CpuPinningRequest", pinning_request, request_fields);

/* NAN is written as null, or as an empty cell. */
static double gpu_of(const fp_pinned_worker *worker, const fp_topology *topology)
{
    if (worker->gpu == FP_NO_GPU)
        return NAN;
    return (double)(topology->gpu_numbers ? topology->gpu_numbers[worker->gpu] : worker->gpu);
}

static void write_json(api_buffer *out, const fp_pinning_plan *plan, const fp_topology *topology)
{
    api_open_list(out, "workers");
    for (size_t i = 0; i < plan->worker_count; i++) {
        const fp_pinned_worker *worker = &plan->workers[i];
        api_open_object(out, NULL);
        api_write_text(out, "cpus", worker->cpus);
        api_write_indices(out, "numa_nodes", worker->numa_nodes, worker->numa_node_count);
        api_write_real(out, "gpu", gpu_of(worker, topology));
        api_close_object(out);
    }
    api_close_list(out);
    api_write_count(out, "cores_per_worker", plan->cores_per_worker);
    api_write_count(out, "idle_cores", plan->idle_cores);
}

static fp_status write_csv(api_buffer *out, const fp_pinning_plan *plan,
                           const fp_topology *topology, fp_context *context)
{
    char *nodes;
    FP_TRY(FP_ALLOC(context, nodes, (plan->cores_per_worker + 1) * FP_NUMBER_BYTES));
    api_csv_columns(out, "worker,cpus,numa_nodes,gpu");
    api_csv_end_row(out);
    for (size_t i = 0; i < plan->worker_count; i++) {
        const fp_pinned_worker *worker = &plan->workers[i];
        char *end = nodes;
        for (size_t n = 0; n < worker->numa_node_count; n++) {
            end = fp_print_integer(end, worker->numa_nodes[n]);
            *end++ = n + 1 < worker->numa_node_count ? ',' : '\0';
        }
        api_csv_count(out, (int64_t)i);
        api_csv_text(out, worker->cpus);
        api_csv_text(out, nodes);
        api_csv_real(out, gpu_of(worker, topology));
        api_csv_end_row(out);
    }
    return FP_OK;
}

static fp_status pin_workers(api_call *call, void *decoded)
{
    const pinning_request *request = decoded;
    fp_topology topology;
    FP_TRY(api_load_topology(&topology, request->source, call));
    fp_pinning_spec spec = request->spec;
    spec.topology = &topology;
    fp_pinning_plan plan;
    FP_TRY(fp_plan_pinning(&plan, &spec, call->context));
    if (call->query.format == API_FORMAT_CSV)
        return write_csv(call->out, &plan, &topology, call->context);
    write_json(call->out, &plan, &topology);
    return FP_OK;
}

const api_endpoint api_cpu_pinning = {
    .answer = pin_workers, .body = &request_schema, .query = &api_csv_query};

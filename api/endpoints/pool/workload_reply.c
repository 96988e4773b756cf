#include "workload_reply.h"

#include "endpoint.h"

static void write_known(api_buffer *out, const char *key, double value, fp_source source)
{
    if (source != FP_SOURCE_NONE)
        api_write_real(out, key, value);
}

static void write_source(api_buffer *out, const char *key, fp_source source)
{
    static const char *const names[] = {[FP_SOURCE_TYPED] = "typed",
                                        [FP_SOURCE_PILOT] = "pilot",
                                        [FP_SOURCE_SCALED] = "scaled",
                                        [FP_SOURCE_DEFAULT] = "default"};
    if (source != FP_SOURCE_NONE)
        api_write_text(out, key, names[source]);
}

static void write_sources(api_buffer *out, const fp_workload_sources *sources)
{
    api_open_object(out, "sources");
    write_source(out, "clients", sources->clients);
    write_source(out, "clients_per_round", sources->clients_per_round);
    write_source(out, "evaluate_per_round", sources->evaluate_per_round);
    write_source(out, "total_rows", sources->total_rows);
    write_source(out, "model_bytes", sources->model_bytes);
    write_source(out, "client/memory", sources->client_memory);
    write_source(out, "client/gpu_memory", sources->client_gpu_memory);
    write_source(out, "driver_memory", sources->driver_memory);
    api_close_object(out);
}

void api_write_workload(api_buffer *out, const fp_workload *workload)
{
    const fp_workload_sources *sources = &workload->sources;
    api_open_object(out, "workload");
    api_write_count(out, "clients", workload->clients);
    api_write_count(out, "clients_per_round", workload->clients_per_round);
    if (sources->evaluate_per_round != FP_SOURCE_NONE)
        api_write_count(out, "evaluate_per_round", workload->evaluate_per_round);
    write_known(out, "total_rows", workload->total_rows, sources->total_rows);
    write_known(out, "model_bytes", workload->model_bytes, sources->model_bytes);
    if (sources->client_memory != FP_SOURCE_NONE || sources->client_gpu_memory != FP_SOURCE_NONE) {
        api_open_object(out, "client");
        write_known(out, "memory", workload->client_memory, sources->client_memory);
        write_known(out, "gpu_memory", workload->client_gpu_memory, sources->client_gpu_memory);
        api_close_object(out);
    }
    write_known(out, "driver_memory", workload->driver_memory, sources->driver_memory);
    write_sources(out, sources);
    api_close_object(out);
}

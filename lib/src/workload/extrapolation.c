/* Where a run asks more of a client's memory than its pilot has seen. */
#include "pool/wording.h"
#include "stages.h"

/* A client with SGD and momentum was measured to grow by 5.5 times its model. */
#define MODELS_IN_A_CLIENT 6
/* A pilot's memory is trusted for clients with up to so many times the rows. */
#define MOST_TRUSTED_GROWTH 3

double fp_growth_bytes(const fp_workload_builder *builder)
{
    const fp_flower_spec *flower = builder->spec.flower;
    const double model_bytes =
        fmax(builder->workload->model_bytes, flower ? flower->model_bytes : 0);
    const double pilot_bytes = builder->peaks->model_bytes;
    return pilot_bytes > 0 ? MODELS_IN_A_CLIENT * fmax(model_bytes - pilot_bytes, 0) : 0;
}

static fp_status warn_of_larger_model(const fp_workload_builder *builder)
{
    const fp_workload *workload = builder->workload;
    const bool in_memory = workload->sources.client_memory == FP_SOURCE_SCALED;
    const bool on_gpu = workload->sources.client_gpu_memory == FP_SOURCE_SCALED;
    if (!in_memory && !on_gpu)
        return FP_OK;
    const fp_run_spec *run = builder->spec.run;
    const fp_flower_spec *flower = builder->spec.flower;
    const bool is_the_runs = !flower || (run && run->model_bytes >= flower->model_bytes);
    const char *grown = in_memory ? "memory" : "GPU memory";
    return fp_warn_at(
        builder->context, (is_the_runs ? fp_in_run : fp_in_pool)(builder, "model_bytes"),
        FP_CODE(memory_extrapolated),
        "The model is larger than the pilot's %s MB, so a client's %s is taken to grow by %s, "
        "which is %d times the difference. That suits SGD with momentum, and leaves out larger "
        "activations. Record a pilot with this model, or give the client's memory.",
        fp_show_roughly(builder->peaks->model_bytes / 1e6).text,
        in_memory && on_gpu ? "memory, on its GPU too," : grown,
        fp_show_bytes_up(fp_growth_bytes(builder)).text, MODELS_IN_A_CLIENT);
}

/* Many apps hold a client's data in memory, and a trace cannot tell how much of it that is. */
static fp_status warn_of_larger_clients(const fp_workload_builder *builder)
{
    const fp_workload *workload = builder->workload;
    const double growth = (double)builder->piloted.clients / (double)workload->clients;
    if (workload->sources.total_rows != FP_SOURCE_PILOT || growth <= MOST_TRUSTED_GROWTH)
        return FP_OK;
    return fp_warn_at(builder->context, fp_in_run(builder, "clients"), FP_CODE(memory_extrapolated),
                      "Each client has %s times the rows of one in the pilot, and is taken to "
                      "need no more memory for them. Record a pilot with these clients, or give "
                      "the client's memory.",
                      fp_show_roughly(growth).text);
}

/*
 * The headroom covers a client that the pilot did not see, unless the seen differ by more. Jobs of
 * equal clients also differ by a few models, as copies are freed sooner or later.
 */
static fp_status warn_of_unseen_clients(const fp_workload_builder *builder)
{
    const fp_pilot *pilot = builder->measured;
    const fp_trace_peaks *peaks = &pilot->peaks;
    if (pilot->clients_seen == pilot->clients || peaks->mean_client_memory == 0 ||
        peaks->client_memory <=
            fp_with_headroom(peaks->mean_client_memory) + MODELS_IN_A_CLIENT * peaks->model_bytes)
        return FP_OK;
    return fp_warn_at(
        builder->context, fp_in_pool(builder, "client/memory"), FP_CODE(memory_extrapolated),
        "The pilot saw %" PRId64 " of its %" PRId64
        " clients, and they differ in memory: %s on average, and %s at most. One "
        "that it did not see may need more than is counted. Record more rounds, or "
        "give the memory of the largest client.",
        pilot->clients_seen, pilot->clients, fp_show_bytes_up(peaks->mean_client_memory).text,
        fp_show_bytes_up(peaks->client_memory).text);
}

fp_status fp_warn_of_extrapolation(const fp_workload_builder *builder)
{
    const fp_source memory = builder->workload->sources.client_memory;
    FP_TRY(warn_of_larger_model(builder));
    if (memory == FP_SOURCE_TYPED || memory == FP_SOURCE_NONE)
        return FP_OK;
    FP_TRY(warn_of_larger_clients(builder));
    return warn_of_unseen_clients(builder);
}

/* What one client needs: as typed, or from the peaks that a pilot measured. */
#include "pool/capacity.h"
#include "pool/pool_check.h"
#include "pool/wording.h"
#include "stages.h"

static bool any_node(const fp_pool_spec *pool, bool (*has)(const fp_node *))
{
    for (size_t i = 0; pool->nodes && i < pool->node_count; i++) {
        if (fp_takes_clients(&pool->nodes[i]) && has(&pool->nodes[i]))
            return true;
    }
    return false;
}

static bool has_memory(const fp_node *node)
{
    return fp_memory_of(node) > 0;
}

static bool has_gpus(const fp_node *node)
{
    return node->num_gpus > 0;
}

static void take_peak(double *bytes, fp_source *source, double peak_bytes, double unseen_bytes,
                      const fp_workload_builder *builder)
{
    if (*source == FP_SOURCE_TYPED || peak_bytes == 0)
        return;
    const double grown_bytes = fp_growth_bytes(builder);
    *bytes = fmin(fp_with_headroom(peak_bytes) + unseen_bytes + grown_bytes, FP_MAX_AMOUNT);
    *source = grown_bytes > 0 ? FP_SOURCE_SCALED : FP_SOURCE_PILOT;
}

/* A typed amount wins, even a 0. With a smaller model than the pilot's, less may well do. */
static fp_status warn_of_typed(const fp_workload_builder *builder, const char *member,
                               double typed_bytes, double peak_bytes)
{
    const bool has_smaller_model = builder->workload->model_bytes < builder->peaks->model_bytes;
    if (typed_bytes >= peak_bytes || (typed_bytes > 0 && has_smaller_model))
        return FP_OK;
    return fp_warn_at(builder->context, fp_in_pool(builder, fp_at("client/%s", member).text),
                      FP_CODE(memory_not_counted),
                      "The client's \"%s\" is typed as %s, and a job of the pilot used %s, so the "
                      "pool may run out of it. Leave it out, and the pilot's is counted.",
                      member, fp_show_need(FP_NEED_MEMORY, typed_bytes).text,
                      fp_show_bytes_up(peak_bytes).text);
}

static fp_status count_memory(const fp_workload_builder *builder)
{
    fp_workload *workload = builder->workload;
    const fp_trace_peaks *peaks = builder->peaks;
    const fp_path at = fp_in_pool(builder, "client/memory");
    if (workload->sources.client_memory == FP_SOURCE_TYPED)
        return warn_of_typed(builder, "memory", workload->client_memory, peaks->client_memory);
    if (!any_node(builder->pool, has_memory))
        return workload->client_memory == 0
                   ? FP_OK
                   : fp_warn_at(builder->context, fp_in_pool(builder, "nodes"),
                                FP_CODE(memory_not_counted),
                                "By the pilot a client needs %s of memory, but no node lists any, "
                                "so the pool may run out of it. Add memory to each node.",
                                fp_show_bytes_up(workload->client_memory).text);
    if (workload->client_memory == 0)
        return fp_warn_at(builder->context, at, FP_CODE(memory_not_counted),
                          "The pilot did not record a client's memory, so the pool may run out of "
                          "it. Give client.memory.");
    workload->client.memory = workload->client_memory;
    if (peaks->jobs_with_unmeasured_children == 0)
        return FP_OK;
    return fp_warn_at(builder->context, at, FP_CODE(memory_not_counted),
                      "The pilot's jobs had child processes, such as a data loader's, whose memory "
                      "it did not record. A client may need more than the %s that is counted. "
                      "Record it again with a newer fedplan, or give client.memory.",
                      fp_show_bytes_up(workload->client_memory).text);
}

static fp_status count_gpu_memory(const fp_workload_builder *builder)
{
    fp_workload *workload = builder->workload;
    fp_amounts *client = &workload->client;
    if (workload->sources.client_gpu_memory == FP_SOURCE_TYPED)
        return fp_client_uses_gpus(client)
                   ? warn_of_typed(builder, "gpu_memory", client->gpu_memory,
                                   builder->peaks->client_gpu_memory)
                   : FP_OK;
    if (workload->client_gpu_memory == 0)
        return client->num_gpus == 0
                   ? FP_OK
                   : fp_warn_at(builder->context, fp_in_pool(builder, "client/gpu_memory"),
                                FP_CODE(memory_not_counted),
                                "The client uses a GPU, but the pilot did not record its GPU "
                                "memory, so a GPU may run out of it. Give client.gpu_memory.");
    if (any_node(builder->pool, fp_knows_gpu_memory)) {
        client->gpu_memory = workload->client_gpu_memory;
        return FP_OK;
    }
    /* A plain pool is a count of workers for a forecast, which stands even if it lists no GPUs. */
    const bool guessed =
        client->num_gpus == 0 && (builder->spec.flower || any_node(builder->pool, has_gpus));
    if (guessed)
        client->num_gpus = 1;
    return fp_warn_at(builder->context, fp_in_pool(builder, "nodes"), FP_CODE(memory_not_counted),
                      "By the pilot a client needs %s of GPU memory, but no node lists any, so %s. "
                      "Add gpu_memory for each node.",
                      fp_show_bytes_up(workload->client_gpu_memory).text,
                      guessed ? "each client gets a whole GPU, which may be too small"
                              : "a GPU may run out of it");
}

static fp_status note_unused_gpus(const fp_workload_builder *builder)
{
    if (fp_client_uses_gpus(&builder->workload->client) || builder->given.num_gpus ||
        builder->given.gpu_memory || !any_node(builder->pool, has_gpus))
        return FP_OK;
    return fp_note(builder->context, fp_in_pool(builder, "client/num_gpus"), FP_CODE(gpus_unused),
                   "The pilot used no GPU, so this plan leaves the GPUs idle. If the app can use "
                   "one, record the pilot on a GPU, or give the client's gpu_memory.");
}

fp_status fp_settle_client(fp_workload_builder *builder)
{
    fp_workload *workload = builder->workload;
    fp_workload_sources *sources = &workload->sources;
    if (builder->pool)
        workload->client = builder->pool->client;
    FP_TRY(fp_check_amount(builder->context, fp_in_pool(builder, "client/memory").text,
                           workload->client.memory));
    FP_TRY(fp_check_amount(builder->context, fp_in_pool(builder, "client/gpu_memory").text,
                           workload->client.gpu_memory));
    workload->client_memory = workload->client.memory;
    workload->client_gpu_memory = workload->client.gpu_memory;
    if (workload->client_memory != 0 || builder->given.memory)
        sources->client_memory = FP_SOURCE_TYPED;
    if (workload->client_gpu_memory != 0 || builder->given.gpu_memory)
        sources->client_gpu_memory = FP_SOURCE_TYPED;
    const fp_trace_peaks *peaks = builder->peaks;
    if (peaks) {
        take_peak(&workload->client_memory, &sources->client_memory, peaks->client_memory, 0,
                  builder);
        take_peak(&workload->client_gpu_memory, &sources->client_gpu_memory,
                  peaks->client_gpu_memory, FP_CUDA_CONTEXT_BYTES, builder);
    }
    /* With a bare count of workers, no answer rests on memory. */
    if (!peaks || !builder->pool)
        return FP_OK;
    FP_TRY(count_memory(builder));
    FP_TRY(count_gpu_memory(builder));
    FP_TRY(fp_warn_of_extrapolation(builder));
    return note_unused_gpus(builder);
}

/* From the peaks that a pilot measured to the amounts that a plan keeps free. */
#include "flower_driver.h"
#include "pool/capacity.h"
#include "pool/wording.h"

#include <fedplan/flower.h>

/* Rounded up to whole MiB. */
static double with_headroom(double bytes)
{
    return ceil(bytes * (100 + FP_PILOT_HEADROOM_PERCENT) / 100 / 0x1p20) * 0x1p20;
}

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
    return node->memory > 0;
}

static bool has_gpu_memory(const fp_node *node)
{
    return node->gpu_memory.list ? !fp_unknown_card(node) : node->gpu_memory.each > 0;
}

static fp_status take_memory(fp_pool_spec *pool, double peak, fp_context *context)
{
    if (!any_node(pool, has_memory))
        return peak == 0
                   ? FP_OK
                   : fp_warn(
                         context, FP_CODE(memory_not_counted),
                         "By the pilot a client needs %s of memory, but no node lists any, so the "
                         "pool may run out of it. Add memory to each node.",
                         fp_show_bytes_up(with_headroom(peak)).text);
    if (peak == 0)
        return fp_warn(context, FP_CODE(memory_not_counted),
                       "The pilot did not record a client's memory, so the pool may run out of it. "
                       "Give client.memory.");
    pool->client.memory = with_headroom(peak);
    return FP_OK;
}

static fp_status take_gpu_memory(fp_pool_spec *pool, double peak, fp_context *context)
{
    if (peak == 0 && pool->client.num_gpus == 0)
        return FP_OK;
    if (peak == 0)
        return fp_warn(context, FP_CODE(memory_not_counted),
                       "The client uses a GPU, but the pilot did not record its GPU memory, so a "
                       "GPU may run out of it. Give client.gpu_memory.");
    const double bytes = with_headroom(peak) + FP_CUDA_CONTEXT_BYTES;
    if (any_node(pool, has_gpu_memory)) {
        pool->client.gpu_memory = bytes;
        return FP_OK;
    }
    const bool guessed = pool->client.num_gpus == 0;
    if (guessed)
        pool->client.num_gpus = 1;
    return fp_warn(context, FP_CODE(memory_not_counted),
                   "By the pilot a client needs %s of GPU memory, but no node lists any, so %s. "
                   "Add gpu_memory for each node.",
                   fp_show_bytes_up(bytes).text,
                   guessed ? "each client gets a whole GPU, which may be too small"
                           : "a GPU may run out of it");
}

fp_status fp_apply_pilot_to_flower(fp_flower_spec *spec, const fp_trace_peaks *pilot,
                                   fp_given_memory given, fp_context *context)
{
    if (spec->clients == 0)
        spec->clients = pilot->clients;
    if (spec->clients_per_round == 0)
        spec->clients_per_round = pilot->cohort;
    if (spec->model_bytes == 0)
        spec->model_bytes = pilot->model_bytes;
    /* What the pilot's own models do not explain stays, whatever the cohort and the model. */
    if (spec->driver_base_memory == 0 && pilot->server_memory > 0)
        spec->driver_base_memory =
            fmax(with_headroom(pilot->server_memory) -
                     fp_driver_model_bytes(pilot->model_bytes, pilot->cohort),
                 FP_DRIVER_LEAST_BYTES);
    const fp_amounts *client = &spec->pool.client;
    if (client->memory == 0 && !given.memory)
        FP_TRY(take_memory(&spec->pool, pilot->client_memory, context));
    if (client->gpu_memory == 0 && !given.gpu_memory)
        FP_TRY(take_gpu_memory(&spec->pool, pilot->client_gpu_memory, context));
    return FP_OK;
}

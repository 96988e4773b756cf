#include "gpu_warnings.h"

#include "wording.h"

/* The largest fraction of which Ray and Flower both fit `per_gpu` on a GPU. */
static double fraction_for(int64_t per_gpu)
{
    int64_t units = FP_UNITS / per_gpu;
    if (fp_as_flower_reads((double)units / FP_UNITS) * (double)per_gpu > 1)
        units--;
    return (double)units / FP_UNITS;
}

double fp_agreed_fraction(fp_wide request_units)
{
    return request_units == 0 || request_units >= FP_UNITS
               ? 0
               : fraction_for(fp_fractions_per_gpu(request_units));
}

static bool may_stall(const fp_demand *demand, const fp_node *node)
{
    const int64_t gpus = fp_at_most_many(fp_free_units(demand, node, FP_NEED_GPUS) / FP_UNITS);
    if (!fp_slivers_mislead_ray(gpus, fp_at_most_many(demand->needs[FP_NEED_GPUS].units)))
        return false;
    const int64_t by_fraction = fp_node_holds(demand, node, FP_NEED_GPUS);
    for (size_t need = 0; need < demand->need_count; need++) {
        const bool ray_sees = need != FP_NEED_GPUS && need != FP_NEED_GPU_MEMORY;
        if (ray_sees && fp_node_holds(demand, node, need) <= by_fraction)
            return false;
    }
    return true;
}

static fp_status warn_of_stall(const fp_pool_plan *plan, const fp_pool_spec *spec,
                               const fp_demand *demand, fp_context *context)
{
    int64_t usable = 0;
    size_t risky = SIZE_MAX;
    for (size_t i = 0; i < spec->node_count; i++) {
        if (plan->nodes[i].clients == 0 || spec->nodes[i].count == 0)
            continue;
        usable += spec->nodes[i].count;
        if (risky == SIZE_MAX && may_stall(demand, &spec->nodes[i]))
            risky = i;
    }
    if (usable < 2 || risky == SIZE_MAX)
        return FP_OK;
    return fp_warn_at(context, fp_at("client/num_gpus"), FP_CODE(gpu_fragmentation),
                      "Ray may start fewer than %" PRId64
                      " actors: the GPU slivers left over on node "
                      "%s add up to a request, so Ray can keep choosing it when it is full. Set "
                      "num_gpus to %s, which fills each GPU.",
                      plan->pool_size, fp_node_label(spec, risky).text,
                      fp_show_real(fp_agreed_fraction(demand->needs[FP_NEED_GPUS].units)).text);
}

/* The most clients that Ray would put on one GPU of the node. It knows of no reserve. */
static int64_t ray_crowd(const fp_demand *unreserved, const fp_node *node)
{
    const int64_t by_fraction = fp_fractions_per_gpu(unreserved->needs[FP_NEED_GPUS].units);
    const int64_t by_the_rest = fp_node_holds_apart_from_gpus(unreserved, node);
    return FP_MIN(by_fraction, by_the_rest);
}

static fp_path advise_on_crowding(int64_t served)
{
    if (served == 0)
        return fp_at("No num_gpus is safe: hide that GPU with CUDA_VISIBLE_DEVICES.");
    /* Past some 100 to a GPU, not each count has a fraction in steps of 0.0001. */
    int64_t per_gpu = served;
    while (fp_fractions_per_gpu(fp_ray_request_units(fraction_for(per_gpu))) > served)
        per_gpu--;
    return fp_at("Set num_gpus to %s.", fp_show_real(fraction_for(per_gpu)).text);
}

typedef struct crowded_gpu {
    size_t node;
    int64_t gpu;
    int64_t served;
    int64_t crowd;
} crowded_gpu;

/* Ray fills one GPU before the next, by the fraction alone. The weakest such GPU is named. */
static fp_status warn_of_crowding(const fp_pool_spec *spec, const fp_demand *demand,
                                  fp_context *context)
{
    if (spec->client.num_gpus == 0)
        return FP_OK;
    fp_demand unreserved;
    fp_demand_of(&unreserved, &(fp_pool_spec){.client = spec->client});
    crowded_gpu worst = {.served = FP_MANY};
    for (size_t i = 0; i < spec->node_count; i++) {
        const fp_node *node = &spec->nodes[i];
        const bool lists_memory = node->gpu_memory.list || fp_knows_gpu_memory(node);
        if (!fp_takes_clients(node) || !lists_memory || node->num_gpus < spec->client.num_gpus)
            continue;
        FP_TRY(fp_check_stop(context));
        const int64_t crowd = ray_crowd(&unreserved, node);
        const fp_gpu_runs gpus = fp_gpu_runs_of(demand, node);
        for (size_t run = 0; run < gpus.run_count; run++) {
            const fp_gpu_card card = fp_gpu_card_of(&gpus, run);
            const int64_t served = fp_gpu_serves(&gpus, run);
            const bool unknown = card.why_unknown && spec->client.gpu_memory > 0;
            if (served < crowd && served < worst.served && !unknown)
                worst = (crowded_gpu){i, card.number, served, crowd};
        }
    }
    if (worst.served == FP_MANY)
        return FP_OK;
    return fp_warn_at(
        context, fp_at("client/num_gpus"), FP_CODE(gpu_memory_overcommitted),
        "Ray fills one GPU before the next and does not count its memory, so it can put "
        "%" PRId64 " client%s on GPU %" PRId64 " of node %s, which holds %" PRId64 ". %s",
        worst.crowd, fp_plural(worst.crowd), worst.gpu, fp_node_label(spec, worst.node).text,
        worst.served, advise_on_crowding(worst.served).text);
}

fp_status fp_warn_of_unknown_gpus(const fp_pool_spec *spec, fp_context *context)
{
    for (size_t i = 0; spec->client.gpu_memory > 0 && i < spec->node_count; i++) {
        const fp_node *node = &spec->nodes[i];
        if (node->num_gpus == 0 || !fp_takes_clients(node))
            continue;
        const fp_gpu_card *card = fp_unknown_card(node);
        if (card)
            return fp_warn_at(
                context, fp_at("nodes/%zu/gpu_memory", i), FP_CODE(gpu_memory_unknown),
                "GPU %" PRId64 " of node %s %s, so it gets no clients. Add gpu_memory "
                "for it.",
                card->number, fp_node_label(spec, i).text, card->why_unknown);
        if (!fp_knows_gpu_memory(node))
            return fp_warn_at(
                context, fp_at("nodes/%zu/gpu_memory", i), FP_CODE(gpu_memory_unknown),
                "Node %s has GPUs but lists no gpu_memory, so it gets no clients. Add "
                "gpu_memory for it.",
                fp_node_label(spec, i).text);
    }
    return FP_OK;
}

fp_status fp_warn_of_ray_packing(const fp_pool_plan *plan, const fp_pool_spec *spec,
                                 const fp_demand *demand, fp_context *context)
{
    FP_TRY(warn_of_crowding(spec, demand, context));
    return warn_of_stall(plan, spec, demand, context);
}

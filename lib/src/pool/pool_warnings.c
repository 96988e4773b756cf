#include "pool_warnings.h"

#include "wording.h"

/* Flower knows of no reserve, no memory and no devices. */
static double flower_actors(const fp_pool_spec *spec, double num_gpus)
{
    double actors = 0;
    for (size_t i = 0; i < spec->node_count; i++) {
        const fp_node *node = &spec->nodes[i];
        double each = trunc(node->num_cpus / spec->client.num_cpus);
        if (num_gpus > 0)
            each = fmin(each, trunc(node->num_gpus / fp_as_flower_reads(num_gpus)));
        actors += node->excluded ? 0 : (double)node->count * each;
    }
    return actors;
}

/* The largest fraction of which Ray and Flower both fit as many on a GPU as Ray does now, or 0. */
static double agreed_fraction(fp_wide request_units)
{
    if (request_units == 0 || request_units >= FP_UNITS)
        return 0;
    const int64_t per_gpu = FP_UNITS / (int64_t)request_units;
    int64_t units = FP_UNITS / per_gpu;
    units -= fp_as_flower_reads((double)units / FP_UNITS) * (double)per_gpu > 1;
    return (double)units / FP_UNITS;
}

static fp_path advise(const fp_pool_plan *plan, const fp_pool_spec *spec, const fp_demand *demand)
{
    const double fraction = agreed_fraction(demand->needs[FP_NEED_GPUS].units);
    if (fraction > 0 && flower_actors(spec, fraction) == (double)plan->pool_size)
        return fp_at("Set num_gpus to %s, which gives %" PRId64 " in both.",
                     fp_show_real(fraction).text, plan->pool_size);
    return fp_at("POST /v1/flower-settings gives the num_cpus and num_gpus to set instead.");
}

static fp_status warn_of_flower(const fp_pool_plan *plan, const fp_pool_spec *spec,
                                const fp_demand *demand, fp_context *context)
{
    if (spec->client.num_cpus == 0)
        return FP_OK;
    const double actors = flower_actors(spec, spec->client.num_gpus);
    if (actors == (double)plan->pool_size)
        return FP_OK;
    const bool over = actors > (double)plan->pool_size;
    return fp_warn(context, over ? FP_CODE(flower_overcounts) : FP_CODE(flower_undercounts),
                   "Flower would create %s actor%s where %" PRId64 " fit, so %s. %s",
                   fp_show_real(actors).text, fp_plural(actors == 1), plan->pool_size,
                   over ? "some would never start, or would overload their node"
                        : "part of the cluster would stand idle",
                   advise(plan, spec, demand).text);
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
    return fp_warn(context, FP_CODE(gpu_fragmentation),
                   "Ray may start fewer than %" PRId64 " actors: the GPU slivers left over on node "
                   "%s add up to a request, so Ray can keep choosing it when it is full. Set "
                   "num_gpus to %s, which fills each GPU.",
                   plan->pool_size, fp_node_label(spec, risky).text,
                   fp_show_real(agreed_fraction(demand->needs[FP_NEED_GPUS].units)).text);
}

fp_status fp_warn_of_unknown_gpus(const fp_pool_spec *spec, fp_context *context)
{
    for (size_t i = 0; spec->client.gpu_memory > 0 && i < spec->node_count; i++) {
        const fp_node *node = &spec->nodes[i];
        if (node->num_gpus == 0 || !fp_takes_clients(node))
            continue;
        const fp_gpu_card *card = fp_unknown_card(node);
        if (card)
            return fp_warn(context, FP_CODE(gpu_memory_unknown),
                           "GPU %" PRId64 " of node %s %s, so it gets no clients. Add gpu_memory "
                           "for it.",
                           card->number, fp_node_label(spec, i).text, card->why_unknown);
        if (!node->gpu_memory.list && node->gpu_memory.each == 0)
            return fp_warn(context, FP_CODE(gpu_memory_unknown),
                           "Node %s has GPUs but lists no gpu_memory, so it gets no clients. Add "
                           "gpu_memory for it.",
                           fp_node_label(spec, i).text);
    }
    return FP_OK;
}

fp_status fp_warn_of_pool(const fp_pool_plan *plan, const fp_pool_spec *spec,
                          const fp_demand *demand, fp_context *context)
{
    FP_TRY(fp_warn_of_unknown_gpus(spec, context));
    if (spec->scheduler != FP_SCHEDULER_RAY)
        return FP_OK;
    FP_TRY(warn_of_flower(plan, spec, demand, context));
    return warn_of_stall(plan, spec, demand, context);
}

#include "pool_warnings.h"

#include "gpu_warnings.h"

#include <fedplan/decimal.h>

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

static fp_path advise(const fp_pool_plan *plan, const fp_pool_spec *spec, const fp_demand *demand)
{
    const double fraction = fp_agreed_fraction(demand->needs[FP_NEED_GPUS].units);
    if (fraction > 0 && flower_actors(spec, fraction) == (double)plan->pool_size)
        return fp_at("Set num_gpus to %s, which gives %" PRId64 " in both.",
                     fp_show_real(fraction).text, plan->pool_size);
    return fp_at("POST /v1/flower-settings gives the num_cpus and num_gpus to set instead.");
}

/* Flower asks Ray for CPUs and GPUs alone, so those decide whether each actor starts. */
static const char *harm_of_too_many(const fp_pool_spec *spec, double actors)
{
    fp_demand asked;
    fp_demand_of(&asked, &(fp_pool_spec){.client = {.num_cpus = spec->client.num_cpus,
                                                    .num_gpus = spec->client.num_gpus}});
    double places = 0;
    for (size_t i = 0; i < spec->node_count; i++) {
        const fp_node *node = &spec->nodes[i];
        const fp_node counted = {.num_cpus = node->num_cpus, .num_gpus = node->num_gpus};
        const int64_t by_cpus = fp_node_holds(&asked, &counted, FP_NEED_CPUS);
        const int64_t by_gpus = fp_node_holds(&asked, &counted, FP_NEED_GPUS);
        places += node->excluded ? 0 : (double)node->count * (double)FP_MIN(by_cpus, by_gpus);
    }
    if (actors > places)
        return "some would never start. A round that sends one of them a client waits out its "
               "timeout, an hour by default, loses that client, and logs no failure";
    return "they would all start, and use up the reserve or run out of memory or of another "
           "resource that Flower does not count";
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
    return fp_warn_at(
        context, fp_at("client"), over ? FP_CODE(flower_overcounts) : FP_CODE(flower_undercounts),
        "Flower would create %s actor%s where %" PRId64 " fit, so %s. %s",
        fp_show_real(actors).text, fp_plural(actors == 1), plan->pool_size,
        over ? harm_of_too_many(spec, actors) : "part of the cluster would stand idle",
        advise(plan, spec, demand).text);
}

bool fp_reserves_uncounted(const fp_demand *demand, size_t need)
{
    if (demand->needs[need].units > 0 || (need == FP_NEED_GPU_MEMORY && !fp_uses_gpus(demand)))
        return false;
    for (size_t i = 0;
         need == FP_NEED_GPU_MEMORY && demand->gpu_reserves && i < demand->gpu_reserve_count; i++) {
        if (demand->gpu_reserves[i].bytes > 0 || demand->gpu_reserves[i].percent > 0)
            return true;
    }
    return fp_is_reserved(&demand->needs[need]);
}

static fp_status warn_of_uncounted_reserves(const fp_demand *demand, fp_context *context)
{
    for (size_t need = FP_NEED_MEMORY; need <= FP_NEED_GPU_MEMORY; need++) {
        const char *name = demand->needs[need].name;
        if (fp_reserves_uncounted(demand, need))
            FP_TRY(fp_warn_at(
                context, fp_at("client/%s", name), FP_CODE(memory_not_counted),
                "The client has no \"%s\", so the count cannot keep the reserve of "
                "it free. Give client.%s%s.",
                name, name,
                demand->scheduler == FP_SCHEDULER_KUBERNETES ? ", or a request in the pod" : ""));
    }
    return FP_OK;
}

fp_status fp_warn_of_pool(const fp_pool_plan *plan, const fp_pool_spec *spec,
                          const fp_demand *demand, fp_context *context)
{
    FP_TRY(fp_warn_of_unknown_gpus(spec, context));
    if (spec->scheduler == FP_SCHEDULER_RAY) {
        FP_TRY(warn_of_flower(plan, spec, demand, context));
        FP_TRY(fp_warn_of_ray_packing(plan, spec, demand, context));
    }
    return warn_of_uncounted_reserves(demand, context);
}

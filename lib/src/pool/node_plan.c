#include "node_plan.h"

static double amount_of(fp_wide units)
{
    return (units <= INT64_MAX ? (double)(int64_t)units : (double)units) / FP_UNITS;
}

static double idle_amount(const fp_demand *demand, const fp_node *node, size_t need,
                          int64_t clients)
{
    return amount_of(fp_free_units(demand, node, need) -
                     clients * fp_request_units(demand, node, need));
}

static double idle_gpu_memory(const fp_demand *demand, const fp_node *node, int64_t clients)
{
    const fp_gpu_runs gpus = fp_gpu_runs_of(demand, node);
    double total = 0;
    for (size_t i = 0; i < gpus.run_count; i++)
        total += (double)gpus.run_length * amount_of(fp_gpu_free_units(&gpus, i));
    const double gpus_each = fmax(demand->needs[FP_NEED_GPUS].amount, 1);
    const double used =
        (double)clients * gpus_each * amount_of(demand->needs[FP_NEED_GPU_MEMORY].units);
    return fp_round_to(fmax(total - used, 0), FP_UNITS);
}

static fp_status find_idle(fp_amounts *idle, const fp_demand *demand, const fp_node *node,
                           int64_t clients, fp_context *context)
{
    idle->num_cpus = idle_amount(demand, node, FP_NEED_CPUS, clients);
    idle->num_gpus = idle_amount(demand, node, FP_NEED_GPUS, clients);
    idle->memory = idle_amount(demand, node, FP_NEED_MEMORY, clients);
    idle->gpu_memory = idle_gpu_memory(demand, node, clients);
    if (node->unified_memory)
        idle->gpu_memory = fmin(idle->gpu_memory, idle->memory);

    const size_t count = demand->need_count - FP_NEED_CUSTOM;
    if (count == 0)
        return FP_OK;
    fp_resource *customs;
    FP_TRY(FP_ALLOC(context, customs, count));
    for (size_t need = FP_NEED_CUSTOM; need < demand->need_count; need++)
        customs[need - FP_NEED_CUSTOM] =
            (fp_resource){demand->needs[need].name, idle_amount(demand, node, need, clients)};
    idle->resources = (fp_resources){customs, count};
    return FP_OK;
}

static fp_status fill_gpus(fp_node_plan *plan, const fp_demand *demand, const fp_node *node,
                           fp_context *context)
{
    const fp_wide request = demand->needs[FP_NEED_GPUS].units;
    const fp_gpu_runs gpus = fp_gpu_runs_of(demand, node);
    const size_t count = gpus.run_count * (size_t)gpus.run_length;
    if (count > FP_MAX_LISTED_GPUS || !fp_uses_gpus(demand))
        return FP_OK;
    FP_TRY(FP_ALLOC(context, plan->gpu_places, 2 * count));
    plan->gpu_clients = plan->gpu_places + count;
    plan->gpu_count = count;
    int64_t unplaced = fp_at_most_many(plan->clients * FP_MAX(request / FP_UNITS, 1));
    for (size_t i = 0; i < count; i++) {
        const int64_t places = fp_gpu_holds(&gpus, gpus.run_count > 1 ? i : 0);
        plan->gpu_places[i] = FP_MIN(places, FP_MAX_INTEGER);
        plan->gpu_clients[i] = FP_MIN(places, unplaced);
        unplaced -= plan->gpu_clients[i];
    }
    return FP_OK;
}

fp_status fp_describe_node(fp_node_plan *plan, const fp_demand *demand, const fp_node *node,
                           fp_context *context)
{
    FP_TRY(fill_gpus(plan, demand, node, context));
    return find_idle(&plan->idle, demand, node, plan->clients, context);
}

double fp_free_cpus(const fp_demand *demand, const fp_node *node)
{
    return amount_of(fp_free_units(demand, node, FP_NEED_CPUS));
}

#include "capacity.h"

#include <string.h>

static fp_wide units_of(fp_scheduler scheduler, size_t need, double amount)
{
    if (scheduler == FP_SCHEDULER_RAY)
        return fp_wide_of(amount * FP_UNITS);
    return need == FP_NEED_CPUS ? fp_millis_up(amount) * (FP_UNITS / 1000)
                                : fp_wide_of(ceil(amount)) * FP_UNITS;
}

bool fp_is_device(const char *resource)
{
    static const char *const devices[] = {"NPU", "TPU", "HPU", "neuron_cores"};
    for (size_t i = 0; i < FP_COUNT_OF(devices); i++) {
        if (strcmp(resource, devices[i]) == 0)
            return true;
    }
    return false;
}

double fp_amount_named(const fp_resources *resources, const char *name)
{
    for (size_t i = 0; i < resources->count; i++) {
        if (strcmp(resources->items[i].name, name) == 0)
            return resources->items[i].amount;
    }
    return 0;
}

static void add_need(fp_demand *demand, const char *name, double amount, double reserved)
{
    const size_t need = demand->need_count++;
    demand->needs[need] = (fp_need){
        .name = name,
        .amount = amount,
        .units = demand->scheduler == FP_SCHEDULER_RAY ? fp_ray_request_units(amount)
                                                       : units_of(demand->scheduler, need, amount),
        .reserved_units = units_of(demand->scheduler, need, reserved),
        .on_devices = need == FP_NEED_GPUS || (need >= FP_NEED_CUSTOM && fp_is_device(name)),
    };
}

void fp_demand_of(fp_demand *demand, const fp_pool_spec *spec)
{
    const fp_amounts *client = &spec->client;
    const fp_amounts *reserve = &spec->reserve;
    demand->scheduler = spec->scheduler;
    demand->need_count = 0;
    add_need(demand, "num_cpus", client->num_cpus, reserve->num_cpus);
    /* Kubernetes shares no GPU by its memory, so a client that needs some takes a whole one. */
    const bool takes_whole_gpu = spec->scheduler == FP_SCHEDULER_KUBERNETES &&
                                 client->gpu_memory > 0 && client->num_gpus == 0;
    add_need(demand, "num_gpus", takes_whole_gpu ? 1 : client->num_gpus, reserve->num_gpus);
    add_need(demand, "memory", client->memory, reserve->memory);
    add_need(demand, "gpu_memory", client->gpu_memory, reserve->gpu_memory);
    for (size_t i = 0; i < client->resources.count; i++) {
        const fp_resource *custom = &client->resources.items[i];
        add_need(demand, custom->name, custom->amount,
                 fp_amount_named(&reserve->resources, custom->name));
    }
}

const char *fp_why_out(const fp_node *node)
{
    const bool detached =
        node->num_cpus == 0 && node->num_gpus == 0 && node->memory == 0 && !node->resources.count;
    return node->excluded ? node->excluded : detached ? "detached: it lists no resources" : NULL;
}

static fp_wide less_reserve(const fp_demand *demand, size_t need, double amount)
{
    const fp_wide units =
        units_of(demand->scheduler, need, amount) - demand->needs[need].reserved_units;
    return FP_MAX(units, 0);
}

fp_wide fp_free_units(const fp_demand *demand, const fp_node *node, size_t need)
{
    switch (need) {
    case FP_NEED_CPUS:
        return less_reserve(demand, need, node->num_cpus);
    case FP_NEED_GPUS:
        return less_reserve(demand, need, node->num_gpus);
    case FP_NEED_MEMORY:
        return less_reserve(demand, need, node->memory);
    default:
        return less_reserve(demand, need,
                            fp_amount_named(&node->resources, demand->needs[need].name));
    }
}

fp_wide fp_gpu_free_units(const fp_demand *demand, double gpu_memory)
{
    return less_reserve(demand, FP_NEED_GPU_MEMORY, gpu_memory);
}

fp_gpu_runs fp_gpu_runs_of(const fp_demand *demand, const fp_node *node)
{
    const fp_gpu_memory *memory = &node->gpu_memory;
    const int64_t gpus = fp_at_most_many(fp_free_units(demand, node, FP_NEED_GPUS) / FP_UNITS);
    if (memory->list)
        return (fp_gpu_runs){memory->list + (memory->count - (size_t)gpus), (size_t)gpus, 1};
    return (fp_gpu_runs){&memory->each, gpus > 0, gpus};
}

int64_t fp_gpu_holds(const fp_demand *demand, double gpu_memory)
{
    const fp_wide fraction = demand->needs[FP_NEED_GPUS].units;
    const fp_wide memory = demand->needs[FP_NEED_GPU_MEMORY].units;
    const fp_wide by_fraction = fraction ? FP_UNITS / FP_MIN(fraction, FP_UNITS) : FP_MANY;
    const fp_wide by_memory = memory ? fp_gpu_free_units(demand, gpu_memory) / memory : FP_MANY;
    return fp_at_most_many(FP_MIN(by_fraction, by_memory));
}

static int64_t gpus_hold(const fp_demand *demand, const fp_node *node)
{
    const fp_gpu_runs gpus = fp_gpu_runs_of(demand, node);
    fp_wide places = 0;
    for (size_t i = 0; i < gpus.run_count; i++)
        places += (fp_wide)gpus.run_length * fp_gpu_holds(demand, gpus.memory[i]);
    const fp_wide request = demand->needs[FP_NEED_GPUS].units;
    return fp_at_most_many(request > FP_UNITS ? places / (request / FP_UNITS) : places);
}

int64_t fp_node_holds(const fp_demand *demand, const fp_node *node, size_t need)
{
    const fp_wide request = demand->needs[need].units;
    if (request == 0)
        return FP_MANY;
    if (need == FP_NEED_GPU_MEMORY)
        return gpus_hold(demand, node);
    const fp_wide free_units = fp_free_units(demand, node, need);
    if (demand->needs[need].on_devices && request < FP_UNITS)
        return fp_at_most_many(free_units / FP_UNITS * (FP_UNITS / request));
    return fp_at_most_many(free_units / request);
}

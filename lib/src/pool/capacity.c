#include "capacity.h"

#include <string.h>

enum {
    MOST_GPUS_COUNTED = 1 << 30 /* keeps a product of GPUs and memory within an fp_wide */
};

static fp_wide units_of(fp_scheduler scheduler, size_t need, double amount)
{
    if (scheduler == FP_SCHEDULER_RAY)
        return fp_wide_of(amount * FP_UNITS);
    return need == FP_NEED_CPUS ? fp_millis_up(amount) * (FP_UNITS / 1000)
                                : fp_wide_of(ceil(amount)) * FP_UNITS;
}

bool fp_is_device(const char *resource)
{
    static const char *const devices[] = {"NPU", "TPU", "HPU", "neuron_cores", "RBLN"};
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

static int64_t millionths_of(double percent)
{
    return (int64_t)rint(percent * 10000);
}

static void add_need(fp_demand *demand, const char *name, double amount, double reserved,
                     double reserved_percent)
{
    const size_t need = demand->need_count++;
    demand->needs[need] = (fp_need){
        .name = name,
        .amount = amount,
        .units = demand->scheduler == FP_SCHEDULER_RAY ? fp_ray_request_units(amount)
                                                       : units_of(demand->scheduler, need, amount),
        .reserved_units = units_of(demand->scheduler, need, reserved),
        .reserved_millionths = millionths_of(reserved_percent),
        .on_devices = need == FP_NEED_GPUS || (need >= FP_NEED_CUSTOM && fp_is_device(name)),
    };
}

void fp_demand_of(fp_demand *demand, const fp_pool_spec *spec)
{
    const fp_amounts *client = &spec->client;
    const fp_amounts *reserve = &spec->reserve;
    const fp_amounts *percent = &spec->reserve_percent;
    demand->scheduler = spec->scheduler;
    demand->gpu_reserves = spec->gpu_reserves;
    demand->gpu_reserve_count = spec->gpu_reserve_count;
    demand->need_count = 0;
    add_need(demand, "num_cpus", client->num_cpus, reserve->num_cpus, percent->num_cpus);
    add_need(demand, "num_gpus", fp_gpus_asked(spec), reserve->num_gpus, percent->num_gpus);
    add_need(demand, "memory", client->memory, reserve->memory, percent->memory);
    add_need(demand, "gpu_memory", client->gpu_memory, reserve->gpu_memory, percent->gpu_memory);
    for (size_t i = 0; i < client->resources.count; i++) {
        const fp_resource *custom = &client->resources.items[i];
        add_need(demand, custom->name, custom->amount,
                 fp_amount_named(&reserve->resources, custom->name),
                 fp_amount_named(&percent->resources, custom->name));
    }
}

const char *fp_why_out(const fp_node *node)
{
    const bool detached =
        node->num_cpus == 0 && node->num_gpus == 0 && node->memory == 0 && !node->resources.count;
    return node->excluded ? node->excluded : detached ? "detached: it lists no resources" : NULL;
}

static double listed_gpu_memory(const fp_node *node, size_t gpu)
{
    const fp_gpu_memory *memory = &node->gpu_memory;
    return !memory->list ? memory->each : gpu < memory->count ? memory->list[gpu] : 0;
}

double fp_memory_of(const fp_node *node)
{
    return node->unified_memory && node->memory == 0 ? listed_gpu_memory(node, 0) : node->memory;
}

double fp_gpu_memory_of(const fp_node *node, size_t gpu)
{
    const double listed = listed_gpu_memory(node, gpu);
    const bool is_known = listed > 0 || (node->gpu_cards && !node->gpu_cards[gpu].why_unknown);
    return node->unified_memory && !is_known ? node->memory : listed;
}

bool fp_knows_gpu_memory(const fp_node *node)
{
    return node->gpu_memory.list ? !fp_unknown_card(node) : fp_gpu_memory_of(node, 0) > 0;
}

const fp_gpu_card *fp_unknown_card(const fp_node *node)
{
    if (node->unified_memory && node->memory > 0)
        return NULL;
    for (size_t i = 0; node->gpu_cards && i < node->gpu_memory.count; i++) {
        if (node->gpu_cards[i].why_unknown)
            return &node->gpu_cards[i];
    }
    return NULL;
}

/* Rounded up to a multiple of `step`. */
static fp_wide share_of(fp_wide units, int64_t millionths, int64_t step)
{
    const int64_t divisor = 1000000 * step;
    return millionths ? (units * millionths + divisor - 1) / divisor * step : 0;
}

static fp_wide less_reserve(const fp_demand *demand, size_t need, double amount)
{
    const fp_need *kept = &demand->needs[need];
    const fp_wide listed = units_of(demand->scheduler, need, amount);
    const fp_wide share =
        share_of(listed, kept->reserved_millionths, kept->on_devices ? FP_UNITS : 1);
    return FP_MAX(listed - kept->reserved_units - share, 0);
}

fp_wide fp_request_units(const fp_demand *demand, const fp_node *node, size_t need)
{
    const fp_need *needs = demand->needs;
    if (need != FP_NEED_MEMORY || !node->unified_memory)
        return needs[need].units;
    const fp_wide gpus = FP_MIN(needs[FP_NEED_GPUS].units / FP_UNITS, MOST_GPUS_COUNTED);
    return needs[need].units + FP_MAX(gpus, 1) * needs[FP_NEED_GPU_MEMORY].units;
}

/* With unified memory, what is kept back on a GPU is kept back from the clients' memory too. */
static fp_wide free_memory_units(const fp_demand *demand, const fp_node *node)
{
    fp_wide units = less_reserve(demand, FP_NEED_MEMORY, fp_memory_of(node));
    if (!node->unified_memory)
        return units;
    const fp_gpu_runs gpus = fp_gpu_runs_of(demand, node);
    for (size_t run = 0; run < gpus.run_count && units > 0; run++) {
        const fp_wide listed = units_of(demand->scheduler, FP_NEED_GPU_MEMORY,
                                        fp_gpu_memory_of(node, gpus.first_gpu + run));
        units -=
            FP_MIN(gpus.run_length, MOST_GPUS_COUNTED) * (listed - fp_gpu_free_units(&gpus, run));
    }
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
        return free_memory_units(demand, node);
    default:
        return less_reserve(demand, need,
                            fp_amount_named(&node->resources, demand->needs[need].name));
    }
}

fp_gpu_runs fp_gpu_runs_of(const fp_demand *demand, const fp_node *node)
{
    const int64_t gpus = fp_at_most_many(fp_free_units(demand, node, FP_NEED_GPUS) / FP_UNITS);
    const bool has_reserves =
        demand->gpu_reserves && (double)demand->gpu_reserve_count == node->num_gpus;
    if (node->gpu_memory.list || has_reserves)
        return (fp_gpu_runs){demand, node, (size_t)node->num_gpus - (size_t)gpus, (size_t)gpus, 1};
    return (fp_gpu_runs){demand, node, 0, gpus > 0, gpus};
}

fp_gpu_card fp_gpu_card_of(const fp_gpu_runs *gpus, size_t run)
{
    const size_t gpu = gpus->first_gpu + run;
    return gpus->node->gpu_cards ? gpus->node->gpu_cards[gpu]
                                 : (fp_gpu_card){.number = (int64_t)gpu};
}

fp_wide fp_gpu_free_units(const fp_gpu_runs *gpus, size_t run)
{
    const fp_demand *demand = gpus->demand;
    const size_t gpu = gpus->first_gpu + run;
    const double bytes = fp_gpu_memory_of(gpus->node, gpu);
    const fp_wide units = less_reserve(demand, FP_NEED_GPU_MEMORY, bytes);
    if (!demand->gpu_reserves || (double)demand->gpu_reserve_count != gpus->node->num_gpus)
        return units;
    const fp_gpu_reserve *own = &demand->gpu_reserves[gpu];
    const fp_wide listed = units_of(demand->scheduler, FP_NEED_GPU_MEMORY, bytes);
    const fp_wide kept = units_of(demand->scheduler, FP_NEED_GPU_MEMORY, own->bytes) +
                         share_of(listed, millionths_of(own->percent), 1);
    return FP_MAX(units - kept, 0);
}

int64_t fp_gpu_serves(const fp_gpu_runs *gpus, size_t run)
{
    const fp_wide memory = gpus->demand->needs[FP_NEED_GPU_MEMORY].units;
    const int64_t by_memory =
        memory ? fp_at_most_many(fp_gpu_free_units(gpus, run) / memory) : FP_MANY;
    const fp_compute_mode mode = fp_gpu_card_of(gpus, run).mode;
    if (mode == FP_COMPUTE_PROHIBITED)
        return 0;
    return mode == FP_COMPUTE_EXCLUSIVE ? FP_MIN(by_memory, 1) : by_memory;
}

int64_t fp_gpu_holds(const fp_gpu_runs *gpus, size_t run)
{
    const int64_t by_fraction = fp_fractions_per_gpu(gpus->demand->needs[FP_NEED_GPUS].units);
    const int64_t served = fp_gpu_serves(gpus, run);
    return FP_MIN(by_fraction, served);
}

static int64_t gpus_hold(const fp_demand *demand, const fp_node *node)
{
    const fp_gpu_runs gpus = fp_gpu_runs_of(demand, node);
    fp_wide places = 0;
    for (size_t i = 0; i < gpus.run_count; i++)
        places += (fp_wide)gpus.run_length * fp_gpu_holds(&gpus, i);
    const fp_wide request = demand->needs[FP_NEED_GPUS].units;
    return fp_at_most_many(request > FP_UNITS ? places / (request / FP_UNITS) : places);
}

int64_t fp_node_holds(const fp_demand *demand, const fp_node *node, size_t need)
{
    const fp_wide request = fp_request_units(demand, node, need);
    if (request == 0)
        return FP_MANY;
    /* With no GPU memory to weigh, a card's compute mode is a limit of num_gpus. */
    const bool by_cards =
        need == FP_NEED_GPUS && node->gpu_cards && demand->needs[FP_NEED_GPU_MEMORY].units == 0;
    if (need == FP_NEED_GPU_MEMORY || by_cards)
        return gpus_hold(demand, node);
    const fp_wide free_units = fp_free_units(demand, node, need);
    if (demand->needs[need].on_devices && request < FP_UNITS)
        return fp_at_most_many(free_units / FP_UNITS * (FP_UNITS / request));
    return fp_at_most_many(free_units / request);
}

int64_t fp_node_holds_apart_from_gpus(const fp_demand *demand, const fp_node *node)
{
    int64_t fewest = FP_MANY;
    for (size_t need = 0; need < demand->need_count; need++) {
        if (need == FP_NEED_GPUS || need == FP_NEED_GPU_MEMORY)
            continue;
        const int64_t holds = fp_node_holds(demand, node, need);
        fewest = FP_MIN(fewest, holds);
    }
    return fewest;
}

#include "pool_check.h"

#include "base/check.h"
#include "capacity.h"
#include "wording.h"

#include <fedplan/decimal.h>

#include <string.h>

enum {
    STEPS_PER_LISTED_GPU = 40 /* for all of a plan's passes. Nodes may share one list. */
};

fp_status fp_check_amount(fp_context *context, const char *member, double amount)
{
    if (amount > FP_MAX_AMOUNT)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("%s", member), "is %s, and the limit is 8Ei",
                       fp_show_real(amount).text);
    return fp_check_real(context, member, amount, 0, FP_MAX_AMOUNT);
}

fp_status fp_check_resources(const fp_resources *resources, size_t limit, fp_context *context)
{
    FP_TRY(fp_check_list(context, "", resources->items, resources->count, 0, limit));
    for (size_t i = 0; i < resources->count; i++) {
        const fp_resource *resource = &resources->items[i];
        if (!resource->name || !resource->name[0])
            return fp_fail(context, FP_INVALID, FP_HERE, "has an amount with no name");
        FP_TRY_IN(context, fp_at_key(resource->name),
                  fp_check_amount(context, "", resource->amount));
    }
    return FP_OK;
}

static fp_status check_divisible(fp_context *context, const char *member, double amount)
{
    if (amount == 0 || (amount >= 1.0 / FP_UNITS && amount <= FP_MAX_AMOUNT))
        return FP_OK;
    FP_TRY(fp_check_amount(context, member, amount));
    return fp_fail(context, FP_INVALID, fp_at("%s", member),
                   "must be 0 or at least 0.0001, the least that Ray counts, not %s",
                   fp_show_real(amount).text);
}

/* When a count of devices may have a fraction. */
typedef enum device_rule {
    WHOLE_ON_NODE,
    WHOLE_ABOVE_ONE,
    WHOLE_IN_KUBERNETES,
} device_rule;

static fp_status check_devices(fp_context *context, const char *member, double amount,
                               device_rule rule)
{
    static const char *const reasons[] = {
        [WHOLE_ON_NODE] = "a node has, and keeps back, only whole devices",
        [WHOLE_ABOVE_ONE] = "Ray gives a client part of one device, or whole ones",
        [WHOLE_IN_KUBERNETES] = "Kubernetes gives a pod only whole devices",
    };
    FP_TRY(check_divisible(context, member, amount));
    if (amount == trunc(amount) || (rule == WHOLE_ABOVE_ONE && amount < 1))
        return FP_OK;
    return fp_fail(context, FP_INVALID, fp_at("%s", member), "cannot be %s, since %s: use %s or %s",
                   fp_show_real(amount).text, reasons[rule], fp_show_real(floor(amount)).text,
                   fp_show_real(ceil(amount)).text);
}

/* Of the devices other than GPUs, Ray shares only an NPU. */
static fp_status check_accelerator(const fp_resource *asked, fp_context *context)
{
    const double count = asked->amount;
    if (strcmp(asked->name, "TPU") == 0 && count != 0 && count != 1 && count != 2 && count != 4 &&
        count != 8)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "cannot be %s, since Ray gives a client 1, 2, 4 or 8 TPU chips",
                       fp_show_real(count).text);
    if (fp_is_device(asked->name) && strcmp(asked->name, "NPU") != 0 && count != trunc(count))
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "cannot be %s, since Ray gives a client only whole ones: use %s",
                       fp_show_real(count).text, fp_show_real(ceil(count)).text);
    return FP_OK;
}

static fp_status check_custom(const fp_resource *custom, device_rule rule, fp_context *context)
{
    static const char *const fields[][2] = {
        {"CPU", "num_cpus"},      {"GPU", "num_gpus"},      {"memory", "memory"},
        {"num_cpus", "num_cpus"}, {"num_gpus", "num_gpus"}, {"gpu_memory", "gpu_memory"},
    };
    for (size_t i = 0; i < FP_COUNT_OF(fields); i++) {
        if (strcmp(custom->name, fields[i][0]) == 0)
            return fp_fail(context, FP_INVALID, FP_HERE,
                           "is no custom resource: give it as \"%s\", beside \"resources\"",
                           fields[i][1]);
    }
    if (rule == WHOLE_ABOVE_ONE)
        FP_TRY(check_accelerator(custom, context));
    return fp_is_device(custom->name) ? check_devices(context, "", custom->amount, rule)
                                      : check_divisible(context, "", custom->amount);
}

static fp_status check_customs(const fp_resources *resources, size_t limit, device_rule rule,
                               fp_context *context)
{
    FP_TRY(fp_check_resources(resources, limit, context));
    for (size_t i = 0; i < resources->count; i++)
        FP_TRY_IN(context, fp_at_key(resources->items[i].name),
                  check_custom(&resources->items[i], rule, context));
    return FP_OK;
}

static fp_status check_amounts(const fp_amounts *amounts, size_t custom_limit, device_rule rule,
                               fp_context *context)
{
    FP_TRY(check_divisible(context, "num_cpus", amounts->num_cpus));
    FP_TRY(check_devices(context, "num_gpus", amounts->num_gpus, rule));
    FP_TRY(check_divisible(context, "memory", amounts->memory));
    FP_TRY(check_divisible(context, "gpu_memory", amounts->gpu_memory));
    FP_TRY_IN(context, fp_at("resources"),
              check_customs(&amounts->resources, custom_limit, rule, context));
    return FP_OK;
}

static fp_status check_node(const fp_node *node, fp_context *context)
{
    FP_TRY(fp_check_count(context, "count", node->count, 0, FP_MAX_NODES));
    const fp_gpu_memory *gpu_memory = &node->gpu_memory;
    const fp_amounts amounts = {node->num_cpus, node->num_gpus, node->memory, gpu_memory->each,
                                node->resources};
    FP_TRY(check_amounts(&amounts, SIZE_MAX, WHOLE_ON_NODE, context));
    FP_TRY(fp_check_count(context, "max_clients", node->max_clients, 0, FP_MANY));
    FP_TRY(fp_check_amount(context, "host_cpus", node->host_cpus));
    if (!gpu_memory->list && node->gpu_cards)
        return fp_fail(context, FP_INVALID, fp_at("gpu_cards"), "needs gpu_memory as a list");
    if (!gpu_memory->list)
        return FP_OK;
    FP_TRY(fp_spend(context, STEPS_PER_LISTED_GPU * (int64_t)gpu_memory->count));
    if ((double)gpu_memory->count != node->num_gpus)
        return fp_fail(context, FP_INVALID, fp_at("gpu_memory"),
                       "lists %zu, but num_gpus is %s: give an amount for each GPU, or one for all",
                       gpu_memory->count, fp_show_real(node->num_gpus).text);
    for (size_t i = 0; i < gpu_memory->count; i++)
        FP_TRY_IN(context, fp_at("gpu_memory/%zu", i),
                  check_divisible(context, "", gpu_memory->list[i]));
    return FP_OK;
}

static fp_status check_client(const fp_amounts *client, fp_scheduler scheduler, fp_context *context)
{
    const device_rule rule = scheduler == FP_SCHEDULER_RAY ? WHOLE_ABOVE_ONE : WHOLE_IN_KUBERNETES;
    FP_TRY(check_amounts(client, FP_MAX_CLIENT_RESOURCES, rule, context));
    double total = client->num_cpus + client->num_gpus + client->memory + client->gpu_memory;
    for (size_t i = 0; i < client->resources.count; i++)
        total += client->resources.items[i].amount;
    if (total == 0)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "requests nothing, so the pool has no limit: set num_cpus, or another "
                       "resource, above 0");
    return FP_OK;
}

static fp_status check_percent(fp_context *context, const char *member, double percent)
{
    if (percent >= 0 && percent <= 100)
        return FP_OK;
    return fp_fail(context, FP_INVALID, fp_at("%s", member), "must be from 0%% to 100%%, not %s%%",
                   fp_show_real(percent).text);
}

static fp_status check_percents(const fp_amounts *percent, fp_context *context)
{
    FP_TRY(check_percent(context, "num_cpus", percent->num_cpus));
    FP_TRY(check_percent(context, "num_gpus", percent->num_gpus));
    FP_TRY(check_percent(context, "memory", percent->memory));
    FP_TRY(check_percent(context, "gpu_memory", percent->gpu_memory));
    const fp_resources *customs = &percent->resources;
    FP_TRY_IN(context, fp_at("resources"),
              fp_check_resources(customs, FP_MAX_CLIENT_RESOURCES, context));
    for (size_t i = 0; i < customs->count; i++)
        FP_TRY_IN(context, fp_at("resources/%.150s", fp_at_key(customs->items[i].name).text),
                  check_percent(context, "", customs->items[i].amount));
    return FP_OK;
}

static fp_status check_gpu_reserves(const fp_pool_spec *spec, fp_context *context)
{
    const size_t count = spec->gpu_reserve_count;
    for (size_t i = 0; i < count; i++) {
        FP_TRY_IN(context, fp_at("%zu", i),
                  check_divisible(context, "", spec->gpu_reserves[i].bytes));
        FP_TRY_IN(context, fp_at("%zu", i),
                  check_percent(context, "", spec->gpu_reserves[i].percent));
    }
    for (size_t i = 0; i < spec->node_count; i++) {
        const fp_node *node = &spec->nodes[i];
        if (node->num_gpus == (double)count)
            FP_TRY(fp_spend(context, STEPS_PER_LISTED_GPU * (int64_t)count));
        else if (node->num_gpus > 0 && fp_takes_clients(node))
            return fp_fail(context, FP_INVALID, FP_HERE,
                           "lists %zu, but node %s has %s GPU%s: give an amount for each GPU, or "
                           "one for all",
                           count, fp_node_label(spec, i).text, fp_show_real(node->num_gpus).text,
                           fp_plural(node->num_gpus == 1));
    }
    return FP_OK;
}

static fp_status check_reserve(const fp_pool_spec *spec, fp_context *context)
{
    FP_TRY(check_amounts(&spec->reserve, FP_MAX_CLIENT_RESOURCES, WHOLE_ON_NODE, context));
    FP_TRY(check_percents(&spec->reserve_percent, context));
    if (spec->gpu_reserves)
        FP_TRY_IN(context, fp_at("gpu_memory"), check_gpu_reserves(spec, context));
    return FP_OK;
}

fp_status fp_check_pool_spec(const fp_pool_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_choice(context, "scheduler", spec->scheduler, FP_SCHEDULER_KUBERNETES));
    FP_TRY(fp_check_list(context, "nodes", spec->nodes, spec->node_count, 1, FP_MAX_NODES));
    FP_TRY_IN(context, fp_at("client"), check_client(&spec->client, spec->scheduler, context));
    int64_t machines = 0;
    size_t customs = 0;
    for (size_t i = 0; i < spec->node_count; i++) {
        FP_TRY_IN(context, fp_at("nodes/%zu", i), check_node(&spec->nodes[i], context));
        machines += spec->nodes[i].count;
        customs += spec->nodes[i].resources.count + 1;
    }
    FP_TRY_IN(context, fp_at("reserve"), check_reserve(spec, context));
    if (machines > FP_MAX_NODES)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("nodes"),
                       "adds up to %" PRId64 " machines, and the limit is %d", machines,
                       FP_MAX_NODES);
    /* Each of the client's custom resources is looked up on each node. */
    return fp_spend(context, (int64_t)(4 * customs * spec->client.resources.count));
}

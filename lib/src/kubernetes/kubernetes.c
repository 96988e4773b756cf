/*
 * Turns a cluster's listings into a pool spec. Each node starts with its allocatable resources,
 * and each pod that is bound to it takes its request off them. What is left becomes the pool's
 * node, and the request of the client's pod becomes the pool's client.
 */
#include "matching.h"

#include <stdlib.h>
#include <string.h>

/* A node, and what is free on it in thousandths of each column. */
typedef struct host_state {
    const char *name;
    size_t index;
    fp_wide *free_millis;
} host_state;

static int by_name(const void *a, const void *b)
{
    return strcmp(((const host_state *)a)->name, ((const host_state *)b)->name);
}

/* Sorts the hosts by name, so that each pod finds its own quickly. */
static fp_status list_hosts(host_state *hosts, const fp_kubernetes_spec *spec,
                            const fp_columns *columns, fp_context *context)
{
    fp_wide *millis;
    FP_TRY(FP_ALLOC(context, millis, spec->node_count * columns->count));
    for (size_t i = 0; i < spec->node_count; i++) {
        hosts[i] = (host_state){spec->nodes[i].name, i, millis + i * columns->count};
        fp_node_allocatable(hosts[i].free_millis, &spec->nodes[i], columns);
    }
    qsort(hosts, spec->node_count, sizeof *hosts, by_name);
    for (size_t i = 1; i < spec->node_count; i++) {
        if (by_name(&hosts[i - 1], &hosts[i]) == 0)
            return fp_fail(
                context, FP_INVALID, fp_at("nodes"),
                "lists \"%.100s\" twice, so its pods cannot be placed: give each node once",
                hosts[i].name);
    }
    return FP_OK;
}

static fp_status subtract_running_pods(const host_state *hosts, const fp_kubernetes_spec *spec,
                                       const fp_columns *columns, fp_context *context)
{
    for (const fp_pod *pod = spec->pods; pod && pod < spec->pods + spec->pod_count; pod++) {
        if (pod->finished || !pod->node_name)
            continue;
        const host_state *host = bsearch(&(host_state){.name = pod->node_name}, hosts,
                                         spec->node_count, sizeof *hosts, by_name);
        if (!host)
            continue;
        const size_t parts = 1 + pod->container_count + pod->init_container_count;
        FP_TRY(fp_spend(context, (int64_t)(8 * parts * columns->count)));
        fp_wide request[FP_MAX_COLUMNS];
        fp_pod_request(request, pod, columns);
        for (size_t column = 0; column < columns->count; column++)
            host->free_millis[column] -= request[column];
    }
    return FP_OK;
}

/* An overcommitted node has less than nothing left, which counts as 0. */
static double amount_of(fp_wide millis)
{
    const fp_wide whole = millis / 1000;
    return millis < 0 ? 0 : millis % 1000 ? (double)millis / 1000 : (double)whole;
}

static fp_status amounts_of(fp_amounts *amounts, const fp_wide *millis, const fp_columns *columns,
                            fp_context *context)
{
    const size_t count = columns->count - FP_COLUMN_CUSTOM;
    fp_resource *customs;
    FP_TRY(FP_ALLOC(context, customs, count));
    for (size_t column = FP_COLUMN_CUSTOM; column < columns->count; column++)
        customs[column - FP_COLUMN_CUSTOM] =
            (fp_resource){columns->names[column], amount_of(millis[column])};
    *amounts = (fp_amounts){.num_cpus = amount_of(millis[FP_COLUMN_CPU]),
                            .num_gpus = amount_of(millis[FP_COLUMN_GPU]),
                            .memory = amount_of(millis[FP_COLUMN_MEMORY]),
                            .resources = {customs, count}};
    return FP_OK;
}

static fp_status client_of(fp_amounts *client, const fp_kubernetes_spec *spec,
                           const fp_columns *columns, fp_context *context)
{
    const fp_pod plain = {.overhead = spec->client.resources};
    fp_wide request[FP_MAX_COLUMNS];
    fp_pod_request(request, spec->pod ? spec->pod : &plain, columns);
    FP_TRY(amounts_of(client, request, columns, context));
    if (!spec->pod) {
        const fp_resources customs = client->resources;
        *client = spec->client;
        client->resources = customs;
    }
    return FP_OK;
}

static fp_status node_of(fp_node *node, const host_state *host, const fp_kubernetes_spec *spec,
                         const fp_columns *columns, fp_context *context)
{
    const fp_kubernetes_node *listed = &spec->nodes[host->index];
    fp_amounts left;
    FP_TRY(amounts_of(&left, host->free_millis, columns, context));
    *node = (fp_node){
        .name = host->name,
        .count = 1,
        .num_cpus = left.num_cpus,
        .num_gpus = left.num_gpus,
        .memory = left.memory,
        .resources = left.resources,
        .host_cpus = fmax(listed->capacity_cpus, fp_amount_named(&listed->allocatable, "cpu"))};
    return FP_OK;
}

static fp_status filter_nodes(fp_node *nodes, const fp_kubernetes_spec *spec, fp_context *context)
{
    fp_node_filter filter;
    FP_TRY(fp_prepare_node_filter(&filter, spec, context));
    for (size_t i = 0; i < spec->node_count; i++)
        FP_TRY(fp_filter_node(&nodes[i].excluded, &spec->nodes[i], &filter, context));
    return FP_OK;
}

fp_status fp_kubernetes_pool(fp_pool_spec *pool, fp_node **nodes, const fp_kubernetes_spec *spec,
                             fp_context *context)
{
    FP_TRY(fp_check_kubernetes_spec(spec, context));
    fp_columns columns;
    FP_TRY(fp_columns_of(&columns, spec, context));

    host_state *hosts;
    FP_TRY(FP_ALLOC(context, hosts, spec->node_count));
    FP_TRY(list_hosts(hosts, spec, &columns, context));
    FP_TRY(subtract_running_pods(hosts, spec, &columns, context));

    FP_TRY(FP_ALLOC(context, *nodes, spec->node_count));
    for (size_t i = 0; i < spec->node_count; i++)
        FP_TRY(node_of(&(*nodes)[hosts[i].index], &hosts[i], spec, &columns, context));
    FP_TRY(filter_nodes(*nodes, spec, context));
    *pool = (fp_pool_spec){
        .nodes = *nodes, .node_count = spec->node_count, .scheduler = FP_SCHEDULER_KUBERNETES};
    FP_TRY(client_of(&pool->client, spec, &columns, context));
    FP_TRY(fp_warn_of_requests(spec, &pool->client, context));
    return fp_explain_other_gpus(pool, *nodes, spec, &columns, context);
}

#include "rules.h"

#include <stdlib.h>
#include <string.h>

/* A node, and what is free on it in thousandths of each column. */
typedef struct account {
    const char *name;
    size_t index;
    fp_wide *free_millis;
} account;

static int by_name(const void *a, const void *b)
{
    return strcmp(((const account *)a)->name, ((const account *)b)->name);
}

/* Sorted by name. */
static fp_status open_accounts(account *accounts, const fp_kubernetes_spec *spec,
                               const fp_columns *columns, fp_context *context)
{
    fp_wide *millis;
    FP_TRY(FP_ALLOC(context, millis, spec->node_count * columns->count));
    for (size_t i = 0; i < spec->node_count; i++) {
        accounts[i] = (account){spec->nodes[i].name, i, millis + i * columns->count};
        fp_node_allocatable(accounts[i].free_millis, &spec->nodes[i], columns);
    }
    qsort(accounts, spec->node_count, sizeof *accounts, by_name);
    for (size_t i = 1; i < spec->node_count; i++) {
        if (by_name(&accounts[i - 1], &accounts[i]) == 0)
            return fp_fail(
                context, FP_INVALID, fp_at("nodes"),
                "lists \"%.100s\" twice, so its pods cannot be placed: give each node once",
                accounts[i].name);
    }
    return FP_OK;
}

static fp_status charge_pods(const account *accounts, const fp_kubernetes_spec *spec,
                             const fp_columns *columns, fp_context *context)
{
    for (const fp_pod *pod = spec->pods; pod && pod < spec->pods + spec->pod_count; pod++) {
        if (pod->finished || !pod->node_name)
            continue;
        const account *host = bsearch(&(account){.name = pod->node_name}, accounts,
                                      spec->node_count, sizeof *accounts, by_name);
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

/* A node may be overcommitted, which leaves it nothing. */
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

static fp_status node_of(fp_node *node, const account *host, const fp_kubernetes_spec *spec,
                         const fp_columns *columns, fp_context *context)
{
    fp_amounts left;
    FP_TRY(amounts_of(&left, host->free_millis, columns, context));
    *node = (fp_node){.name = host->name,
                      .count = 1,
                      .num_cpus = left.num_cpus,
                      .num_gpus = left.num_gpus,
                      .memory = left.memory,
                      .resources = left.resources};
    return fp_filter_node(&node->excluded, &spec->nodes[host->index],
                          spec->pod ? spec->pod : &(fp_pod){0}, context);
}

fp_status fp_kubernetes_pool(fp_pool_spec *pool, fp_node **nodes, const fp_kubernetes_spec *spec,
                             fp_context *context)
{
    FP_TRY(fp_check_kubernetes_spec(spec, context));
    fp_columns columns;
    FP_TRY(fp_columns_of(&columns, spec, context));

    account *accounts;
    FP_TRY(FP_ALLOC(context, accounts, spec->node_count));
    FP_TRY(open_accounts(accounts, spec, &columns, context));
    FP_TRY(charge_pods(accounts, spec, &columns, context));

    FP_TRY(FP_ALLOC(context, *nodes, spec->node_count));
    for (size_t i = 0; i < spec->node_count; i++)
        FP_TRY(node_of(&(*nodes)[accounts[i].index], &accounts[i], spec, &columns, context));
    *pool = (fp_pool_spec){
        .nodes = *nodes, .node_count = spec->node_count, .scheduler = FP_SCHEDULER_KUBERNETES};
    return client_of(&pool->client, spec, &columns, context);
}

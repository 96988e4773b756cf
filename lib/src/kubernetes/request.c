/*
 * What a pod requests, as the scheduler adds it up. Amounts are kept in thousandths, in a row with
 * one column for each resource that the client asks for.
 */
#include "rules.h"

#define NOT_SET (-1)

static bool is_gpu(const char *name)
{
    return strcmp(name, "nvidia.com/gpu") == 0 || strcmp(name, "amd.com/gpu") == 0;
}

size_t fp_column_named(const fp_columns *columns, const char *name)
{
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->names[i] && strcmp(columns->names[i], name) == 0)
            return i;
    }
    return !columns->names[FP_COLUMN_GPU] && is_gpu(name) ? FP_COLUMN_GPU : FP_NO_COLUMN;
}

/* A name past the limit is counted but not kept, so that the caller can refuse the pod. */
static void add_column(fp_columns *columns, const char *name)
{
    if (columns->count > FP_MAX_COLUMNS)
        return;
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->names[i] && strcmp(columns->names[i], name) == 0)
            return;
    }
    if (columns->count < FP_MAX_COLUMNS)
        columns->names[columns->count] = name;
    columns->count++;
}

static void add_pod_columns(fp_columns *columns, const fp_resources *resources)
{
    for (size_t i = 0; i < resources->count; i++) {
        const fp_resource *resource = &resources->items[i];
        if (resource->amount > 0 && !columns->names[FP_COLUMN_GPU] && is_gpu(resource->name))
            columns->names[FP_COLUMN_GPU] = resource->name;
        if (resource->amount > 0)
            add_column(columns, resource->name);
    }
}

static void add_requirement_columns(fp_columns *columns, const fp_requirements *requirements)
{
    add_pod_columns(columns, &requirements->requests);
    add_pod_columns(columns, &requirements->limits);
}

fp_status fp_columns_of(fp_columns *columns, const fp_kubernetes_spec *spec, fp_context *context)
{
    *columns = (fp_columns){{"cpu", "memory"}, FP_COLUMN_CUSTOM};
    const fp_pod *pod = spec->pod;
    if (pod) {
        for (size_t i = 0; i < pod->container_count; i++)
            add_requirement_columns(columns, &pod->containers[i].resources);
        for (size_t i = 0; i < pod->init_container_count; i++)
            add_requirement_columns(columns, &pod->init_containers[i].resources);
        add_requirement_columns(columns, &pod->resources);
        add_pod_columns(columns, &pod->overhead);
    } else {
        for (size_t i = 0; i < spec->client.resources.count; i++)
            add_column(columns, spec->client.resources.items[i].name);
    }
    add_column(columns, "pods");
    if (columns->count > FP_MAX_COLUMNS)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("%s", pod ? "pod" : "client/resources"),
                       "requests more than %d custom resources, which is the limit",
                       FP_MAX_CLIENT_RESOURCES - 1);
    return FP_OK;
}

static void fill(fp_wide *millis, const fp_columns *columns, fp_wide value)
{
    for (size_t i = 0; i < columns->count; i++)
        millis[i] = value;
}

/* Overwrites the columns that are listed. */
static void put(fp_wide *millis, const fp_resources *resources, const fp_columns *columns)
{
    for (size_t i = 0; i < resources->count; i++) {
        const size_t column = fp_column_named(columns, resources->items[i].name);
        const double amount = resources->items[i].amount;
        /* A node that has changed its cards keeps the old maker's resource, at 0. */
        const bool hides_gpus = column == FP_COLUMN_GPU && amount == 0 && millis[column] > 0;
        if (column != FP_NO_COLUMN && !hides_gpus)
            millis[column] = fp_millis_up(amount);
    }
}

static void raise_to(fp_wide *millis, const fp_resources *resources, const fp_columns *columns)
{
    fp_wide listed[FP_MAX_COLUMNS];
    fill(listed, columns, NOT_SET);
    put(listed, resources, columns);
    for (size_t column = 0; column < columns->count; column++)
        millis[column] = FP_MAX(millis[column], listed[column]);
}

/* Fills a row with what one container of the pod counts for. */
typedef void container_reader(fp_wide *millis, const fp_container *container, const fp_pod *pod,
                              const fp_columns *columns);

static void container_limit(fp_wide *millis, const fp_container *container, const fp_pod *pod,
                            const fp_columns *columns)
{
    (void)pod;
    fill(millis, columns, NOT_SET);
    put(millis, &container->resources.limits, columns);
}

/*
 * A limit with no request is the request. While a container is being resized, it holds the most of
 * its spec and its status. A resize that the node has found infeasible holds nothing.
 */
static void container_request(fp_wide *millis, const fp_container *container, const fp_pod *pod,
                              const fp_columns *columns)
{
    fill(millis, columns, NOT_SET);
    if (!container->status || !pod->resize_infeasible) {
        put(millis, &container->resources.limits, columns);
        put(millis, &container->resources.requests, columns);
    }
    if (container->status) {
        raise_to(millis, &container->status->requests, columns);
        raise_to(millis, &container->status->allocated, columns);
    }
}

static fp_wide sum(fp_wide a, fp_wide b)
{
    return a == NOT_SET ? b : b == NOT_SET ? a : a + b;
}

/* Init containers run one by one, each beside the sidecars that started before it. */
static void add_up_containers(fp_wide *millis, const fp_pod *pod, container_reader *read,
                              const fp_columns *columns)
{
    fp_wide own[FP_MAX_COLUMNS];
    fp_wide running[FP_MAX_COLUMNS];
    fill(running, columns, NOT_SET);
    fill(millis, columns, NOT_SET);
    for (size_t i = 0; i < pod->init_container_count; i++) {
        read(own, &pod->init_containers[i], pod, columns);
        for (size_t column = 0; column < columns->count; column++) {
            const fp_wide together = sum(running[column], own[column]);
            millis[column] = FP_MAX(millis[column], together);
            if (pod->init_containers[i].is_sidecar)
                running[column] = together;
        }
    }
    for (size_t i = 0; i < pod->container_count; i++) {
        read(own, &pod->containers[i], pod, columns);
        for (size_t column = 0; column < columns->count; column++) {
            running[column] = sum(running[column], own[column]);
            millis[column] = FP_MAX(millis[column], running[column]);
        }
    }
}

static void round_up(fp_wide *millis, const fp_columns *columns)
{
    for (size_t column = FP_COLUMN_CPU + 1; column < columns->count; column++)
        millis[column] = (millis[column] + 999) / 1000 * 1000;
}

static bool is_huge_pages(const char *name)
{
    return name && strncmp(name, "hugepages-", strlen("hugepages-")) == 0;
}

void fp_pod_request(fp_wide *millis, const fp_pod *pod, const fp_columns *columns)
{
    fp_wide limits[FP_MAX_COLUMNS];
    fp_wide overhead[FP_MAX_COLUMNS];
    fill(limits, columns, NOT_SET);
    fill(overhead, columns, 0);
    put(limits, &pod->resources.limits, columns);
    put(overhead, &pod->overhead, columns);

    add_up_containers(millis, pod, container_request, columns);
    /* The pod's own limit is its request for huge pages, and where no container has a request. */
    for (size_t column = 0; column < columns->count; column++) {
        if (limits[column] != NOT_SET &&
            (millis[column] == NOT_SET || is_huge_pages(columns->names[column])))
            millis[column] = limits[column];
    }
    put(millis, &pod->resources.requests, columns);
    for (size_t column = 0; column < columns->count; column++)
        millis[column] = FP_MAX(millis[column], 0) + overhead[column];
    put(millis, &(fp_resources){&(fp_resource){"pods", 1}, 1}, columns);
    round_up(millis, columns);
}

void fp_pod_limit(fp_wide *millis, const fp_pod *pod, const fp_columns *columns)
{
    fp_wide overhead[FP_MAX_COLUMNS];
    fill(overhead, columns, 0);
    put(overhead, &pod->overhead, columns);

    add_up_containers(millis, pod, container_limit, columns);
    put(millis, &pod->resources.limits, columns);
    for (size_t column = 0; column < columns->count; column++)
        millis[column] = millis[column] > 0 ? millis[column] + overhead[column] : 0;
    round_up(millis, columns);
}

void fp_node_allocatable(fp_wide *millis, const fp_kubernetes_node *node, const fp_columns *columns)
{
    fill(millis, columns, 0);
    put(millis, &node->allocatable, columns);
    round_up(millis, columns);
}

#include "placement.h"

#include <stdio.h>
#include <stdlib.h>

/* More than any node holds, and little enough that the product of two totals fits an fp_wide. */
#define MOST_ROOM (INT64_C(1) << 40)

static int by_name(const void *a, const void *b)
{
    return strcmp(((const fp_kubernetes_namespace *)a)->name,
                  ((const fp_kubernetes_namespace *)b)->name);
}

static fp_status measure_room(fp_placement *placement)
{
    const fp_pool_spec *pool = placement->pool;
    fp_demand demand;
    fp_demand_of(&demand, pool);
    FP_TRY(FP_ALLOC(placement->context, placement->room, pool->node_count));
    for (size_t i = 0; i < pool->node_count; i++) {
        FP_TRY(fp_check_stop(placement->context));
        int64_t room = fp_takes_clients(&pool->nodes[i]) ? MOST_ROOM : 0;
        for (size_t need = 0; room > 0 && need < demand.need_count; need++) {
            /* An actor is no pod, so a node's cap on pods does not bind it. */
            if (pool->scheduler == FP_SCHEDULER_RAY && strcmp(demand.needs[need].name, "pods") == 0)
                continue;
            const int64_t holds = fp_node_holds(&demand, &pool->nodes[i], need);
            room = FP_MIN(room, holds);
        }
        placement->room[i] = room;
    }
    return FP_OK;
}

/* `kubectl get resourcequota` lists one namespace, which is where a pod that names none goes. */
static void choose_namespace(fp_placement *placement)
{
    const fp_kubernetes_spec *spec = placement->spec;
    placement->namespace_name = placement->pod->namespace_name;
    if (!fp_is_blank(placement->namespace_name))
        return;
    const char *shared = spec->quota_count > 0 ? spec->quotas[0].namespace_name : NULL;
    for (size_t i = 1; shared && i < spec->quota_count; i++) {
        if (!fp_same_text(spec->quotas[i].namespace_name, shared))
            shared = NULL;
    }
    placement->namespace_assumed = fp_is_blank(shared);
    placement->namespace_name = placement->namespace_assumed ? "default" : shared;
}

static fp_status find_bound_pods(fp_placement *placement)
{
    const fp_kubernetes_spec *spec = placement->spec;
    fp_node_text *names;
    FP_TRY(FP_ALLOC(placement->context, names, spec->node_count));
    for (size_t i = 0; i < spec->node_count; i++)
        names[i] = (fp_node_text){spec->nodes[i].name, i};
    qsort(names, spec->node_count, sizeof *names, fp_by_node_text);
    FP_TRY(FP_ALLOC(placement->context, placement->bound, spec->pod_count));
    for (size_t i = 0; i < spec->pod_count; i++) {
        const fp_pod *pod = &spec->pods[i];
        if (pod->finished || !pod->node_name)
            continue;
        FP_TRY(fp_check_stop(placement->context));
        const fp_node_text *host = bsearch(&(fp_node_text){.text = pod->node_name}, names,
                                           spec->node_count, sizeof *names, fp_by_node_text);
        const char *namespace_name =
            fp_is_blank(pod->namespace_name) ? placement->namespace_name : pod->namespace_name;
        if (host)
            placement->bound[placement->bound_count++] =
                (fp_bound_pod){pod, namespace_name, host->node};
    }
    return FP_OK;
}

static fp_status sort_namespaces(fp_placement *placement)
{
    const fp_kubernetes_spec *spec = placement->spec;
    FP_TRY(FP_ALLOC(placement->context, placement->namespaces, spec->namespace_count));
    for (size_t i = 0; i < spec->namespace_count; i++)
        placement->namespaces[i] = spec->namespaces[i];
    qsort(placement->namespaces, spec->namespace_count, sizeof *placement->namespaces, by_name);
    return FP_OK;
}

fp_status fp_start_placement(fp_placement *placement, fp_pool_spec *pool, fp_node *nodes,
                             const fp_kubernetes_spec *spec, fp_context *context)
{
    *placement = (fp_placement){.spec = spec, .pool = pool, .nodes = nodes, .context = context};
    FP_TRY(fp_prepare_node_filter(&placement->filter, spec, context));
    placement->pod = placement->filter.pod;
    choose_namespace(placement);
    FP_TRY(measure_room(placement));
    FP_TRY(sort_namespaces(placement));
    return find_bound_pods(placement);
}

const fp_labels *fp_namespace_labels(const fp_placement *placement, const char *name)
{
    const fp_kubernetes_namespace *found =
        bsearch(&(fp_kubernetes_namespace){.name = name}, placement->namespaces,
                placement->spec->namespace_count, sizeof *found, by_name);
    return found ? &found->labels : NULL;
}

fp_status fp_exclude_node(fp_placement *placement, size_t node, const char *format, ...)
{
    if (placement->nodes[node].excluded)
        return FP_OK;
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    placement->room[node] = 0;
    return fp_format(&placement->nodes[node].excluded, placement->context, "%s", reason);
}

void fp_cap_node(fp_placement *placement, size_t node, int64_t clients, const char *rule)
{
    if (clients >= placement->room[node])
        return;
    placement->room[node] = clients;
    placement->nodes[node].max_clients = clients;
    placement->nodes[node].capped_by = rule;
}

fp_path fp_pod_label(const fp_bound_pod *bound)
{
    if (fp_is_blank(bound->pod->name))
        return fp_at("a running pod");
    return fp_at("the pod %.63s/%.100s", bound->namespace_name, bound->pod->name);
}

void fp_keep_to_parts(fp_placement *placement, const int64_t *parts, const char *rule,
                      const char *reason)
{
    for (size_t i = 0; i < placement->spec->node_count; i++) {
        if (parts[i] >= placement->room[i])
            continue;
        placement->pool->capped_by = reason;
        if (parts[i] > 0) {
            fp_cap_node(placement, i, parts[i], rule);
        } else {
            placement->room[i] = 0;
            placement->nodes[i].excluded = reason;
        }
    }
}

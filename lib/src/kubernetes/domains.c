/* Groups of nodes, and how a number of clients is shared over a group. */
#include "algorithms/sort.h"
#include "placement.h"

#include <stdlib.h>

fp_status fp_domains_of(fp_domains *domains, const fp_placement *placement, const char *key)
{
    const fp_kubernetes_spec *spec = placement->spec;
    fp_context *context = placement->context;
    fp_node_text *values;
    *domains = (fp_domains){0};
    FP_TRY(FP_ALLOC(context, domains->of_node, spec->node_count));
    FP_TRY(FP_ALLOC(context, values, spec->node_count));
    size_t count = 0;
    for (size_t i = 0; i < spec->node_count; i++) {
        FP_TRY(fp_spend(context, (int64_t)(32 + 2 * spec->nodes[i].labels.count)));
        domains->of_node[i] = FP_NO_DOMAIN;
        values[count] = (fp_node_text){fp_label_value(&spec->nodes[i].labels, key), i};
        if (values[count].text)
            count++;
    }
    qsort(values, count, sizeof *values, fp_by_node_text);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || fp_by_node_text(&values[i - 1], &values[i]) != 0)
            domains->count++;
        domains->of_node[values[i].node] = (uint32_t)(domains->count - 1);
    }
    return FP_OK;
}

fp_status fp_split_domains(fp_domains *domains, const fp_domains *by, const fp_placement *placement)
{
    const size_t node_count = placement->spec->node_count;
    fp_keyed *pairs;
    FP_TRY(FP_ALLOC(placement->context, pairs, node_count));
    for (size_t i = 0; i < node_count; i++)
        pairs[i] = (fp_keyed){(uint64_t)domains->of_node[i] << 32 | by->of_node[i], i};
    FP_TRY(fp_sort(pairs, node_count, placement->context));
    domains->count = 0;
    for (size_t i = 0; i < node_count; i++) {
        if (i == 0 || pairs[i - 1].key != pairs[i].key)
            domains->count++;
        domains->of_node[pairs[i].index] = (uint32_t)(domains->count - 1);
    }
    return FP_OK;
}

int64_t fp_total_room(const int64_t *room, const fp_placement *placement)
{
    int64_t total = 0;
    for (size_t i = 0; i < placement->spec->node_count; i++)
        total += room[i];
    return total;
}

fp_status fp_room_of_domains(int64_t **sums, const fp_domains *domains, const int64_t *room,
                             const fp_placement *placement)
{
    FP_TRY(FP_ALLOC(placement->context, *sums, domains->count));
    for (size_t i = 0; i < placement->spec->node_count; i++) {
        if (domains->of_node[i] != FP_NO_DOMAIN)
            (*sums)[domains->of_node[i]] += room[i];
    }
    return FP_OK;
}

/*
 * The scheduler favours emptier nodes, so parts in proportion are near what it does. Rounding the
 * running sum, and not each part, keeps the total exact and each part within its node's room.
 */
fp_status fp_share_out(int64_t *parts, const int64_t *totals, const fp_domains *domains,
                       const int64_t *room, const fp_placement *placement)
{
    int64_t *sums;
    int64_t *seen;
    int64_t *given;
    FP_TRY(fp_room_of_domains(&sums, domains, room, placement));
    FP_TRY(FP_ALLOC(placement->context, seen, domains->count));
    FP_TRY(FP_ALLOC(placement->context, given, domains->count));
    for (size_t i = 0; i < placement->spec->node_count; i++) {
        const uint32_t domain = domains->of_node[i];
        parts[i] = room[i];
        if (domain == FP_NO_DOMAIN || totals[domain] >= sums[domain])
            continue;
        seen[domain] += room[i];
        const fp_wide due =
            ((fp_wide)seen[domain] * totals[domain] + sums[domain] - 1) / sums[domain];
        parts[i] = (int64_t)due - given[domain];
        given[domain] += parts[i];
    }
    return FP_OK;
}

int64_t fp_spread_level(const fp_sharing_rule *rule, const int64_t *added)
{
    const size_t count = rule->domains.count;
    if (count == 0 || (int64_t)count < rule->spread->min_domains)
        return rule->spread->max_skew;
    int64_t emptiest = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const int64_t pods = rule->running[i] + (added ? added[i] : 0);
        emptiest = FP_MIN(emptiest, pods);
    }
    return emptiest + rule->spread->max_skew;
}

/* Turns each domain's room into its part of `total`, when the emptiest domains are filled first. */
static void fill_evenly(int64_t *totals, int64_t total, const fp_sharing_rule *rule)
{
    const size_t count = rule->domains.count;
    int64_t level = 0; /* the highest that `total` can fill */
    int64_t used = 0;
    for (int64_t step = INT64_C(1) << 60; step > 0; step /= 2) {
        int64_t needed = 0;
        for (size_t i = 0; i < count; i++)
            needed += fp_below_level(rule, i, level + step, totals[i]);
        if (needed <= total) {
            level += step;
            used = needed;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const int64_t part = fp_below_level(rule, i, level, totals[i]);
        totals[i] = used < total ? fp_below_level(rule, i, level + 1, totals[i]) : part;
        used += totals[i] - part;
    }
}

fp_status fp_share_total(int64_t *parts, int64_t total, const fp_placement *placement)
{
    const fp_sharing_rule *rule = placement->binding_spread;
    if (!rule) {
        fp_domains whole_cluster = {.count = 1};
        FP_TRY(FP_ALLOC(placement->context, whole_cluster.of_node, placement->spec->node_count));
        return fp_share_out(parts, &total, &whole_cluster, placement->room, placement);
    }
    int64_t *totals;
    FP_TRY(fp_spend(placement->context, (int64_t)(64 * rule->domains.count)));
    FP_TRY(fp_room_of_domains(&totals, &rule->domains, placement->room, placement));
    fill_evenly(totals, total, rule);
    return fp_share_out(parts, totals, &rule->domains, placement->room, placement);
}

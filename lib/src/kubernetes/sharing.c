/*
 * The rules by which each client that lands changes where the next may go: anti-affinity to itself,
 * topology spread, and affinity to itself.
 *
 * Anti-affinity allows one client in each group of nodes. One further rule then has an exact total,
 * as long as no group straddles two of its domains. Otherwise the total depends on the order in
 * which the scheduler places the pods. Each rule alone still gives an upper bound, so the least of
 * those is the answer, and it carries a warning.
 */
#include "placement.h"

/* A number of clients for each node, and the rule that gave it. */
typedef struct outcome {
    int64_t *parts;
    int64_t total;
    const char *rule;
    const char *reason;
} outcome;

/* Whether each inner domain has all its nodes that have room in one outer domain. */
static fp_status nests(bool *nested, const fp_domains *inner, const fp_domains *outer,
                       const fp_placement *placement)
{
    size_t *first; /* each inner domain's first node with room, plus 1 */
    FP_TRY(FP_ALLOC(placement->context, first, inner->count));
    *nested = true;
    for (size_t i = 0; *nested && i < placement->spec->node_count; i++) {
        const uint32_t domain = inner->of_node[i];
        if (domain == FP_NO_DOMAIN || placement->room[i] == 0)
            continue;
        if (!first[domain])
            first[domain] = i + 1;
        *nested = outer->of_node[i] == outer->of_node[first[domain] - 1];
    }
    return FP_OK;
}

/*
 * Puts each node in the largest of its anti-affinity domains. Those nodes have room for 1 or 0 by
 * now, so a domain's room is its size. *widest is the term with the largest domain of all.
 */
static fp_status find_groups(fp_domains *groups, size_t *widest, const fp_placement *placement)
{
    const size_t node_count = placement->spec->node_count;
    int64_t *group_sizes; /* for each node */
    int64_t largest = 0;
    *groups = (fp_domains){0};
    FP_TRY(FP_ALLOC(placement->context, groups->of_node, node_count));
    FP_TRY(FP_ALLOC(placement->context, group_sizes, node_count));
    for (size_t i = 0; i < node_count; i++)
        groups->of_node[i] = FP_NO_DOMAIN;
    for (size_t term = 0; term < placement->apart_count; term++) {
        const fp_domains *domains = &placement->apart[term];
        int64_t *sizes;
        FP_TRY(fp_room_of_domains(&sizes, domains, placement->room, placement));
        for (size_t i = 0; i < node_count; i++) {
            const uint32_t domain = domains->of_node[i];
            if (domain == FP_NO_DOMAIN || sizes[domain] <= group_sizes[i])
                continue;
            group_sizes[i] = sizes[domain];
            groups->of_node[i] = (uint32_t)groups->count + domain;
            if (sizes[domain] > largest) {
                largest = sizes[domain];
                *widest = term;
            }
        }
        groups->count += domains->count;
    }
    return FP_OK;
}

static fp_status keep_apart(outcome *apart, fp_domains *groups, bool *exact,
                            const fp_placement *placement)
{
    fp_context *context = placement->context;
    size_t widest = 0;
    FP_TRY(find_groups(groups, &widest, placement));
    for (size_t term = 0; *exact && term < placement->apart_count; term++)
        FP_TRY(nests(exact, &placement->apart[term], groups, placement));

    int64_t *ones;
    FP_TRY(FP_ALLOC(context, ones, groups->count));
    for (size_t i = 0; i < groups->count; i++)
        ones[i] = 1;
    *apart = (outcome){.rule = "podAntiAffinity"};
    FP_TRY(FP_ALLOC(context, apart->parts, placement->spec->node_count));
    FP_TRY(fp_share_out(apart->parts, ones, groups, placement->room, placement));
    apart->total = fp_total_room(apart->parts, placement);
    if (placement->apart_count == 0)
        return FP_OK;
    return fp_format(&apart->reason, context,
                     "podAntiAffinity: it allows one client for each %.200s",
                     placement->apart_keys[widest]);
}

/* Whether a spread can stop any client, even if the emptiest domain were never to get one. */
static fp_status may_bind(bool *binds, const fp_sharing_rule *rule, const fp_placement *placement)
{
    int64_t *sums;
    FP_TRY(fp_room_of_domains(&sums, &rule->domains, placement->room, placement));
    const int64_t level = fp_spread_level(rule, NULL);
    *binds = false;
    for (size_t i = 0; i < rule->domains.count; i++)
        *binds |= sums[i] > 0 && rule->running[i] + sums[i] > level;
    return FP_OK;
}

/* Each turns the room of each domain into the clients that it gets. */

static void fill_to_level(int64_t *totals, const fp_sharing_rule *rule)
{
    const int64_t level = fp_spread_level(rule, totals);
    for (size_t i = 0; i < rule->domains.count; i++)
        totals[i] = fp_below_level(rule, i, level, totals[i]);
}

static void fill_largest(int64_t *totals, bool *exact, const fp_sharing_rule *rule)
{
    size_t largest = 0;
    for (size_t i = 0; i < rule->domains.count; i++) {
        if (totals[i] > totals[largest])
            largest = i;
    }
    for (size_t i = 0; i < rule->domains.count; i++) {
        if (totals[i] > 0 && totals[i] < totals[largest])
            *exact = false;
        if (i != largest)
            totals[i] = 0;
    }
}

static fp_status follow_rule(outcome *found, bool *exact, const fp_sharing_rule *rule,
                             const int64_t *room, const fp_placement *placement)
{
    fp_context *context = placement->context;
    int64_t *totals;
    FP_TRY(fp_room_of_domains(&totals, &rule->domains, room, placement));
    if (rule->spread)
        fill_to_level(totals, rule);
    else
        fill_largest(totals, exact, rule);
    *found = (outcome){.rule = rule->name};
    FP_TRY(FP_ALLOC(context, found->parts, placement->spec->node_count));
    FP_TRY(fp_share_out(found->parts, totals, &rule->domains, room, placement));
    found->total = fp_total_room(found->parts, placement);
    if (!rule->spread)
        return fp_format(&found->reason, context,
                         "%s: all clients join the first one's %.200s, counted as the largest",
                         rule->name, rule->topology_key);
    return fp_format(&found->reason, context,
                     "%s: no %.200s may be more than %" PRId64 " ahead of the emptiest", rule->name,
                     rule->topology_key, rule->spread->max_skew);
}

fp_status fp_apply_sharing_rules(fp_placement *placement)
{
    if (placement->apart_count + placement->rule_count == 0)
        return FP_OK;
    bool exact = true;
    fp_domains groups;
    outcome apart;
    FP_TRY(keep_apart(&apart, &groups, &exact, placement));
    outcome least = apart;
    bool least_keeps_apart = true;
    size_t binding_count = 0;
    for (size_t i = 0; i < placement->rule_count; i++) {
        const fp_sharing_rule *rule = &placement->rules[i];
        FP_TRY(fp_spend(placement->context, (int64_t)(32 * placement->spec->node_count)));
        bool binds = true;
        if (rule->spread)
            FP_TRY(may_bind(&binds, rule, placement));
        if (!binds)
            continue;
        if (rule->spread)
            placement->binding_spread = rule;
        bool nested;
        outcome found;
        FP_TRY(nests(&nested, &groups, &rule->domains, placement));
        FP_TRY(
            follow_rule(&found, &exact, rule, nested ? apart.parts : placement->room, placement));
        if (++binding_count > 1 || !nested)
            exact = false;
        if (found.total < least.total) {
            least = found;
            least_keeps_apart = nested;
        }
    }
    if (least_keeps_apart)
        fp_keep_to_parts(placement, apart.parts, apart.rule, apart.reason);
    fp_keep_to_parts(placement, least.parts, least.rule, least.reason);
    placement->doubts.order = !exact;
    return FP_OK;
}

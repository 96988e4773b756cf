/*
 * When a pool is 0, this file finds what to tell the user. It looks first for a resource that no
 * usable node has at all. Otherwise it measures each node's gap to one client, takes the node with
 * the smallest, and lists what that node is short of, with a size that would fit.
 */
#include "pool_empty.h"

#include "wording.h"

#include <stdio.h>

enum {
    OFFER_STEPS_PER_GPU = 200 /* a bisection looks at each GPU some 50 times */
};

static fp_wide gpu_offer(const fp_gpu_runs *gpus, size_t run)
{
    return fp_gpu_card_of(gpus, run).mode == FP_COMPUTE_PROHIBITED ? 0
                                                                   : fp_gpu_free_units(gpus, run);
}

/* The most GPU memory that enough of the node's GPUs have for one client. */
static fp_wide gpu_memory_offer(const fp_demand *demand, const fp_node *node)
{
    const fp_gpu_runs gpus = fp_gpu_runs_of(demand, node);
    const fp_wide wanted = FP_MAX(demand->needs[FP_NEED_GPUS].units / FP_UNITS, 1);
    const fp_wide enough = FP_MIN(wanted, (fp_wide)gpus.run_count * gpus.run_length);
    fp_wide least = gpus.run_count > 0 ? gpu_offer(&gpus, 0) : 0, most = least;
    for (size_t i = 0; i < gpus.run_count; i++) {
        const fp_wide units = gpu_offer(&gpus, i);
        least = FP_MIN(least, units);
        most = FP_MAX(most, units);
    }
    if (enough <= gpus.run_length)
        return most;
    /* Bisects for the largest offer that enough GPUs can meet. */
    while (least < most) {
        const fp_wide trial = least + (most - least + 1) / 2;
        fp_wide meeting = 0;
        for (size_t i = 0; i < gpus.run_count; i++)
            meeting += gpu_offer(&gpus, i) >= trial;
        if (meeting >= enough)
            least = trial;
        else
            most = trial - 1;
    }
    return least;
}

static fp_wide offer_units(const fp_demand *demand, const fp_node *node, size_t need)
{
    if (need == FP_NEED_GPU_MEMORY)
        return gpu_memory_offer(demand, node);
    fp_wide units = fp_free_units(demand, node, need);
    const fp_gpu_runs gpus = fp_gpu_runs_of(demand, node);
    for (size_t i = 0; need == FP_NEED_GPUS && i < gpus.run_count; i++)
        units -= fp_gpu_card_of(&gpus, i).mode == FP_COMPUTE_PROHIBITED ? FP_UNITS : 0;
    return units;
}

/* How far a node is from holding one client. */
typedef struct gap {
    size_t lacking;    /* needs of which it has nothing */
    size_t short_of;   /* needs of which it has too little, or nothing */
    double shortfall;  /* the sum of the missing shares of those */
    size_t first_need; /* of those */
} gap;

static gap gap_of(const fp_demand *demand, const fp_node *node)
{
    gap found = {0};
    for (size_t need = demand->need_count; need-- > 0;) {
        const fp_wide request = fp_request_units(demand, node, need);
        const fp_wide offer = request ? offer_units(demand, node, need) : 0;
        if (offer >= request)
            continue;
        found.lacking += offer == 0;
        found.short_of++;
        found.shortfall += 1 - (double)offer / (double)request;
        found.first_need = need;
    }
    return found;
}

static bool is_nearer(gap a, gap b)
{
    if (a.lacking != b.lacking)
        return a.lacking < b.lacking;
    return a.short_of != b.short_of ? a.short_of < b.short_of : a.shortfall < b.shortfall;
}

static fp_path path_of(const fp_demand *demand, size_t need)
{
    const char *name = demand->needs[need].name;
    return need < FP_NEED_CUSTOM ? fp_at("client/%s", name)
                                 : fp_at("client/resources/%.150s", fp_at_key(name).text);
}

static bool lists(const fp_node *node, const fp_demand *demand, size_t need)
{
    if (need >= FP_NEED_CUSTOM)
        return fp_amount_named(&node->resources, demand->needs[need].name) > 0;
    for (size_t i = 0;
         need == FP_NEED_GPU_MEMORY && node->gpu_memory.list && i < node->gpu_memory.count; i++) {
        if (!node->gpu_cards || !node->gpu_cards[i].why_unknown)
            return true;
    }
    const double amounts[] = {
        node->num_cpus, node->num_gpus, fp_memory_of(node),
        node->num_gpus > 0 || !node->gpu_memory.list ? fp_gpu_memory_of(node, 0) : 0};
    return amounts[need] > 0;
}

static bool any_lists(const fp_pool_spec *spec, const fp_demand *demand, size_t need)
{
    for (size_t i = 0; i < spec->node_count; i++) {
        if (fp_takes_clients(&spec->nodes[i]) && lists(&spec->nodes[i], demand, need))
            return true;
    }
    return false;
}

/* A sentence about a node that would hold a client if it were not out, or "". */
static fp_path mention_excluded(const fp_pool_spec *spec, const fp_demand *demand)
{
    for (size_t i = 0; i < spec->node_count; i++) {
        const fp_node *node = &spec->nodes[i];
        if (node->excluded && gap_of(demand, node).short_of == 0)
            return fp_at(". Node %.50s has room, but is out (%.110s)", fp_node_label(spec, i).text,
                         node->excluded);
    }
    return FP_HERE;
}

static fp_path mention_unknown_card(const fp_pool_spec *spec)
{
    for (const fp_node *node = spec->nodes; node < spec->nodes + spec->node_count; node++) {
        const fp_gpu_card *card = fp_takes_clients(node) ? fp_unknown_card(node) : NULL;
        if (card)
            return fp_at(" (GPU %" PRId64 " %.120s)", card->number, card->why_unknown);
    }
    return FP_HERE;
}

static fp_status refuse_unlisted(const fp_pool_spec *spec, const fp_demand *demand,
                                 fp_context *context)
{
    const fp_need *needs = demand->needs;
    if (fp_uses_gpus(demand) && !any_lists(spec, demand, FP_NEED_GPUS)) {
        const size_t need = needs[FP_NEED_GPUS].units ? FP_NEED_GPUS : FP_NEED_GPU_MEMORY;
        return fp_fail(context, FP_POOL_EMPTY, path_of(demand, need),
                       "cannot be met, since no node has a GPU that clients may use: add a node "
                       "with a GPU, or set %s to 0 to run on CPUs%s",
                       needs[need].name, mention_excluded(spec, demand).text);
    }
    for (size_t need = 0; need < demand->need_count; need++) {
        if (needs[need].units == 0 || any_lists(spec, demand, need))
            continue;
        return fp_fail(context, FP_POOL_EMPTY, path_of(demand, need),
                       "cannot be met, since a client needs %s and no usable node lists any "
                       "%.100s%s: %s, or request 0%s",
                       fp_show_need(need, needs[need].amount).text, needs[need].name,
                       need == FP_NEED_GPU_MEMORY ? mention_unknown_card(spec).text : "",
                       need == FP_NEED_GPU_MEMORY
                           ? "add \"gpu_memory\", for one GPU, beside the cluster or to each node"
                           : "add it to a node",
                       mention_excluded(spec, demand).text);
    }
    return FP_OK;
}

static fp_path describe_shortage(const fp_demand *demand, const fp_node *node, size_t need)
{
    const fp_need *wanted = &demand->needs[need];
    const double offer = (double)offer_units(demand, node, need) / FP_UNITS;
    const fp_wide request = fp_request_units(demand, node, need);
    if (request != wanted->units)
        return fp_at("memory and gpu_memory are one (%s needed together, %s free): lower either",
                     fp_show_need(need, (double)request / FP_UNITS).text,
                     fp_show_need(need, offer).text);
    const double missing = fp_round_to(wanted->amount - offer, FP_UNITS);
    const bool reserved =
        fp_is_reserved(wanted) || (need == FP_NEED_GPU_MEMORY && demand->gpu_reserves);
    const fp_number_text offer_text = fp_show_need(need, offer);
    const fp_path advice = offer > 0 ? fp_at("lower it to %s", offer_text.text)
                                     : fp_at("%s", "free some, or request 0");
    return fp_at("%.40s is %s short (%s needed, %s free%s): %s", wanted->name,
                 fp_show_need(need, missing).text, fp_show_need(need, wanted->amount).text,
                 offer_text.text, reserved ? " after the reserve" : "", advice.text);
}

static fp_path mention_unusable_card(const fp_node *node)
{
    for (size_t i = 0; node->gpu_cards && i < node->gpu_memory.count; i++) {
        const fp_gpu_card *card = &node->gpu_cards[i];
        if (card->mode == FP_COMPUTE_PROHIBITED)
            return fp_at(". Its GPU %" PRId64 " is in the compute mode Prohibited", card->number);
        if (card->why_unknown && fp_unknown_card(node))
            return fp_at(". Its GPU %" PRId64 " %.120s", card->number, card->why_unknown);
    }
    return FP_HERE;
}

static fp_status refuse_nearest(const fp_pool_spec *spec, const fp_demand *demand, size_t index,
                                fp_context *context)
{
    const fp_node *node = &spec->nodes[index];
    char shortages[400] = "";
    size_t length = 0;
    for (size_t need = 0; need < demand->need_count && length < sizeof shortages / 2; need++) {
        if (offer_units(demand, node, need) < fp_request_units(demand, node, need))
            length += (size_t)snprintf(shortages + length, sizeof shortages - length, "%s%s",
                                       length ? "; and " : "",
                                       describe_shortage(demand, node, need).text);
    }
    const size_t first = gap_of(demand, node).first_need;
    const bool all_reserved = first < FP_NEED_CUSTOM && fp_is_reserved(&demand->needs[first]) &&
                              lists(node, demand, first) && offer_units(demand, node, first) == 0;
    return fp_fail(
        context, FP_POOL_EMPTY,
        all_reserved ? fp_at("reserve/%s", demand->needs[first].name) : path_of(demand, first),
        "fits on no node. Node %s comes nearest, where %s%s%s", fp_node_label(spec, index).text,
        shortages, mention_unusable_card(node).text, mention_excluded(spec, demand).text);
}

static fp_status refuse_all_out(const fp_pool_spec *spec, const fp_demand *demand,
                                fp_context *context)
{
    const fp_path with_room = mention_excluded(spec, demand);
    const char *reason = fp_why_out(&spec->nodes[0]);
    const fp_path first = fp_at(". Node %.50s is out (%.110s)", fp_node_label(spec, 0).text,
                                reason ? reason : "its count is 0");
    return fp_fail(context, FP_POOL_EMPTY, fp_at("nodes"),
                   "has no node that takes clients: add one, or bring one back%s",
                   with_room.text[0] ? with_room.text : first.text);
}

fp_status fp_refuse_empty_pool(const fp_pool_spec *spec, const fp_demand *demand,
                               fp_context *context)
{
    if (spec->why_empty)
        return fp_fail(context, FP_POOL_EMPTY, fp_at("client"), "%s", spec->why_empty);
    size_t nearest = SIZE_MAX;
    gap least = {.lacking = SIZE_MAX};
    for (size_t i = 0; i < spec->node_count; i++) {
        if (!fp_takes_clients(&spec->nodes[i]))
            continue;
        FP_TRY(fp_spend(context, OFFER_STEPS_PER_GPU *
                                     (int64_t)fp_gpu_runs_of(demand, &spec->nodes[i]).run_count));
        const gap found = gap_of(demand, &spec->nodes[i]);
        if (is_nearer(found, least)) {
            least = found;
            nearest = i;
        }
    }
    if (nearest == SIZE_MAX)
        return refuse_all_out(spec, demand, context);
    FP_TRY(refuse_unlisted(spec, demand, context));
    return refuse_nearest(spec, demand, nearest, context);
}

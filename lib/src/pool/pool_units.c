/* Finds a memory whose unit was left off, such as 3900 for 3900Mi. */
#include "capacity.h"
#include "wording.h"

#define LEAST_LIKELY_BYTES 0x1p20
#define SURELY_BYTES 0x1p26

/* Where an amount stands in the spec. */
typedef struct place {
    const char *owner; /* "client", "reserve" or "nodes" */
    size_t node;       /* SIZE_MAX if the owner is no node */
    size_t gpu;        /* SIZE_MAX if the amount is in no list */
    double bytes;
} place;

/* Of one kind of memory: the first typed amount that is too small, and the largest of all. */
typedef struct extremes {
    place small;
    place largest;
} extremes;

static void note(extremes *found, place at, bool typed)
{
    if (typed && at.bytes > 0 && at.bytes < LEAST_LIKELY_BYTES && !found->small.owner)
        found->small = at;
    if (at.bytes > found->largest.bytes)
        found->largest = at;
}

static fp_path path_of(place at, const char *member)
{
    const fp_path node = at.node == SIZE_MAX ? FP_HERE : fp_at("/%zu", at.node);
    const fp_path gpu = at.gpu == SIZE_MAX ? FP_HERE : fp_at("/%zu", at.gpu);
    return fp_at("%s%.24s/%s%.24s", at.owner, node.text, member, gpu.text);
}

static fp_status judge(const extremes *found, const char *member, const fp_pool_spec *spec,
                       fp_context *context)
{
    const place small = found->small, largest = found->largest;
    if (!small.owner || largest.bytes < SURELY_BYTES)
        return FP_OK;
    const fp_path other = largest.node == SIZE_MAX
                              ? fp_at("the %s", largest.owner)
                              : fp_at("node %.110s", fp_node_label(spec, largest.node).text);
    return fp_fail(context, FP_AMBIGUOUS_UNIT, path_of(small, member),
                   "reads as %s bytes, while %s has %s: give it a unit, such as %s",
                   fp_show_real(small.bytes).text, other.text,
                   fp_show_need(FP_NEED_MEMORY, largest.bytes).text,
                   fp_likely_readings(small.bytes).text);
}

fp_status fp_check_pool_units(const fp_pool_spec *spec, fp_typed_amounts typed, fp_context *context)
{
    const size_t none = SIZE_MAX;
    extremes memory = {0}, gpu_memory = {0};
    note(&memory, (place){"client", none, none, spec->client.memory}, typed.client);
    note(&memory, (place){"reserve", none, none, spec->reserve.memory}, true);
    note(&gpu_memory, (place){"client", none, none, spec->client.gpu_memory}, typed.client);
    note(&gpu_memory, (place){"reserve", none, none, spec->reserve.gpu_memory}, true);
    for (size_t gpu = 0; spec->gpu_reserves && gpu < spec->gpu_reserve_count; gpu++)
        note(&gpu_memory, (place){"reserve", none, gpu, spec->gpu_reserves[gpu].bytes}, true);
    for (size_t i = 0; spec->nodes && i < spec->node_count; i++) {
        const fp_gpu_memory *cards = &spec->nodes[i].gpu_memory;
        note(&memory, (place){"nodes", i, none, spec->nodes[i].memory}, typed.node_memory);
        if (!cards->list) {
            note(&gpu_memory, (place){"nodes", i, none, cards->each}, typed.node_gpu_memory);
            continue;
        }
        FP_TRY(fp_spend(context, (int64_t)cards->count));
        for (size_t gpu = 0; gpu < cards->count; gpu++)
            note(&gpu_memory, (place){"nodes", i, gpu, cards->list[gpu]}, typed.node_gpu_memory);
    }
    FP_TRY(judge(&memory, "memory", spec, context));
    return judge(&gpu_memory, "gpu_memory", spec, context);
}

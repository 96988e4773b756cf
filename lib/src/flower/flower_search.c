/*
 * Tries each num_cpus and num_gpus that gives some node another count than the one before. Ties go
 * to the fewest CPUs, and then to the largest fraction, which spreads clients over the GPUs.
 */
#include "flower_search.h"

#include <string.h>

enum {
    STEPS_PER_SHAPE = 4,
    MOST_STEPS = 400000000
};

/* What one value of num_gpus allows on one shape. */
typedef struct gpu_room {
    int64_t created; /* by Flower's formula */
    int64_t placed;  /* by Ray's */
    int64_t per_gpu;
    int64_t misleads_ray;
} gpu_room;

typedef struct gpu_setting {
    double num_gpus;
    gpu_room *rooms; /* one for each shape */
    struct gpu_setting *next;
} gpu_setting;

typedef struct search {
    const fp_flower_problem *problem;
    gpu_setting *first, *last;
    int64_t steps;
    fp_context *context;
} search;

static fp_status spend(search *state)
{
    const int64_t steps = (int64_t)state->problem->shape_count * STEPS_PER_SHAPE;
    state->steps += steps;
    if (state->steps > MOST_STEPS)
        return fp_fail(
            state->context, FP_OVER_LIMIT, fp_at("nodes"),
            "has too many different counts of CPUs and GPUs to search: list fewer kinds of node");
    return fp_spend(state->context, steps);
}

/* Counts stop at what the CPUs allow, so that values which differ only past it compare equal. */
static gpu_room room_on(const fp_shape *shape, double num_gpus, int64_t least_cpus)
{
    const int64_t most = shape->cpus / least_cpus;
    if (num_gpus == 0)
        return (gpu_room){.created = most, .placed = most};
    const double as_read = fp_as_flower_reads(num_gpus);
    const int64_t units = fp_at_most_many(fp_ray_request_units(as_read));
    if (units == 0)
        return (gpu_room){0};
    const int64_t per_gpu = FP_MAX(FP_UNITS / units, 1);
    const int64_t placed = units > FP_UNITS ? shape->gpus / (int64_t)num_gpus
                                            : fp_at_most_many((fp_wide)shape->gpus * per_gpu);
    return (gpu_room){(int64_t)fmin((double)shape->gpus / as_read, (double)most),
                      FP_MIN(placed, most), FP_MIN(per_gpu, most),
                      placed < most && fp_slivers_mislead_ray(shape->gpus, units)};
}

static fp_status offer_gpus(search *state, double num_gpus)
{
    const fp_flower_problem *problem = state->problem;
    FP_TRY(spend(state));
    gpu_room rooms[FP_MAX_NODE_SHAPES];
    const size_t bytes = problem->shape_count * sizeof *rooms;
    for (size_t i = 0; i < problem->shape_count; i++)
        rooms[i] = room_on(&problem->shapes[i], num_gpus, problem->least_cpus);
    if (state->last && memcmp(rooms, state->last->rooms, bytes) == 0)
        return FP_OK;
    gpu_setting *setting;
    FP_TRY(FP_ALLOC(state->context, setting, 1));
    FP_TRY(FP_ALLOC(state->context, setting->rooms, problem->shape_count));
    setting->num_gpus = num_gpus;
    memcpy(setting->rooms, rooms, bytes);
    *(state->last ? &state->last->next : &state->first) = setting;
    state->last = setting;
    return FP_OK;
}

/* The least request above this one that some shape holds fewer of, or 0 if none holds this one. */
static int64_t next_request(const fp_flower_problem *problem, int64_t request, bool of_gpus)
{
    int64_t next = INT64_MAX;
    for (size_t i = 0; i < problem->shape_count; i++) {
        const int64_t total = of_gpus ? problem->shapes[i].gpus : problem->shapes[i].cpus;
        if (total >= request)
            next = FP_MIN(next, total / (total / request) + 1);
    }
    return next == INT64_MAX ? 0 : next;
}

static fp_status list_gpu_settings(search *state)
{
    const int64_t least_units = state->problem->least_gpu_units;
    if (least_units == 0)
        return offer_gpus(state, 0);
    for (int64_t units = FP_UNITS; units >= least_units; units--)
        FP_TRY(offer_gpus(state, (double)units / FP_UNITS));
    /* A 32-bit float holds each whole number up to 2^24. */
    for (int64_t gpus = FP_MAX(least_units / FP_UNITS, 2); gpus && gpus <= 1 << 24;
         gpus = next_request(state->problem, gpus, true))
        FP_TRY(offer_gpus(state, (double)gpus));
    return FP_OK;
}

/* The most actors that cannot overload the shape, if Ray has room for `placed` on it. */
static int64_t safe_actors(const fp_shape *shape, const gpu_room *room, int64_t placed)
{
    int64_t safe = placed > shape->node_holds ? shape->node_holds : FP_MANY;
    if (FP_MIN(placed, room->per_gpu) > shape->gpu_holds)
        safe = FP_MIN(safe, shape->gpu_holds);
    return safe;
}

/* The actors that Flower creates, or 0 if they might not all start or might overload a node. */
static int64_t pool_with(const fp_flower_problem *problem, int64_t num_cpus, const gpu_room *rooms)
{
    fp_wide created = 0, places = 0;
    int64_t safe = FP_MAX_INTEGER, usable = 0;
    bool misleads_ray = false;
    for (size_t i = 0; i < problem->shape_count; i++) {
        const fp_shape *shape = &problem->shapes[i];
        const int64_t by_cpus = shape->cpus / num_cpus, placed = FP_MIN(by_cpus, rooms[i].placed);
        created += (fp_wide)shape->machines * FP_MIN(by_cpus, rooms[i].created);
        places += (fp_wide)shape->machines * placed;
        usable += placed > 0 ? shape->machines : 0;
        misleads_ray |= rooms[i].misleads_ray && by_cpus > placed;
        const int64_t safe_here = safe_actors(shape, &rooms[i], placed);
        safe = FP_MIN(safe, safe_here);
    }
    return created <= places && created <= safe && !(misleads_ray && usable > 1) ? (int64_t)created
                                                                                 : 0;
}

/* On a single machine, hiding CPUs from Ray cuts the pool to any size. */
static void try_hiding_cpus(fp_flower_plan *plan, const search *state)
{
    const fp_flower_problem *problem = state->problem;
    for (const gpu_setting *setting = state->first; setting; setting = setting->next) {
        const gpu_room *room = setting->rooms;
        const int64_t safe = safe_actors(problem->shapes, room, room->placed);
        const int64_t pool = FP_MIN(FP_MIN(room->created, room->placed), safe);
        if (pool > plan->pool_size)
            *plan = (fp_flower_plan){.pool_size = pool,
                                     .num_cpus = problem->least_cpus,
                                     .num_gpus = setting->num_gpus,
                                     .init_num_cpus = pool * problem->least_cpus};
    }
}

fp_status fp_search_flower_settings(fp_flower_plan *plan, const fp_flower_problem *problem,
                                    fp_context *context)
{
    *plan = (fp_flower_plan){0};
    search state = {.problem = problem, .context = context};
    FP_TRY(list_gpu_settings(&state));
    for (int64_t cpus = problem->least_cpus; cpus; cpus = next_request(problem, cpus, false)) {
        for (const gpu_setting *setting = state.first; setting; setting = setting->next) {
            FP_TRY(spend(&state));
            const int64_t pool = pool_with(problem, cpus, setting->rooms);
            if (pool > plan->pool_size)
                *plan = (fp_flower_plan){
                    .pool_size = pool, .num_cpus = cpus, .num_gpus = setting->num_gpus};
        }
    }
    if (problem->shape_count == 1 && problem->shapes[0].machines == 1)
        try_hiding_cpus(plan, &state);
    return FP_OK;
}

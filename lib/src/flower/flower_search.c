/*
 * Settings are safe if Ray has a place for each actor that Flower creates, and no placement
 * overloads a node or a GPU. Two facts keep the search short.
 *
 * - For one num_gpus, a larger num_cpus gives no more actors and is no less safe. So the best
 *   num_cpus is the least that is safe, which bisection finds.
 * - The fractions of which Ray fits k on a GPU all have the same places. Going down through them,
 *   Flower creates ever more actors, so none is worth trying after the first that fills the places.
 *
 * Ties go to the fewest CPUs, and then to the largest fraction, which spreads clients over the
 * GPUs.
 */
#include "flower_search.h"

enum {
    STEPS_PER_SHAPE = 4,
    MOST_STEPS = 400000000,
    MOST_WHOLE_GPUS = 1 << 24, /* a 32-bit float holds each whole number up to here */
};

typedef struct search {
    const fp_flower_problem *problem;
    int64_t most_cpus;  /* of any shape */
    fp_gpu_room *rooms; /* for each shape, with the num_gpus that is being tried */
    fp_flower_settings best;
    fp_flower_settings best_hiding_cpus;
    int64_t steps;
    fp_context *context;
} search;

/* For one pass over the shapes. */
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

fp_gpu_room fp_gpu_room_of(int64_t gpus, double num_gpus)
{
    if (num_gpus == 0)
        return (fp_gpu_room){.created = FP_MANY, .placed = FP_MANY};
    const double as_read = fp_as_flower_reads(num_gpus);
    const int64_t units = fp_at_most_many(fp_ray_request_units(as_read));
    if (units == 0)
        return (fp_gpu_room){0};
    const int64_t per_gpu = FP_MAX(FP_UNITS / units, 1);
    const double created = (double)gpus / as_read;
    return (fp_gpu_room){.created = created < (double)FP_MANY ? (int64_t)created : FP_MANY,
                         .placed = units > FP_UNITS ? gpus / (int64_t)num_gpus
                                                    : fp_at_most_many((fp_wide)gpus * per_gpu),
                         .per_gpu = per_gpu,
                         .misleads_ray = fp_slivers_mislead_ray(gpus, units)};
}

/* The most actors that cannot overload the shape, if Ray has room for `placed` on it. */
static int64_t safe_actors(const fp_shape *shape, const fp_gpu_room *room, int64_t placed)
{
    int64_t safe = placed > shape->node_holds ? shape->node_holds : FP_MANY;
    if (FP_MIN(placed, room->per_gpu) > shape->gpu_holds)
        safe = FP_MIN(safe, shape->gpu_holds);
    return safe;
}

typedef struct outcome {
    int64_t actors; /* that Flower creates */
    bool safe;
} outcome;

static outcome outcome_of(const search *state, int64_t num_cpus)
{
    fp_wide created = 0, places = 0;
    int64_t safe = FP_MAX_INTEGER, usable_machines = 0;
    bool misleads_ray = false;
    for (size_t i = 0; i < state->problem->shape_count; i++) {
        const fp_shape *shape = &state->problem->shapes[i];
        const fp_gpu_room *room = &state->rooms[i];
        const int64_t by_cpus = shape->cpus / num_cpus, placed = FP_MIN(by_cpus, room->placed);
        created += (fp_wide)shape->machines * FP_MIN(by_cpus, room->created);
        places += (fp_wide)shape->machines * placed;
        usable_machines += placed > 0 ? shape->machines : 0;
        misleads_ray |= room->misleads_ray && by_cpus > placed;
        const int64_t safe_here = safe_actors(shape, room, placed);
        safe = FP_MIN(safe, safe_here);
    }
    const bool may_stall = misleads_ray && usable_machines > 1;
    return (outcome){fp_at_most_many(created), created <= places && created <= safe && !may_stall};
}

/* On a single machine, hiding CPUs from Ray cuts the pool to any size. */
static void try_hiding_cpus(search *state, double num_gpus)
{
    const fp_flower_problem *problem = state->problem;
    const fp_gpu_room *room = state->rooms;
    const int64_t placed = FP_MIN(problem->shapes->cpus / problem->least_cpus, room->placed);
    const int64_t safe = safe_actors(problem->shapes, room, placed);
    const int64_t pool = FP_MIN(FP_MIN(room->created, placed), safe);
    if (pool > state->best_hiding_cpus.pool_size)
        state->best_hiding_cpus =
            (fp_flower_settings){pool, problem->least_cpus, num_gpus, pool * problem->least_cpus};
}

/* Tries one num_gpus with its best num_cpus, and leaves its rooms in the state. */
static fp_status try_gpus(search *state, double num_gpus)
{
    const fp_flower_problem *problem = state->problem;
    FP_TRY(spend(state));
    for (size_t i = 0; i < problem->shape_count; i++)
        state->rooms[i] = fp_gpu_room_of(problem->shapes[i].gpus, num_gpus);
    if (problem->may_hide_cpus)
        try_hiding_cpus(state, num_gpus);

    /* Past most_cpus there are no actors, which is safe. */
    int64_t least = problem->least_cpus, safe_cpus = state->most_cpus + 1, actors = 0;
    for (int64_t cpus = least; least < safe_cpus; cpus = least + (safe_cpus - least) / 2) {
        FP_TRY(spend(state));
        const outcome tried = outcome_of(state, cpus);
        if (tried.safe) {
            safe_cpus = cpus;
            actors = tried.actors;
        } else if (tried.actors < state->best.pool_size) {
            return FP_OK;
        } else {
            least = cpus + 1;
        }
    }
    if (actors > state->best.pool_size ||
        (actors == state->best.pool_size && safe_cpus < state->best.num_cpus))
        state->best = (fp_flower_settings){actors, safe_cpus, num_gpus, 0};
    return FP_OK;
}

static fp_status try_fractions(search *state)
{
    const fp_flower_problem *problem = state->problem;
    for (int64_t units = FP_UNITS; units >= problem->least_gpu_units; units--) {
        FP_TRY(try_gpus(state, (double)units / FP_UNITS));
        bool fills_places = true, fills_cpus = true;
        for (size_t i = 0; i < problem->shape_count; i++) {
            const fp_shape *shape = &problem->shapes[i];
            fills_places &= state->rooms[i].created >= state->rooms[i].placed;
            fills_cpus &=
                shape->gpus == 0 || state->rooms[i].placed >= shape->cpus / problem->least_cpus;
        }
        if (fills_places && fills_cpus)
            break;
        if (fills_places) /* so go on to the fractions of which a GPU takes one more */
            units = FP_MIN(units,
                           FP_UNITS / (state->rooms[0].per_gpu + 1) + FP_MOST_GPU_UNITS_LOST + 1);
    }
    return FP_OK;
}

/* Tries each count of whole GPUs of which some shape holds fewer than of the count before. */
static fp_status try_whole_gpus(search *state)
{
    const fp_flower_problem *problem = state->problem;
    for (int64_t request = FP_MAX(problem->least_gpu_units / FP_UNITS, 2);
         request <= MOST_WHOLE_GPUS;) {
        FP_TRY(try_gpus(state, (double)request));
        int64_t next = INT64_MAX;
        for (size_t i = 0; i < problem->shape_count; i++) {
            if (state->rooms[i].placed > 0)
                next = FP_MIN(next, problem->shapes[i].gpus / state->rooms[i].placed + 1);
        }
        if (outcome_of(state, problem->least_cpus).actors < state->best.pool_size)
            break;
        request = next;
    }
    return FP_OK;
}

fp_status fp_search_flower_settings(fp_flower_settings *best, const fp_flower_problem *problem,
                                    fp_context *context)
{
    *best = (fp_flower_settings){0};
    if (problem->shape_count == 0)
        return FP_OK;
    search state = {.problem = problem, .context = context};
    FP_TRY(FP_ALLOC(context, state.rooms, problem->shape_count));
    for (size_t i = 0; i < problem->shape_count; i++)
        state.most_cpus = FP_MAX(state.most_cpus, problem->shapes[i].cpus);
    if (problem->least_gpu_units == 0) {
        FP_TRY(try_gpus(&state, 0));
    } else {
        FP_TRY(try_fractions(&state));
        FP_TRY(try_whole_gpus(&state));
    }
    *best = state.best_hiding_cpus.pool_size > state.best.pool_size ? state.best_hiding_cpus
                                                                    : state.best;
    return FP_OK;
}

/* From the user's costs and speeds to the search's whole units and ranks, and back. */
#include <fedplan/schedule.h>

#include "algorithms/sort.h"
#include "base/check.h"
#include "base/numbers.h"
#include "makespan.h"

#define MOST_DECIMAL_UNITS 0x1p50
#define BINARY_UNITS 0x1p52
/* Covers rounding each of FP_MAX_CLIENTS costs up to a binary unit. */
#define BINARY_MARGIN 1e-9

/* A cost, with its overhead, is size * unit / scale. */
typedef struct problem {
    const fp_schedule_spec *spec;
    size_t workers;
    int64_t *sizes;
    double unit;
    double scale;
    bool exact;
    double top_speed;
    double *speeds;
} problem;

static double speed_of(const fp_schedule_spec *spec, size_t worker)
{
    return spec->workers ? spec->workers[worker].speed : 1;
}

static fp_status check_spec(const fp_schedule_spec *spec, fp_context *context)
{
    const double most = (double)FP_MAX_INTEGER;
    FP_TRY(fp_check_list(context, "costs", spec->costs, spec->client_count, 0, FP_MAX_CLIENTS));
    FP_TRY(fp_check_count(context, "workers", spec->worker_count, 1, FP_MAX_WORKERS));
    FP_TRY(fp_check_seed(context, spec->seed));
    FP_TRY(fp_check_real(context, "overhead", spec->overhead, 0, most));
    FP_TRY(fp_check_real(context, "effort", spec->effort, 0, INFINITY));
    if (spec->effort > FP_MAX_EFFORT)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("effort"), "is %g, and the limit is %d",
                       spec->effort, FP_MAX_EFFORT);
    for (size_t i = 0; i < spec->client_count; i++) {
        if (!(spec->costs[i] >= 0 && spec->costs[i] <= most))
            return fp_check_real(context, fp_at("costs/%zu", i).text, spec->costs[i], 0, most);
    }
    for (size_t i = 0; i < (size_t)spec->worker_count; i++)
        FP_TRY_IN(context, fp_at("workers/%zu", i),
                  fp_check_real(context, "speed", speed_of(spec, i), FP_MIN_SPEED, FP_MAX_SPEED));
    return FP_OK;
}

/* Forgives the last bits, so that a cost worked out as 3 * 0.1 counts as 0.3. */
static bool is_nearly_whole(double value)
{
    return fabs(value - (double)(int64_t)(value + 0.5)) <= value * 0x1p-51;
}

/* The least power of ten that makes each cost whole, or 0 if there is none that fits. */
static double decimal_scale(const fp_schedule_spec *spec, double total)
{
    const double most = FP_MIN(1e22, MOST_DECIMAL_UNITS / FP_MAX(total, 1e-22));
    double scale = 1;
    for (size_t i = 0; i < spec->client_count; i++) {
        while (scale <= most && !is_nearly_whole((spec->costs[i] + spec->overhead) * scale))
            scale *= 10;
    }
    return scale <= most ? scale : 0;
}

/* Coarser units give tighter bounds: costs of 10, 20 and 40 cannot split into 35 and 35. */
static int64_t divide_by_common_factor(int64_t *sizes, size_t count)
{
    int64_t factor = 0;
    for (size_t i = 0; i < count && factor != 1; i++) {
        for (int64_t other = sizes[i]; other != 0;) {
            factor %= other;
            FP_SWAP(factor, other);
        }
    }
    for (size_t i = 0; i < count && factor > 1; i++)
        sizes[i] /= factor;
    return factor;
}

static fp_status size_clients(problem *posed, fp_context *context)
{
    const fp_schedule_spec *spec = posed->spec;
    FP_TRY(FP_ALLOC(context, posed->sizes, spec->client_count));
    double total = 0;
    for (size_t i = 0; i < spec->client_count; i++)
        total += spec->costs[i] + spec->overhead;
    const double scale = decimal_scale(spec, total);
    posed->exact = scale > 0;
    for (size_t i = 0; i < spec->client_count; i++) {
        const double cost = spec->costs[i] + spec->overhead;
        posed->sizes[i] =
            (int64_t)(posed->exact ? cost * scale + 0.5 : ceil(cost / total * BINARY_UNITS));
    }
    const double factor = (double)divide_by_common_factor(posed->sizes, spec->client_count);
    posed->unit = posed->exact ? factor : factor * total;
    posed->scale = posed->exact ? scale : BINARY_UNITS;
    return FP_OK;
}

static fp_status rate_workers(problem *posed, fp_context *context)
{
    FP_TRY(FP_ALLOC(context, posed->speeds, posed->workers));
    for (size_t i = 0; i < posed->workers; i++) {
        posed->speeds[i] = speed_of(posed->spec, i);
        posed->top_speed = FP_MAX(posed->top_speed, posed->speeds[i]);
    }
    return FP_OK;
}

/* Fills in the loads and the makespan from the assignment. */
static void measure(fp_schedule *schedule, const problem *posed)
{
    const fp_schedule_spec *spec = posed->spec;
    double *loads = schedule->loads;
    for (size_t i = 0; i < spec->client_count; i++)
        loads[schedule->assignment[i]] +=
            posed->exact ? (double)posed->sizes[i] : spec->costs[i] + spec->overhead;
    for (size_t i = 0; i < posed->workers; i++) {
        const double work = posed->exact ? loads[i] * posed->unit / posed->scale : loads[i];
        loads[i] = work / posed->speeds[i];
        schedule->makespan = FP_MAX(schedule->makespan, loads[i]);
    }
}

static fp_status start_schedule(fp_schedule *schedule, const problem *posed, fp_context *context)
{
    *schedule = (fp_schedule){0};
    FP_TRY(FP_ALLOC(context, schedule->assignment, posed->spec->client_count));
    return FP_ALLOC(context, schedule->loads, posed->workers);
}

/* Leaves out the clients that cost nothing. */
static fp_status rank_clients(fp_keyed **order, fp_makespan *search, const problem *posed)
{
    const size_t count = posed->spec->client_count;
    int64_t *sizes;
    FP_TRY(FP_ALLOC(search->context, *order, count));
    for (size_t i = 0; i < count; i++)
        (*order)[i] = (fp_keyed){~(uint64_t)posed->sizes[i], i};
    FP_TRY(fp_sort(*order, count, search->context));
    FP_TRY(FP_ALLOC(search->context, sizes, count));
    for (size_t rank = 0; rank < count; rank++) {
        sizes[rank] = (int64_t) ~(*order)[rank].key;
        search->total += sizes[rank];
        search->clients += sizes[rank] > 0;
    }
    search->sizes = sizes;
    return FP_OK;
}

/* With more workers than clients, the slowest are of no use. */
static fp_status rank_workers(fp_keyed **order, fp_makespan *search, const problem *posed)
{
    double *speeds;
    FP_TRY(FP_ALLOC(search->context, *order, posed->workers));
    for (size_t i = 0; i < posed->workers; i++)
        (*order)[i] = (fp_keyed){~fp_key_of(posed->speeds[i]), i};
    FP_TRY(fp_sort(*order, posed->workers, search->context));
    search->workers = FP_MIN(posed->workers, search->clients);
    FP_TRY(FP_ALLOC(search->context, speeds, search->workers));
    for (size_t rank = 0; rank < search->workers; rank++)
        speeds[rank] = posed->speeds[(*order)[rank].index] / posed->top_speed;
    search->speeds = speeds;
    return FP_OK;
}

static fp_status search_schedule(fp_schedule *schedule, const problem *posed, fp_context *context)
{
    const fp_arena before = context->arena;
    fp_makespan search = {.seed = posed->spec->seed, .context = context};
    fp_keyed *clients, *workers;
    FP_TRY(rank_clients(&clients, &search, posed));
    FP_TRY(rank_workers(&workers, &search, posed));
    if (search.clients > 0)
        FP_TRY(fp_makespan_solve(&search, posed->spec->effort));
    for (size_t rank = 0; rank < posed->spec->client_count; rank++) {
        const size_t owner = rank < search.clients ? search.owners[rank] : rank % posed->workers;
        schedule->assignment[clients[rank].index] = (uint32_t)workers[owner].index;
    }
    fp_arena_rewind(&context->arena, &before);

    measure(schedule, posed);
    schedule->optimal = fp_makespan_is_solved(&search);
    schedule->lower_bound = search.bound * posed->unit / posed->scale / posed->top_speed;
    if (!posed->exact)
        schedule->lower_bound *= 1 - BINARY_MARGIN;
    return FP_OK;
}

fp_status fp_plan_schedule(fp_schedule *schedule, const fp_schedule_spec *spec, fp_context *context)
{
    FP_TRY(check_spec(spec, context));
    problem posed = {.spec = spec, .workers = (size_t)spec->worker_count};
    FP_TRY(size_clients(&posed, context));
    FP_TRY(rate_workers(&posed, context));

    fp_schedule fifo;
    FP_TRY(start_schedule(&fifo, &posed, context));
    FP_TRY(fp_deal_to_first_free(fifo.assignment, posed.sizes, spec->client_count, posed.speeds,
                                 posed.workers, context));
    measure(&fifo, &posed);

    FP_TRY(start_schedule(schedule, &posed, context));
    FP_TRY(search_schedule(schedule, &posed, context));
    schedule->fifo_makespan = fifo.makespan;
    if (fifo.makespan < schedule->makespan) {
        schedule->assignment = fifo.assignment;
        schedule->loads = fifo.loads;
        schedule->makespan = fifo.makespan;
    }
    schedule->optimal |= schedule->makespan <= schedule->lower_bound;
    if (schedule->optimal)
        schedule->lower_bound = schedule->makespan;
    if (posed.workers > spec->client_count)
        return fp_warn(context, FP_CODE(idle_workers),
                       "There are more workers (%zu) than clients (%zu), so some stay idle.",
                       posed.workers, spec->client_count);
    return FP_OK;
}

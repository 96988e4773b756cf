/* From the user's costs and speeds to the search's whole units and ranks, and back. */
#include <fedplan/schedule.h>

#include "algorithms/sort.h"
#include "base/check.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "makespan.h"

#define MOST_DECIMAL_UNITS 0x1p50
#define BINARY_UNITS 0x1p52
/* Covers rounding each of FP_MAX_CLIENTS costs up to a binary unit. */
#define BINARY_MARGIN 1e-9

/* The spec in whole units. A cost, with its overhead, is size * unit / scale. */
typedef struct scaled_spec {
    const fp_schedule_spec *spec;
    size_t workers;
    int64_t *sizes;
    double unit;
    double scale;
    bool exact;
    double top_speed;
    double *speeds;
} scaled_spec;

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

static fp_status size_clients(scaled_spec *scaled, fp_context *context)
{
    const fp_schedule_spec *spec = scaled->spec;
    FP_TRY(FP_ALLOC(context, scaled->sizes, spec->client_count));
    double total = 0;
    for (size_t i = 0; i < spec->client_count; i++)
        total += spec->costs[i] + spec->overhead;
    const double scale = decimal_scale(spec, total);
    scaled->exact = scale > 0;
    for (size_t i = 0; i < spec->client_count; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        const double cost = spec->costs[i] + spec->overhead;
        scaled->sizes[i] =
            (int64_t)(scaled->exact ? cost * scale + 0.5 : ceil(cost / total * BINARY_UNITS));
    }
    const double factor = (double)divide_by_common_factor(scaled->sizes, spec->client_count);
    scaled->unit = scaled->exact ? factor : factor * total;
    scaled->scale = scaled->exact ? scale : BINARY_UNITS;
    return FP_OK;
}

static fp_status rate_workers(scaled_spec *scaled, fp_context *context)
{
    FP_TRY(FP_ALLOC(context, scaled->speeds, scaled->workers));
    for (size_t i = 0; i < scaled->workers; i++) {
        scaled->speeds[i] = speed_of(scaled->spec, i);
        scaled->top_speed = FP_MAX(scaled->top_speed, scaled->speeds[i]);
    }
    return FP_OK;
}

/* Fills in the loads and the makespan from the assignment. */
static void measure(fp_schedule *schedule, const scaled_spec *scaled)
{
    const fp_schedule_spec *spec = scaled->spec;
    double *loads = schedule->loads;
    for (size_t i = 0; i < spec->client_count; i++)
        loads[schedule->assignment[i]] +=
            scaled->exact ? (double)scaled->sizes[i] : spec->costs[i] + spec->overhead;
    for (size_t i = 0; i < scaled->workers; i++) {
        const double work = scaled->exact ? loads[i] * scaled->unit / scaled->scale : loads[i];
        loads[i] = work / scaled->speeds[i];
        schedule->makespan = FP_MAX(schedule->makespan, loads[i]);
    }
}

static fp_status start_schedule(fp_schedule *schedule, const scaled_spec *scaled,
                                fp_context *context)
{
    *schedule = (fp_schedule){0};
    FP_TRY(FP_ALLOC(context, schedule->assignment, scaled->spec->client_count));
    return FP_ALLOC(context, schedule->loads, scaled->workers);
}

/* Leaves out the clients that cost nothing. */
static fp_status rank_clients(fp_keyed **order, fp_makespan *search, const scaled_spec *scaled)
{
    const size_t count = scaled->spec->client_count;
    int64_t *sizes;
    FP_TRY(FP_ALLOC(search->context, *order, count));
    for (size_t i = 0; i < count; i++) {
        FP_TRY(fp_check_stop_at(search->context, i));
        (*order)[i] = (fp_keyed){~(uint64_t)scaled->sizes[i], i};
    }
    FP_TRY(fp_sort(*order, count, search->context));
    FP_TRY(FP_ALLOC(search->context, sizes, count));
    for (size_t rank = 0; rank < count; rank++) {
        FP_TRY(fp_check_stop_at(search->context, rank));
        sizes[rank] = (int64_t) ~(*order)[rank].key;
        search->total += sizes[rank];
        search->clients += sizes[rank] > 0;
    }
    search->sizes = sizes;
    return FP_OK;
}

/* With more workers than clients, the slowest are of no use. */
static fp_status rank_workers(fp_keyed **order, fp_makespan *search, const scaled_spec *scaled)
{
    double *speeds;
    FP_TRY(FP_ALLOC(search->context, *order, scaled->workers));
    for (size_t i = 0; i < scaled->workers; i++)
        (*order)[i] = (fp_keyed){~fp_key_of(scaled->speeds[i]), i};
    FP_TRY(fp_sort(*order, scaled->workers, search->context));
    search->workers = FP_MIN(scaled->workers, search->clients);
    FP_TRY(FP_ALLOC(search->context, speeds, search->workers));
    for (size_t rank = 0; rank < search->workers; rank++)
        speeds[rank] = scaled->speeds[(*order)[rank].index] / scaled->top_speed;
    search->speeds = speeds;
    return FP_OK;
}

static fp_status search_schedule(fp_schedule *schedule, const scaled_spec *scaled,
                                 fp_context *context)
{
    const fp_arena before = context->arena;
    fp_makespan search = {.seed = scaled->spec->seed, .context = context};
    fp_keyed *clients, *workers;
    FP_TRY(rank_clients(&clients, &search, scaled));
    FP_TRY(rank_workers(&workers, &search, scaled));
    if (search.clients > 0)
        FP_TRY(fp_makespan_solve(&search, scaled->spec->effort));
    for (size_t rank = 0; rank < scaled->spec->client_count; rank++) {
        FP_TRY(fp_check_stop_at(context, rank));
        const size_t owner = rank < search.clients ? search.owners[rank] : rank % scaled->workers;
        schedule->assignment[clients[rank].index] = (uint32_t)workers[owner].index;
    }
    fp_arena_rewind(&context->arena, &before);

    measure(schedule, scaled);
    schedule->optimal = fp_makespan_is_solved(&search);
    schedule->lower_bound = search.bound * scaled->unit / scaled->scale / scaled->top_speed;
    if (!scaled->exact)
        schedule->lower_bound *= 1 - BINARY_MARGIN;
    return FP_OK;
}

fp_status fp_plan_schedule(fp_schedule *schedule, const fp_schedule_spec *spec, fp_context *context)
{
    FP_TRY(check_spec(spec, context));
    scaled_spec scaled = {.spec = spec, .workers = (size_t)spec->worker_count};
    FP_TRY(size_clients(&scaled, context));
    FP_TRY(rate_workers(&scaled, context));

    fp_schedule fifo;
    FP_TRY(start_schedule(&fifo, &scaled, context));
    FP_TRY(fp_deal_to_first_free(fifo.assignment, scaled.sizes, spec->client_count, scaled.speeds,
                                 scaled.workers, context));
    measure(&fifo, &scaled);

    FP_TRY(start_schedule(schedule, &scaled, context));
    FP_TRY(search_schedule(schedule, &scaled, context));
    schedule->fifo_makespan = fifo.makespan;
    if (fifo.makespan < schedule->makespan) {
        schedule->assignment = fifo.assignment;
        schedule->loads = fifo.loads;
        schedule->makespan = fifo.makespan;
    }
    schedule->optimal |= schedule->makespan <= schedule->lower_bound;
    if (schedule->optimal)
        schedule->lower_bound = schedule->makespan;
    if (scaled.workers > spec->client_count)
        return fp_warn_at(context, fp_at("workers"), FP_CODE(idle_workers),
                          "There are more workers (%zu) than clients (%zu), so some stay idle.",
                          scaled.workers, spec->client_count);
    return FP_OK;
}

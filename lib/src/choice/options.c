/* Each kind of machine at each size, with the pool that Flower's settings give it. */
#include "base/check.h"
#include "flower/flower_settle.h"
#include "search.h"

#include <fedplan/schedule.h>

#include <string.h>

#define MOST_PRICE_PER_HOUR 1e12
#define STEPS_PER_OPTION 500

static int64_t least_machines(const fp_machine_kind *kind)
{
    return FP_MAX(kind->min_per_run, 1);
}

static int64_t most_machines(const fp_machine_kind *kind)
{
    return kind->max_per_run > 0 ? FP_MIN(kind->max_per_run, kind->max_count) : kind->max_count;
}

static fp_status check_kind(const fp_machine_kind *kind, fp_context *context)
{
    FP_TRY(fp_check_real(context, "price_per_hour", kind->price_per_hour, 0, MOST_PRICE_PER_HOUR));
    FP_TRY(fp_check_count(context, "max_count", kind->max_count, 1, FP_MAX_NODES));
    FP_TRY(fp_check_count(context, "min_per_run", kind->min_per_run, 0, FP_MAX_INTEGER));
    FP_TRY(fp_check_count(context, "max_per_run", kind->max_per_run, 0, FP_MAX_INTEGER));
    FP_TRY(fp_check_real(context, "max_run_ms", kind->max_run_ms, 0, INFINITY));
    FP_TRY(fp_check_count(context, "max_side_by_side", kind->max_side_by_side, 0, FP_MAX_INTEGER));
    FP_TRY(fp_check_real(context, "job_ms", kind->job_ms, 0, INFINITY));
    FP_TRY(fp_check_real(context, "restart_ms", kind->restart_ms, 0, FP_MAX_MS));
    FP_TRY(fp_check_real(context, "job_margin", kind->job_margin, 0, 10));
    return kind->has_speed
               ? fp_check_real(context, "speed", kind->speed, FP_MIN_SPEED, FP_MAX_SPEED)
               : FP_OK;
}

static fp_status count_sizes(size_t *count, const fp_cluster_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_list(context, "machines", spec->kinds, spec->kind_count, 1, FP_MAX_KINDS));
    *count = 0;
    for (size_t i = 0; i < spec->kind_count; i++) {
        FP_TRY_IN(context, fp_at("machines/%zu", i), check_kind(&spec->kinds[i], context));
        *count +=
            (size_t)FP_MAX(most_machines(&spec->kinds[i]) - least_machines(&spec->kinds[i]) + 1, 0);
    }
    if (*count <= FP_MAX_CLUSTER_SIZES)
        return FP_OK;
    return fp_fail(context, FP_OVER_LIMIT, fp_at("machines"),
                   "make %zu sizes of cluster in all, and the limit is %d: list fewer kinds, or "
                   "lower their max_count",
                   *count, FP_MAX_CLUSTER_SIZES);
}

fp_status fp_plan_option(fp_flower_plan *plan, const fp_cluster_search *search, size_t kind,
                         int64_t machines, fp_flower_settler *settle, fp_context *context)
{
    fp_node node = search->spec->kinds[kind].node;
    node.count = machines;
    fp_flower_spec flower = search->flower;
    flower.pool.nodes = &node;
    flower.pool.node_count = 1;
    const fp_status status = settle(plan, &flower, search->run.workload, context);
    if (status != FP_OK &&
        (fp_unnest_error(context, "nodes/0") || fp_unnest_error(context, "nodes")))
        fp_nest_error(context, fp_at("machines/%zu", kind));
    return status;
}

/* The reason stands beside the kind, so it names only a place that is not in the kind. */
static fp_status note_refusal(fp_cluster_search *search, size_t index, const fp_error *error)
{
    const bool elsewhere =
        error->pointer[0] && strncmp(error->pointer, "/machines", strlen("/machines")) != 0;
    return fp_format(&search->refusals[index], search->context, "%s%s%s",
                     elsewhere ? error->pointer + 1 : "", elsewhere ? ": " : "", error->message);
}

static fp_status add_option(fp_cluster_search *search, size_t index, int64_t machines)
{
    fp_context *context = search->context;
    const fp_arena before = context->arena;
    fp_flower_plan settings;
    const fp_status status =
        fp_plan_option(&settings, search, index, machines, fp_settle_flower_quietly, context);
    fp_arena_rewind(&context->arena, &before); /* only the counts are read */
    if (status == FP_NO_SAFE_SETTINGS)
        return search->refusals[index] ? FP_OK : note_refusal(search, index, &context->error);
    FP_TRY(status);
    const fp_machine_kind *kind = &search->spec->kinds[index];
    const int64_t useful = fp_most_useful_workers(&search->run);
    search->options[search->option_count++] =
        (fp_option){.kind = index,
                    .machines = machines,
                    .pool = {FP_MIN(settings.at_once, FP_MAX_WORKERS), settings.shared_cpus,
                             kind->has_speed ? kind->speed : 1, settings.clients_per_gpu},
                    .capped = settings.at_once < FP_MIN(settings.pool_size, useful)};
    return FP_OK;
}

fp_status fp_list_options(fp_cluster_search *search)
{
    const fp_cluster_spec *spec = search->spec;
    size_t count;
    FP_TRY(count_sizes(&count, spec, search->context));
    FP_TRY(fp_spend(search->context, (int64_t)count * STEPS_PER_OPTION));
    FP_TRY(FP_ALLOC(search->context, search->options, count));
    FP_TRY(FP_ALLOC(search->context, search->refusals, spec->kind_count));
    for (size_t i = 0; i < spec->kind_count; i++) {
        for (int64_t machines = least_machines(&spec->kinds[i]);
             machines <= most_machines(&spec->kinds[i]); machines++)
            FP_TRY(add_option(search, i, machines));
    }
    return FP_OK;
}

#include "bounds.h"

#include "pool/capacity.h"

#include <fedplan/duration.h>

#include <math.h>
#include <string.h>

static const double minute_ms = 60000;

/* Beside the members of fp_tres. */
enum {
    NOT_ASKED_FOR = FP_TRES_COUNT,
    NOT_COUNTED,
};

typedef struct bounds_finder {
    fp_slurm_bounds *bounds;
    const fp_slurm_access *access;
    bool uses_gpus;
    const char *gpu_type;
} bounds_finder;

static bool has_prefix(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static int tres_named(const bounds_finder *finder, const char *name)
{
    const fp_slurm_partition *partition = finder->access->partition;
    if (fp_is_same_name(name, "cpu") ||
        (fp_is_same_name(name, "billing") && !partition->has_billing_weights))
        return FP_TRES_CPUS;
    if (fp_is_same_name(name, "mem"))
        return FP_TRES_MEMORY;
    if (fp_is_same_name(name, "node"))
        return FP_TRES_NODES;
    /* A job that gets whole nodes gets their GPUs too. */
    if (fp_is_same_name(name, "gres/gpu"))
        return finder->uses_gpus || partition->exclusive ? FP_TRES_GPUS : NOT_ASKED_FOR;
    if (has_prefix(name, "gres/gpu:") &&
        fp_is_same_name(name + strlen("gres/gpu:"), finder->gpu_type))
        return FP_TRES_GPUS;
    return has_prefix(name, "gres/") || has_prefix(name, "license/") || has_prefix(name, "bb/")
               ? NOT_ASKED_FOR
               : NOT_COUNTED;
}

static void leave_unapplied(fp_slurm_bounds *bounds, const char *source)
{
    if (bounds->not_applied_count++ == 0)
        bounds->not_applied = source;
}

static void apply_to_tres(const bounds_finder *finder, const fp_slurm_limit *limit, int tres,
                          const char *source)
{
    fp_slurm_bounds *bounds = finder->bounds;
    const fp_slurm_qos *qos = finder->access->job_qos;
    const double usage_factor = qos && qos->usage_factor > 0 ? qos->usage_factor : 1;
    switch (limit->kind) {
    case FP_SLURM_NODE_TRES:
        fp_tighten(&bounds->per_node[tres], limit->amount, source);
        break;
    case FP_SLURM_LEAST_TRES:
        if (limit->amount > bounds->least[tres].amount)
            bounds->least[tres] = (fp_slurm_bound){limit->amount, source};
        break;
    case FP_SLURM_USER_TRES:
    case FP_SLURM_ACCOUNT_TRES:
    case FP_SLURM_GROUP_TRES:
        fp_tighten(&bounds->together[tres], limit->amount, source);
        /* fall through */
    case FP_SLURM_JOB_TRES:
        fp_tighten(&bounds->per_job[tres], limit->amount, source);
        break;
    case FP_SLURM_GROUP_TRES_MINUTES:
    case FP_SLURM_GROUP_RUNNING_TRES_MINUTES:
        /* One job is kept within such a budget. No listing says how much of it is left. */
        leave_unapplied(bounds, source);
        /* fall through */
    case FP_SLURM_JOB_TRES_MINUTES:
        fp_tighten(&bounds->minutes[tres], limit->amount / usage_factor, source);
        break;
    default:
        leave_unapplied(bounds, source);
    }
}

static void apply_to_jobs(fp_slurm_bounds *bounds, const fp_slurm_limit *limit, const char *source)
{
    switch (limit->kind) {
    case FP_SLURM_GROUP_TIME:
        leave_unapplied(bounds, source);
        /* fall through */
    case FP_SLURM_JOB_TIME:
        fp_tighten(&bounds->time_ms, limit->amount, source);
        break;
    case FP_SLURM_USER_SUBMITTED:
    case FP_SLURM_ACCOUNT_SUBMITTED:
    case FP_SLURM_GROUP_SUBMITTED:
        fp_tighten(&bounds->submitted, limit->amount, source);
        /* fall through */
    case FP_SLURM_USER_JOBS:
    case FP_SLURM_ACCOUNT_JOBS:
    case FP_SLURM_GROUP_JOBS:
        fp_tighten(&bounds->running, limit->amount, source);
        break;
    default:
        leave_unapplied(bounds, source);
    }
}

static fp_status apply_rule(const bounds_finder *finder, const fp_slurm_rule *rule,
                            fp_context *context)
{
    fp_slurm_bounds *bounds = finder->bounds;
    const fp_slurm_limit *limit = rule->limit;
    const char *source;
    FP_TRY(fp_format(&source, context, "%.70s of %s \"%.50s\"", limit->text, rule->owner_kind,
                     rule->owner));
    if (!limit->tres) {
        apply_to_jobs(bounds, limit, source);
        return FP_OK;
    }
    const int tres = tres_named(finder, limit->tres);
    if (limit->kind == FP_SLURM_LEAST_TRES && limit->amount > 0 &&
        (tres == NOT_ASKED_FOR || (tres == FP_TRES_GPUS && !finder->uses_gpus)))
        return fp_format(&bounds->impossible, context,
                         "a job must ask for what this one does not use: %s", source);
    if (tres == NOT_COUNTED)
        leave_unapplied(bounds, source);
    else if (tres != NOT_ASKED_FOR)
        apply_to_tres(finder, limit, tres, source);
    return FP_OK;
}

static fp_status cap_time(fp_slurm_bounds *bounds, const char *name, double most_ms,
                          fp_context *context)
{
    if (most_ms == 0 || most_ms >= bounds->time_ms.amount)
        return FP_OK;
    bounds->time_ms.amount = most_ms;
    return fp_format(&bounds->time_ms.source, context, "the %s of %s", name,
                     fp_show_duration(most_ms).text);
}

static fp_status apply_partition(fp_slurm_bounds *bounds, const fp_slurm_access *access,
                                 fp_context *context)
{
    const fp_slurm_partition *partition = access->partition;
    const fp_slurm_qos flags = access->job_qos ? *access->job_qos : (fp_slurm_qos){0};
    if (!flags.lifts_max_nodes && partition->max_nodes > 0)
        fp_tighten(&bounds->per_job[FP_TRES_NODES], (double)partition->max_nodes,
                   "the partition's MaxNodes");
    if (!flags.lifts_min_nodes && partition->min_nodes > 1)
        bounds->least[FP_TRES_NODES] =
            (fp_slurm_bound){(double)partition->min_nodes, "the partition's MinNodes"};
    return flags.lifts_max_time ? FP_OK
                                : cap_time(bounds, "MaxTime", partition->max_time_ms, context);
}

static fp_status find_contradiction(fp_slurm_bounds *bounds, fp_context *context)
{
    if (bounds->running.amount < 1)
        return fp_format(&bounds->impossible, context, "no job may run: %s",
                         bounds->running.source);
    for (int tres = 0; tres < FP_TRES_COUNT; tres++) {
        if (bounds->least[tres].amount > bounds->per_job[tres].amount)
            return fp_format(&bounds->impossible, context, "no job can keep to both %s and %s",
                             bounds->least[tres].source, bounds->per_job[tres].source);
    }
    return FP_OK;
}

fp_status fp_find_slurm_bounds(fp_slurm_bounds *bounds, const fp_slurm_access *access,
                               const fp_slurm_spec *spec, const char *gpu_type, fp_context *context)
{
    const fp_slurm_bound none = {INFINITY, NULL};
    *bounds = (fp_slurm_bounds){.time_ms = none, .running = none, .submitted = none};
    for (int tres = 0; tres < FP_TRES_COUNT; tres++)
        bounds->per_node[tres] = bounds->per_job[tres] = bounds->together[tres] =
            bounds->minutes[tres] = none;
    FP_TRY(fp_spend(context, 200 * (int64_t)access->rule_count));
    FP_TRY(apply_partition(bounds, access, context));
    const bounds_finder finder = {bounds, access,
                                  fp_client_uses_gpus(&spec->search.flower.pool.client), gpu_type};
    for (size_t i = 0; i < access->rule_count; i++)
        FP_TRY(apply_rule(&finder, &access->rules[i], context));
    FP_TRY(cap_time(bounds, "max_time_ms", spec->max_time_ms, context));
    return find_contradiction(bounds, context);
}

const char *fp_bound_passed(const fp_slurm_bounds *bounds, const fp_slurm_grant *grant,
                            int64_t nodes)
{
    for (int tres = 0; tres < FP_TRES_COUNT; tres++) {
        if (grant->amounts[tres] > bounds->per_node[tres].amount)
            return bounds->per_node[tres].source;
        if (grant->amounts[tres] * (double)nodes > bounds->per_job[tres].amount)
            return bounds->per_job[tres].source;
    }
    return NULL;
}

fp_slurm_bound fp_grants_within(const fp_slurm_bound *totals, const fp_slurm_grant *grant)
{
    fp_slurm_bound most = {INFINITY, NULL};
    for (int tres = 0; tres < FP_TRES_COUNT; tres++) {
        if (grant->amounts[tres] > 0)
            fp_tighten(&most, floor(totals[tres].amount / grant->amounts[tres]),
                       totals[tres].source);
    }
    return most;
}

fp_slurm_bound fp_longest_job_ms(const fp_slurm_bounds *bounds, const fp_slurm_grant *grant,
                                 int64_t nodes)
{
    fp_slurm_bound longest = bounds->time_ms;
    const fp_slurm_bound node_minutes = fp_grants_within(bounds->minutes, grant);
    fp_tighten(&longest, node_minutes.amount / (double)nodes * minute_ms, node_minutes.source);
    longest.amount = floor(longest.amount / minute_ms) * minute_ms;
    return longest;
}

bool fp_has_bound(const fp_slurm_bound *totals)
{
    for (int tres = 0; tres < FP_TRES_COUNT; tres++) {
        if (totals[tres].source)
            return true;
    }
    return false;
}

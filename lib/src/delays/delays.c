/* Checks a delay spec, gives each client its delay, and sums them up. */
#include <fedplan/delays.h>

#include "algorithms/select.h"
#include "base/check.h"
#include "base/numbers.h"
#include "base/stop.h"
#include "delay_draw.h"

#include <fedplan/decimal.h>

#include <string.h>

/* A third that was typed as 0.3333333333 still ends its group where a third does. */
#define BOUNDARY_TOLERANCE 1e-10
#define TOTAL_TOLERANCE 1e-9
#define STEPS_PER_DRAW 16

/* Kahan's sum: the rounding errors of two million plain additions would pass the tolerances. */
typedef struct careful_sum {
    double total;
    double excess;
} careful_sum;

static void add(careful_sum *sum, double value)
{
    const double corrected = value - sum->excess;
    const double total = sum->total + corrected;
    sum->excess = (total - sum->total) - corrected;
    sum->total = total;
}

static fp_status check_group(const fp_delay_group *group, int64_t clients, fp_context *context)
{
    const double one_client = 1 / (double)clients;
    /* Shown to four digits, and rounded up so that it is accepted when it is typed. */
    const double digits = pow(10, 3 + ceil(log10((double)clients)));
    if (group->fraction < one_client - BOUNDARY_TOLERANCE)
        return fp_fail(context, FP_INVALID, fp_at("fraction"),
                       "is %s, which holds no client: the least for %" PRId64 " client%s is %s",
                       fp_show_real(group->fraction).text, clients, fp_plural(clients),
                       fp_show_real(ceil(one_client * digits) / digits).text);
    FP_TRY(fp_check_real(context, "fraction", group->fraction, 0, 1));
    return fp_check_real(context, "delay_ms", group->delay_ms, 0, FP_MAX_MS);
}

static fp_status check_groups(const fp_delay_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_list(context, "groups", spec->groups, spec->group_count, 1, FP_MAX_CLIENTS));
    careful_sum fractions = {0};
    for (size_t i = 0; i < spec->group_count; i++) {
        FP_TRY_IN(context, fp_at("groups/%zu", i),
                  check_group(&spec->groups[i], spec->clients, context));
        add(&fractions, spec->groups[i].fraction);
    }
    if (fabs(fractions.total - 1) > TOTAL_TOLERANCE)
        return fp_fail(context, FP_INVALID, fp_at("groups"),
                       "has fractions that add up to %s: make them add up to 1",
                       fp_show_real(fp_round_to(fractions.total, 1e12)).text);
    return FP_OK;
}

static fp_status check_spec(const fp_delay_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_count(context, "clients", spec->clients, 1, FP_MAX_CLIENTS));
    FP_TRY(fp_check_choice(context, "type", spec->type, FP_DELAY_LIST));
    FP_TRY(fp_check_seed(context, spec->seed));
    if (spec->has_cap)
        FP_TRY(fp_check_real(context, "cap_ms", spec->cap_ms, 0, FP_MAX_MS));
    return spec->type == FP_DELAY_GROUPS ? check_groups(spec, context)
                                         : fp_check_distribution(spec, context);
}

static fp_status assign_groups(fp_delay_plan *plan, const fp_delay_spec *spec, fp_context *context)
{
    const fp_delay_group *groups = spec->groups;
    const size_t group_count = spec->group_count;
    FP_TRY(FP_ALLOC(context, plan->groups, group_count));
    plan->group_count = group_count;
    careful_sum cumulative = {0};
    int64_t client = 0;
    for (size_t i = 0; i < group_count; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        add(&cumulative, groups[i].fraction);
        const int64_t first = client;
        const double delay_ms = fp_cap_delay_ms(spec, groups[i].delay_ms);
        while (client < spec->clients &&
               cumulative.total - (double)client / (double)spec->clients > BOUNDARY_TOLERANCE)
            plan->delays_ms[client++] = delay_ms;
        plan->groups[i] = (fp_planned_group){client - first, delay_ms};
    }
    return FP_OK;
}

static fp_status shuffle_delays(double *delays_ms, const fp_delay_spec *spec,
                                const fp_context *context)
{
    fp_random random = fp_random_stream(spec->seed, FP_STREAM_DELAY_ORDER, 0);
    for (uint64_t left = (uint64_t)spec->clients; left > 1; left--) {
        FP_TRY(fp_check_stop_at(context, left));
        const uint64_t partner = fp_random_below(&random, left);
        FP_SWAP(delays_ms[left - 1], delays_ms[partner]);
    }
    return FP_OK;
}

/* The delays and their summary are 0 already. */
static fp_status put_in_one_group(fp_delay_plan *plan, int64_t clients, fp_context *context)
{
    FP_TRY(FP_ALLOC(context, plan->groups, 1));
    plan->groups[0] = (fp_planned_group){clients, 0};
    plan->group_count = 1;
    return FP_OK;
}

static fp_status fill_delays(fp_delay_plan *plan, const fp_delay_spec *spec, fp_context *context)
{
    if (spec->type == FP_DELAY_GROUPS) {
        FP_TRY(assign_groups(plan, spec, context));
        return spec->shuffle ? shuffle_delays(plan->delays_ms, spec, context) : FP_OK;
    }
    if (spec->type == FP_DELAY_LIST) {
        for (int64_t client = 0; client < spec->clients; client++)
            plan->delays_ms[client] = fp_cap_delay_ms(spec, spec->samples_ms[client]);
        return FP_OK;
    }
    for (int64_t client = 0; client < spec->clients; client++) {
        FP_TRY(fp_check_stop_at(context, (size_t)client));
        fp_random random = fp_random_stream(spec->seed, FP_STREAM_DELAY, (uint64_t)client);
        plan->delays_ms[client] = fp_draw_delay_ms(spec, &random);
    }
    return FP_OK;
}

static fp_status summarise(fp_delay_summary *summary, const double *delays_ms, size_t count,
                           fp_context *context)
{
    const fp_arena before = context->arena;
    double *scratch;
    FP_TRY(FP_ALLOC(context, scratch, count));
    memcpy(scratch, delays_ms, count * sizeof *scratch);
    *summary = (fp_delay_summary){.min_ms = delays_ms[0]};
    summary->p50_ms = fp_percentile(scratch, count, 50);
    FP_TRY(fp_check_stop(context));
    summary->p95_ms = fp_percentile(scratch, count, 95);
    fp_arena_rewind(&context->arena, &before);

    careful_sum sum_ms = {0};
    for (size_t i = 0; i < count; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        add(&sum_ms, delays_ms[i]);
        summary->min_ms = FP_MIN(summary->min_ms, delays_ms[i]);
        summary->max_ms = FP_MAX(summary->max_ms, delays_ms[i]);
    }
    /* Rounded, so that three delays of 0.1 have a mean of 0.1. */
    const double mean_ms = fp_round_to(sum_ms.total / (double)count, 1e9);
    summary->mean_ms = fmin(fmax(mean_ms, summary->min_ms), summary->max_ms);
    return FP_OK;
}

fp_status fp_plan_delays(fp_delay_plan *plan, const fp_delay_spec *spec, fp_context *context)
{
    *plan = (fp_delay_plan){0};
    FP_TRY(check_spec(spec, context));
    FP_TRY(fp_spend(context, spec->clients * STEPS_PER_DRAW));
    FP_TRY(FP_ALLOC(context, plan->delays_ms, spec->clients));
    if (spec->type == FP_DELAY_NONE)
        return put_in_one_group(plan, spec->clients, context);
    FP_TRY(fill_delays(plan, spec, context));
    FP_TRY(summarise(&plan->summary, plan->delays_ms, (size_t)spec->clients, context));
    if (fp_delays_are_drawn(spec) && !spec->has_cap && plan->summary.max_ms == FP_MAX_MS)
        return fp_warn_at(context, fp_at("cap_ms"), FP_CODE(delay_at_limit),
                          "A draw was cut to the limit of %s ms, about 31 years. Set cap_ms to "
                          "bound the tail.",
                          fp_show_real(FP_MAX_MS).text);
    return FP_OK;
}

/* How many clients a round trains and evaluates. */
#include "base/check.h"
#include "stages.h"

#include <fedplan/decimal.h>

enum {
    FLOWER_LEAST_COHORT = 2
};

int64_t fp_scale_cohort(const fp_workload_builder *builder, int64_t pilot_cohort,
                        fp_cohort_scale scale)
{
    const int64_t clients = builder->workload->clients, pilot_clients = builder->piloted.clients;
    const bool took_everyone = pilot_cohort >= pilot_clients;
    if (scale == FP_COHORT_COUNT || (scale == FP_COHORT_UNSAID && !took_everyone))
        return FP_MIN(pilot_cohort, clients);
    const int64_t share = took_everyone ? clients : clients * pilot_cohort / pilot_clients;
    const int64_t least = FP_MIN(pilot_cohort, FLOWER_LEAST_COHORT);
    return FP_MIN(FP_MAX(share, least), clients);
}

/* The cohort of a phase that the run has, where none is typed: the pilot's, or else everyone. */
static void take_default(int64_t *cohort, fp_source *source, int64_t pilot_cohort,
                         const fp_workload_builder *builder)
{
    *cohort = builder->workload->clients;
    *source = FP_SOURCE_DEFAULT;
    if (pilot_cohort == 0)
        return;
    *cohort = fp_scale_cohort(builder, pilot_cohort, builder->scale.cohort);
    *source = *cohort == pilot_cohort ? FP_SOURCE_PILOT : FP_SOURCE_SCALED;
}

static void take_default_evaluation(const fp_workload_builder *builder, bool is_asked_for)
{
    fp_workload *workload = builder->workload;
    fp_source *source = &workload->sources.evaluate_per_round;
    if (is_asked_for || builder->piloted.evaluate_cohort > 0)
        take_default(&workload->evaluate_per_round, source, builder->piloted.evaluate_cohort,
                     builder);
    else if (builder->pilot)
        *source = FP_SOURCE_PILOT;
    else if (builder->spec.run)
        *source = FP_SOURCE_DEFAULT;
}

static fp_status check_cohort(const fp_workload_builder *builder, const char *member, int64_t size,
                              int64_t least)
{
    if (size > builder->workload->clients)
        return fp_fail(builder->context, FP_INVALID, fp_at("%s", member),
                       "is %" PRId64 ", but the number of clients is %" PRId64 ": lower it", size,
                       builder->workload->clients);
    return fp_check_count(builder->context, member, size, least, FP_MAX_CLIENTS);
}

/* Flower multiplies in floating point and cuts, so 0.29 of 100 is 28. */
static fp_status take_fraction(int64_t *cohort, double fraction, bool has_count,
                               const fp_workload_builder *builder)
{
    const int64_t clients = builder->workload->clients;
    if (has_count)
        return fp_fail(builder->context, FP_INVALID, fp_at("fraction"),
                       "cannot be given with \"clients_per_round\": give one of them");
    FP_TRY(fp_check_positive(builder->context, "fraction", fraction, 1));
    const int64_t share = (int64_t)((double)clients * fraction);
    *cohort = FP_MIN(FP_MAX(share, FLOWER_LEAST_COHORT), clients);
    return FP_OK;
}

/* Exact for the decimal as typed: 1.1 times 100 is 110, where doubles give a little more. */
static int64_t over_select(int64_t wanted, double factor)
{
    const fp_decimal typed = fp_decimal_of(factor);
    const fp_wide product =
        (fp_wide)typed.digits * wanted * fp_power_of_ten(FP_MAX(typed.exponent, 0));
    const fp_wide unit = fp_power_of_ten(FP_MAX(-typed.exponent, 0));
    return (int64_t)((product + unit - 1) / unit);
}

static fp_status settle_sync_training(const fp_workload_builder *builder, const fp_training *typed)
{
    fp_context *context = builder->context;
    fp_workload *workload = builder->workload;
    int64_t *cohort = &workload->clients_per_round;
    *cohort = typed->clients_per_round;
    workload->sources.clients_per_round = FP_SOURCE_TYPED;
    if (typed->has_fraction)
        FP_TRY(take_fraction(cohort, typed->fraction, typed->has_clients_per_round, builder));
    else if (!typed->has_clients_per_round)
        take_default(cohort, &workload->sources.clients_per_round, builder->piloted.cohort,
                     builder);
    FP_TRY(check_cohort(builder, "clients_per_round", *cohort, 1));
    FP_TRY(fp_check_real(context, "over_selection", typed->over_selection, 1, FP_MAX_CLIENTS));
    const int64_t started = over_select(*cohort, typed->over_selection);
    workload->most_at_once = workload->started_per_round = FP_MIN(started, workload->clients);
    if (started <= workload->clients)
        return FP_OK;
    return fp_warn_at(context, fp_at("over_selection"), FP_CODE(cohort_capped),
                      "Over-selection asks for %" PRId64
                      " clients a round, so each round starts all %" PRId64 ".",
                      started, workload->clients);
}

static fp_status settle_async_training(const fp_workload_builder *builder, const fp_training *typed)
{
    fp_workload *workload = builder->workload;
    const int64_t concurrency = typed->has_concurrency ? typed->concurrency : workload->clients;
    FP_TRY(fp_check_count(builder->context, "updates", typed->updates, 1, FP_MAX_UPDATES));
    FP_TRY(check_cohort(builder, "concurrency", concurrency, 1));
    FP_TRY(fp_check_count(builder->context, "buffer", typed->buffer, 1, FP_MAX_INTEGER));
    workload->clients_per_round = workload->started_per_round = concurrency;
    workload->sources.clients_per_round =
        typed->has_concurrency ? FP_SOURCE_TYPED : FP_SOURCE_DEFAULT;
    workload->most_at_once = concurrency + FP_MIN(typed->buffer, typed->updates) - 1;
    return FP_OK;
}

static fp_status settle_evaluation(const fp_workload_builder *builder, const fp_evaluation *typed)
{
    fp_workload *workload = builder->workload;
    if (!typed || (!typed->has_clients_per_round && !typed->has_fraction)) {
        take_default_evaluation(builder, typed != NULL);
        return FP_OK;
    }
    workload->sources.evaluate_per_round = FP_SOURCE_TYPED;
    if (typed->has_clients_per_round)
        workload->evaluate_per_round = typed->clients_per_round;
    if (typed->has_fraction && (typed->fraction != 0 || typed->has_clients_per_round))
        FP_TRY(take_fraction(&workload->evaluate_per_round, typed->fraction,
                             typed->has_clients_per_round, builder));
    return check_cohort(builder, "clients_per_round", workload->evaluate_per_round, 0);
}

static fp_status settle_for_run(const fp_workload_builder *builder, const fp_run_spec *run)
{
    fp_context *context = builder->context;
    const fp_training *training = &run->training;
    FP_TRY(fp_check_choice(context, fp_in_run(builder, "training/mode").text, training->mode,
                           FP_TRAINING_ASYNC));
    const bool sync = training->mode == FP_TRAINING_SYNC;
    FP_TRY_IN(context, fp_in_run(builder, "training"),
              sync ? settle_sync_training(builder, training)
                   : settle_async_training(builder, training));
    if (sync)
        FP_TRY_IN(context, fp_in_run(builder, "evaluate"),
                  settle_evaluation(builder, run->evaluate));
    else if (run->evaluate)
        FP_TRY(fp_warn_at(context, fp_in_run(builder, "evaluate"), FP_CODE(ignored_field),
                          "\"evaluate\" has no effect when mode is \"async\"."));
    return FP_OK;
}

/* Flower itself cuts a cohort down to the population, so these are not refused. */
static fp_status settle_for_flower(const fp_workload_builder *builder, const fp_flower_spec *flower)
{
    fp_workload *workload = builder->workload;
    workload->clients_per_round = FP_MIN(flower->clients_per_round, workload->clients);
    workload->sources.clients_per_round = FP_SOURCE_TYPED;
    if (flower->clients_per_round == 0)
        take_default(&workload->clients_per_round, &workload->sources.clients_per_round,
                     builder->piloted.cohort, builder);
    workload->most_at_once = workload->started_per_round = workload->clients_per_round;
    if (!flower->has_evaluate_per_round) {
        take_default_evaluation(builder, false);
        return FP_OK;
    }
    workload->evaluate_per_round = FP_MIN(flower->evaluate_per_round, workload->clients);
    workload->sources.evaluate_per_round = FP_SOURCE_TYPED;
    return fp_check_count(builder->context, "evaluate_per_round", flower->evaluate_per_round, 0,
                          FP_MAX_CLIENTS);
}

fp_status fp_settle_cohorts(fp_workload_builder *builder)
{
    fp_workload *workload = builder->workload;
    FP_TRY(builder->spec.run ? settle_for_run(builder, builder->spec.run)
                             : settle_for_flower(builder, builder->spec.flower));
    workload->most_at_once = FP_MAX(workload->most_at_once, workload->evaluate_per_round);
    return FP_OK;
}

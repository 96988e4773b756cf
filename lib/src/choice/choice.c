/* fp_plan_cluster. search.h says how it works. */
#include "base/check.h"
#include "forecast/advice.h"
#include "search.h"

static fp_status prepare(fp_cluster_search *search)
{
    const fp_cluster_spec *spec = search->spec;
    fp_context *context = search->context;
    FP_TRY(fp_check_count(context, "runs", spec->runs, 1, FP_MAX_RUNS));
    if (spec->has_deadline)
        FP_TRY(fp_check_positive(context, "deadline_ms", spec->deadline_ms, FP_MAX_MS));
    fp_run_spec *run;
    FP_TRY(FP_ALLOC(context, run, 1));
    *run = spec->run;
    run->flower = &spec->flower;
    FP_TRY_IN(context, fp_at("run"), fp_prepare_run(&search->run, run, context));
    search->flower = fp_flower_spec_for(&search->run);
    search->flower.ray_start = FP_RAY_STARTED_BY_SCRIPT;
    return FP_OK;
}

static fp_status find_answer(fp_cluster_search *search)
{
    if (search->option_count == 0)
        return FP_OK;
    FP_TRY(FP_ALLOC(search->context, search->frontier, search->option_count));
    FP_TRY(fp_list_candidates(search));
    for (bool exact = false; !exact;) {
        FP_TRY(fp_replay_wanted(search));
        FP_TRY(fp_rank_options(&exact, search));
    }
    return FP_OK;
}

static fp_status describe(fp_cluster_choice *choice, const fp_option *option, int64_t side_by_side,
                          const fp_cluster_search *search)
{
    const double turns = (double)fp_divide_up(search->spec->runs, side_by_side);
    const fp_spread run_ms = option->run_ms;
    *choice = (fp_cluster_choice){.kind = option->kind,
                                  .machines_per_run = option->machines,
                                  .side_by_side = side_by_side,
                                  .run_ms = run_ms,
                                  .total_ms = {fp_tidy_ms(turns * run_ms.p05),
                                               fp_tidy_ms(turns * run_ms.p50),
                                               fp_tidy_ms(turns * run_ms.p95)},
                                  .price = option->price,
                                  .jobs_per_run = option->jobs};
    return fp_plan_option(&choice->settings, search, option->kind, option->machines,
                          search->context);
}

static bool is_same_choice(const fp_cluster_choice *a, const fp_cluster_choice *b)
{
    return a->kind == b->kind && a->machines_per_run == b->machines_per_run &&
           a->side_by_side == b->side_by_side;
}

/* `best` may be slower than a choice of the same price, since it takes the fewest machines. */
static fp_status list_choices(fp_cluster_plan *plan, const fp_cluster_search *search)
{
    FP_TRY(FP_ALLOC(search->context, plan->choices, search->frontier_count + 1));
    bool has_best = false;
    for (size_t i = 0; i < search->frontier_count; i++) {
        const fp_option *option = &search->options[search->frontier[i]];
        fp_cluster_choice choice;
        FP_TRY(describe(&choice, option,
                        fp_divide_up(search->spec->runs, fp_fewest_turns(search, option)), search));
        if (!has_best && choice.price >= plan->best.price) {
            plan->choices[plan->choice_count++] = plan->best;
            has_best = true;
        }
        if (!is_same_choice(&choice, &plan->best))
            plan->choices[plan->choice_count++] = choice;
    }
    return FP_OK;
}

fp_status fp_plan_cluster(fp_cluster_plan *plan, const fp_cluster_spec *spec, fp_context *context)
{
    *plan = (fp_cluster_plan){0};
    fp_cluster_search search = {.spec = spec, .context = context};
    FP_TRY(prepare(&search));
    FP_TRY(fp_list_options(&search));
    FP_TRY(find_answer(&search));
    plan->pools_replayed = search.replayed_count;
    FP_TRY(fp_reject_kinds(plan, &search));
    if (!search.best)
        return fp_refuse_choice(plan, &search);

    FP_TRY(describe(&plan->best, search.best, search.best_side_by_side, &search));
    FP_TRY(
        fp_warn_of_unmeasured(&search.run, search.best->pool, plan->best.settings.clients_per_gpu));
    FP_TRY(fp_warn_of_choice(&search));
    /* The warnings are those of `best`, and not of the other choices' settings. */
    fp_warning *const warnings = context->warnings;
    context->warnings = NULL;
    const fp_status status = list_choices(plan, &search);
    context->warnings = warnings;
    return status;
}

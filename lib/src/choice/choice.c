/* The steps of the search, in their order. search.h says how it works. */
#include "base/check.h"
#include "cluster_search.h"
#include "flower/flower_settle.h"
#include "forecast/advice.h"
#include "search.h"
#include "workload/build.h"

fp_status fp_prepare_cluster_run(fp_run *run, const fp_cluster_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_count(context, "runs", spec->runs, 1, FP_MAX_RUNS));
    if (spec->has_deadline)
        FP_TRY(fp_check_positive(context, "deadline_ms", spec->deadline_ms, FP_MAX_MS));
    /* The run points at these two, and may outlive the caller's spec. */
    fp_cluster_spec *kept;
    FP_TRY(FP_ALLOC(context, kept, 1));
    *kept = *spec;
    kept->run.flower = &kept->flower;
    fp_workload *workload;
    FP_TRY(fp_build_workload(&workload, &(fp_workload_spec){&kept->run, &kept->flower, "run/", ""},
                             context));
    FP_TRY_IN(context, fp_at("run"), fp_prepare_run(run, &kept->run, workload, context));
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
                          fp_settle_flower_quietly, search->context);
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

/* A straggler shows on the devices' clock, which the search's own replays do not keep. */
static fp_status warn_of_straggler(const fp_run *run, const fp_worker_pool *pool)
{
    if (!fp_run_is_sync(run))
        return FP_OK;
    fp_pass pass = fp_whole_pass(run, pool, 1);
    FP_TRY(FP_ALLOC(run->context, pass.device_ms, pass.trials));
    FP_TRY(fp_play_pass(&pass, run));
    return fp_warn_of_straggler(&pass, run);
}

/* What fp_plan_run would say of the best choice, but for more_workers_do_not_help. */
static fp_status warn_of_best(const fp_cluster_search *search)
{
    fp_context *context = search->context;
    const fp_option *best = search->best;
    const size_t mark = fp_mark_remarks(context);
    fp_flower_plan settings;
    FP_TRY(
        fp_plan_option(&settings, search, best->kind, best->machines, fp_settle_flower, context));
    fp_move_remarks(context, mark, "nodes/0", fp_at("machines/%zu", best->kind));
    fp_move_remarks(context, mark, "nodes", fp_at("machines/%zu", best->kind));
    FP_TRY_IN(context, fp_at("run"), fp_warn_of_unmeasured(&search->run, best->pool, true));
    FP_TRY_IN(context, fp_at("run"), warn_of_straggler(&search->run, &best->pool));
    return FP_OK;
}

fp_status fp_search_clusters(fp_cluster_plan *plan, const fp_cluster_spec *spec, const fp_run *run,
                             fp_context *context)
{
    *plan = (fp_cluster_plan){.workload = run->workload};
    fp_cluster_search search = {
        .spec = spec, .run = *run, .flower = spec->flower, .context = context};
    search.flower.ray_start = FP_RAY_STARTED_BY_SCRIPT;
    FP_TRY(fp_list_options(&search));
    FP_TRY(find_answer(&search));
    plan->pools_replayed = search.replayed_count;
    FP_TRY(fp_reject_kinds(plan, &search));
    if (!search.best)
        return fp_refuse_choice(plan, &search);
    FP_TRY(describe(&plan->best, search.best, search.best_side_by_side, &search));
    FP_TRY(list_choices(plan, &search));
    FP_TRY(warn_of_best(&search));
    return fp_warn_of_choice(&search);
}

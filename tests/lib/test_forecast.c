/* What a forecast adds to the plain rounds: shared cores, evaluation, Flower and redrawn splits. */
#include "run_specs.h"
#include "suite.h"

#include <fedplan/run.h>

/* Steps from one job's end to the next, with each running job getting an equal part of the cores.
 */
static void share_cores_slowly(double *ends_ms, const int64_t *rows, size_t workers, double load)
{
    double left_ms[CLIENTS], now_ms = 0;
    size_t started = 0, running = 0;
    while (started < CLIENTS || running > 0) {
        for (; started < CLIENTS && running < workers; started++, running++)
            left_ms[started] = (double)rows[started];
        double step_ms = INFINITY;
        for (size_t i = 0; i < started; i++)
            step_ms = left_ms[i] > 0 ? fmin(step_ms, left_ms[i]) : step_ms;
        now_ms += step_ms * fmax((double)running * load, 1);
        for (size_t i = 0; i < started; i++) {
            if (left_ms[i] > 0 && (left_ms[i] -= step_ms) == 0) {
                ends_ms[i] = now_ms;
                running--;
            }
        }
    }
}

TEST(shared_cores_slow_each_job_while_too_many_run)
{
    for (int number = 0; number < 200; number++) {
        fp_random random = case_random(number);
        int64_t rows[CLIENTS];
        for (size_t i = 0; i < CLIENTS; i++)
            rows[i] = between(&random, 1, 30);
        fp_run_spec spec = spec_for(rows, between(&random, 1, 14), 1);
        spec.cores = (double)between(&random, 1, 4);
        spec.cost.cpu_share = (double)between(&random, 1, 8) / 4;
        spec.events = spec.has_trials = true;
        spec.trials = 1;
        double ends_ms[CLIENTS] = {0}, last_ms = 0;
        share_cores_slowly(ends_ms, rows, (size_t)spec.workers, spec.cost.cpu_share / spec.cores);
        const fp_run_plan plan = plan_of(&spec);
        for (size_t i = 0; i < CLIENTS; i++) {
            assert_near(plan.events[i].end_ms, ends_ms[i], 1e-5);
            last_ms = fmax(last_ms, ends_ms[i]);
        }
        assert_near(plan.wall_clock.total_ms.p50, last_ms, 1e-5);
        fp_context_release(context);
    }
}

TEST(async_workers_on_one_core_take_the_sum_of_their_jobs)
{
    fp_run_spec spec = spec_for(rising_rows, 1, 0);
    spec.training.mode = FP_TRAINING_ASYNC;
    spec.training.updates = 90;
    const double alone_ms = plan_of(&spec).wall_clock.total_ms.p50;
    spec.workers = 5;
    assert_true(plan_of(&spec).wall_clock.total_ms.p50 < 0.9 * alone_ms);
    spec.cores = spec.cost.cpu_share = 1;
    assert_near(plan_of(&spec).wall_clock.total_ms.p50, alone_ms, 1e-5);
}

TEST(evaluation_adds_its_own_phase_and_leaves_training_as_it_was)
{
    fp_run_spec spec = spec_for(rising_rows, 1, 8);
    spec.training.has_clients_per_round = true;
    spec.training.clients_per_round = 4;
    spec.training.dropout = 0.25;
    spec.model_bytes = 10;
    const fp_run_plan plain = plan_of(&spec);
    spec.evaluate = &(fp_evaluation){.cost.per_row_ms = 0.5, .has_every = true, .every = 3};
    const fp_run_plan plan = plan_of(&spec);
    assert_near(plan.wall_clock.total_ms.p95, plain.wall_clock.total_ms.p95 + 2 * 39, 0);
    assert_near(plan.device_clock.total_ms.p05, plain.device_clock.total_ms.p05 + 2 * 6, 0);
    assert_near(plan.dropped_fraction, plain.dropped_fraction, 0);
    assert_near(plan.up_bytes, 10 * 24, 0);
    assert_near(plan.down_bytes, 10 * (32 + 24), 0);
}

TEST(flower_adds_its_overheads_and_its_cap_ends_the_curve)
{
    const fp_node node = {.count = 1, .num_cpus = 10};
    const fp_flower_spec flower = {.pool = {.nodes = &node, .node_count = 1, .client.num_cpus = 1},
                                   .driver_cpus = 2};
    fp_run_spec spec = {.flower = &flower,
                        .clients = CLIENTS,
                        .cost.overhead_ms = 1000,
                        .training = FP_TRAINING_DEFAULTS};
    spec.training.rounds = 10;
    spec.training.has_startup = true;
    spec.training.startup_ms = 7;
    fp_run_plan plan = plan_of(&spec);
    assert_int_equal(plan.workers, 6);
    assert_near(plan.wall_clock.total_ms.p50, 7 + 10 * (2 * 1006 + 110 + 25), 0);
    assert_near(plan.scaling[0].total_ms, 7 + 10 * (12 * 1006 + 110 + 25), 1e-6);
    assert_int_equal(plan.scaling[plan.scaling_count - 1].workers, 6);
    assert_false(warned("more_workers_do_not_help"));
    spec.scaling_workers = (int64_t[]){12, 4, 12};
    spec.scaling_worker_count = 3;
    plan = plan_of(&spec);
    assert_int_equal(plan.scaling_count, 2);
    assert_near(plan.scaling[0].total_ms, 7 + 10 * (3 * 1006 + 110 + 25), 1e-6);
    assert_near(plan.scaling[1].total_ms, plan.wall_clock.total_ms.p50, 0);
}

TEST(a_redrawn_split_gives_the_percentiles_over_its_seeds)
{
    fp_split_spec split = {.has_rows = true,
                           .rows = 6000,
                           .clients = CLIENTS,
                           .scheme = FP_SPLIT_SIZES,
                           .has_sigma = true,
                           .sigma = 1,
                           .seed = 40};
    fp_run_spec spec = spec_for(NULL, CLIENTS, 1);
    spec.split = &split;
    spec.has_trials = spec.redraw_split = true;
    spec.trials = 3;
    const fp_spread redrawn = plan_of(&spec).wall_clock.total_ms;
    spec.redraw_split = false;
    double sum_ms = 0;
    for (; split.seed < 43; split.seed++)
        sum_ms += plan_of(&spec).wall_clock.total_ms.p50;
    assert_true(redrawn.p05 < redrawn.p50 && redrawn.p50 < redrawn.p95);
    assert_near(redrawn.p05 + redrawn.p50 + redrawn.p95, sum_ms, 0);
}

TEST(the_first_events_are_those_of_the_whole_trial)
{
    for (int number = 0; number < 60; number++) {
        fp_random random = case_random(number);
        fp_run_spec spec = spec_for(rising_rows, 3, 9);
        spec.training.mode = (fp_training_mode)(number % 2);
        spec.training.updates = 70;
        spec.training.dropout = 0.2;
        spec.evaluate =
            number % 4 ? NULL
                       : &(fp_evaluation){.cost.overhead_ms = 2, .has_every = true, .every = 2};
        spec.cores = spec.cost.cpu_share = 1;
        spec.delays = (fp_delay_spec){.type = FP_DELAY_EXPONENTIAL, .mean_ms = 9};
        spec.events = spec.has_trials = spec.sleep = true;
        spec.trials = 1;
        spec.seed = number;
        const fp_run_plan whole = plan_of(&spec);
        spec.max_events = between(&random, 1, 200);
        const fp_run_plan part = plan_of(&spec);
        assert_int_equal(part.event_count,
                         fmin((double)spec.max_events, (double)whole.event_count));
        for (size_t i = 0; i < part.event_count; i++) {
            assert_int_equal(part.events[i].client, whole.events[i].client);
            assert_int_equal(part.events[i].arrival, whole.events[i].arrival);
            assert_near(part.events[i].end_ms, whole.events[i].end_ms, 0);
        }
        fp_context_release(context);
    }
}

TEST(async_scaling_holds_when_many_clients_are_in_flight)
{
    static int64_t rows[30000];
    fp_random random = case_random(0);
    for (size_t i = 0; i < FP_COUNT_OF(rows); i++)
        rows[i] = (int64_t)(100 * exp(fp_random_normal(&random)));
    fp_run_spec spec = spec_for(rows, 64, 0);
    spec.row_count = FP_COUNT_OF(rows);
    spec.training.mode = FP_TRAINING_ASYNC;
    spec.training.updates = 300000;
    spec.training.buffer = 100;
    spec.has_trials = true;
    spec.trials = 1;
    spec.scaling_workers = (int64_t[]){30099};
    spec.scaling_worker_count = 1;
    const double on_the_curve_ms = plan_of(&spec).scaling[0].total_ms;
    spec.workers = 30099;
    assert_near(on_the_curve_ms / plan_of(&spec).wall_clock.total_ms.p50, 1, 0.02);
}

SUITE(CASE(shared_cores_slow_each_job_while_too_many_run),
      CASE(async_workers_on_one_core_take_the_sum_of_their_jobs),
      CASE(evaluation_adds_its_own_phase_and_leaves_training_as_it_was),
      CASE(flower_adds_its_overheads_and_its_cap_ends_the_curve),
      CASE(a_redrawn_split_gives_the_percentiles_over_its_seeds),
      CASE(the_first_events_are_those_of_the_whole_trial),
      CASE(async_scaling_holds_when_many_clients_are_in_flight))

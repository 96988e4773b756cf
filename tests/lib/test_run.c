#include "run_specs.h"
#include "suite.h"

#include <fedplan/run.h>

static const int64_t equal_rows[CLIENTS] = {10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10};

TEST(equal_clients_run_in_waves)
{
    const fp_run_spec spec = spec_for(equal_rows, 5, 7);
    const fp_run_plan plan = plan_of(&spec);
    assert_near(plan.device_clock.total_ms.p95, 70, 0);
    assert_near(plan.wall_clock.round_ms.p05, 30, 0);
    assert_near(plan.utilization, 0.8, 0);
    assert_true(plan.scaling[0].workers == 1 &&
                plan.scaling[plan.scaling_count - 1].workers == CLIENTS);
    for (size_t i = 0; i < plan.scaling_count; i++)
        assert_near(plan.scaling[i].total_ms, 70 * ceil(CLIENTS / (double)plan.scaling[i].workers),
                    0);
    assert_null(context->warnings);
}

TEST(one_worker_takes_the_sum_and_holds_delays_only_if_clients_sleep)
{
    fp_run_spec spec = spec_for(rising_rows, 1, 2);
    spec.delays = (fp_delay_spec){.type = FP_DELAY_UNIFORM, .min_ms = 5, .max_ms = 5};
    assert_near(plan_of(&spec).wall_clock.total_ms.p50, 2 * 78, 0);
    spec.sleep = true;
    assert_near(plan_of(&spec).wall_clock.total_ms.p50, 2 * (78 + 60), 0);
    assert_near(plan_of(&spec).device_clock.total_ms.p50, 2 * 17, 0);
}

TEST(each_size_of_pool_gives_the_next_job_to_its_first_free_worker)
{
    int64_t rows[70];
    fp_random random = fp_random_stream(1, FP_STREAM_SCHEDULE, 0);
    for (size_t workers = 1; workers <= FP_COUNT_OF(rows) + 1; workers++) {
        int64_t free_ms[FP_COUNT_OF(rows) + 1] = {0}, last_ms = 0;
        for (size_t i = 0; i < FP_COUNT_OF(rows); i++) {
            rows[i] = (int64_t)fp_random_below(&random, 1000);
            size_t first = 0;
            for (size_t worker = 0; worker < workers; worker++)
                first = free_ms[worker] < free_ms[first] ? worker : first;
            free_ms[first] += rows[i];
            last_ms = free_ms[first] > last_ms ? free_ms[first] : last_ms;
        }
        fp_run_spec spec = spec_for(rows, (int64_t)workers, 1);
        spec.row_count = FP_COUNT_OF(rows);
        assert_near(plan_of(&spec).wall_clock.total_ms.p50, (double)last_ms, 0);
    }
}

TEST(largest_first_keeps_the_long_job_from_coming_last)
{
    fp_run_spec spec = spec_for((int64_t[]){1, 1, 2, 4}, 2, 1);
    spec.row_count = 4;
    spec.events = true;
    assert_near(plan_of(&spec).wall_clock.total_ms.p50, 5, 0);
    spec.training.order = FP_ORDER_LARGEST_FIRST;
    const fp_run_plan plan = plan_of(&spec);
    assert_near(plan.wall_clock.total_ms.p50, 4, 0);
    assert_true(plan.events[0].client == 3 && plan.events[1].client == 2 &&
                plan.events[2].client == 0);
}

TEST(a_round_of_exponential_delays_takes_the_harmonic_number)
{
    fp_run_spec spec = spec_for(equal_rows, 4, 400);
    spec.cost.per_row_ms = 0;
    spec.delays = (fp_delay_spec){.type = FP_DELAY_EXPONENTIAL, .mean_ms = 100};
    spec.redraw = true;
    assert_near(plan_of(&spec).device_clock.total_ms.p50 / 400, 310.321, 1.5);
    spec.training.has_clients_per_round = true;
    spec.training.clients_per_round = 8;
    spec.training.over_selection = 1.5;
    assert_near(plan_of(&spec).device_clock.total_ms.p50 / 400, 310.321 - 208.333, 0.6);
}

TEST(async_staleness_averages_the_other_clients_in_flight)
{
    fp_run_spec spec = spec_for(rising_rows, 4, 0);
    spec.training = (fp_training){.mode = FP_TRAINING_ASYNC,
                                  .updates = 2000,
                                  .buffer = 2,
                                  .has_concurrency = true,
                                  .concurrency = 5};
    assert_near(plan_of(&spec).mean_staleness, (5 - 1) / 2.0, 0.02);
    spec.training.dropout = 0.25;
    assert_near(plan_of(&spec).dropped_fraction, 0.25, 0.003);
}

static fp_run_spec random_spec(int number)
{
    fp_random random = case_random(number);
    fp_run_spec spec = spec_for(rising_rows, between(&random, 1, 8), between(&random, 1, 5));
    fp_training *training = &spec.training;
    training->mode = (fp_training_mode)(number % 2);
    training->has_clients_per_round = training->has_concurrency = true;
    training->clients_per_round = training->concurrency = between(&random, 1, CLIENTS);
    training->over_selection = (double)between(&random, 2, 4) / 2;
    training->has_deadline = between(&random, 0, 1);
    training->deadline_ms = (double)between(&random, 3, 20);
    training->dropout = (double)between(&random, 0, 2) / 4;
    training->order = (fp_job_order)between(&random, 0, 1);
    training->updates = between(&random, 1, 40);
    training->buffer = between(&random, 1, 4);
    static const double trace_ms[] = {0, 0, 4};
    spec.delays =
        (fp_delay_spec){.type = FP_DELAY_TRACE, .samples_ms = trace_ms, .sample_count = 3};
    spec.redraw = between(&random, 0, 1);
    spec.events = spec.has_trials = true;
    spec.trials = 1;
    spec.seed = number;
    return spec;
}

/* No job starts before the updates in its version, or the rounds before its own, are computed. */
static void assert_waits_for_its_model(const fp_event *event, const fp_run_plan *plan)
{
    for (const fp_event *other = plan->events; other < plan->events + plan->event_count; other++) {
        if (!other->dropout && other->round + other->staleness < event->round)
            assert_true(other->end_ms <= event->start_ms);
    }
}

TEST(a_trials_events_add_up_to_its_totals)
{
    for (int number = 0; number < 600; number++) {
        const fp_run_spec spec = random_spec(number);
        const fp_run_plan plan = plan_of(&spec);
        double free_ms[8] = {0}, last_ms = 0, last_used_ms = 0, busy_ms = 0, dropped = 0,
               staleness = 0;
        for (const fp_event *event = plan.events; event < plan.events + plan.event_count; event++) {
            dropped += event->dropped;
            if (event->dropout)
                continue;
            assert_true(event->worker < spec.workers && event->start_ms >= free_ms[event->worker]);
            assert_near(event->end_ms - event->start_ms, rising_rows[event->client], 0);
            assert_waits_for_its_model(event, &plan);
            free_ms[event->worker] = event->end_ms;
            last_ms = fmax(last_ms, event->end_ms);
            last_used_ms = fmax(last_used_ms, event->dropped ? 0 : event->device_end_ms);
            busy_ms += event->end_ms - event->start_ms;
            staleness += (double)event->staleness;
        }
        assert_int_equal(plan.event_count, plan.jobs);
        assert_near(last_ms, plan.wall_clock.total_ms.p50, 0);
        assert_near(busy_ms, plan.utilization * last_ms * (double)spec.workers, 1e-5);
        assert_near(dropped / (double)plan.jobs, plan.dropped_fraction, 0);
        assert_near(staleness, plan.mean_staleness * ((double)plan.jobs - dropped), 1e-9);
        if (!spec.training.has_deadline || spec.training.mode == FP_TRAINING_ASYNC)
            assert_near(last_used_ms, plan.device_clock.total_ms.p50, 0);
        fp_context_release(context);
    }
}

TEST(each_scaling_point_is_the_forecast_for_that_pool)
{
    for (int number = 0; number < 100; number++) {
        fp_run_spec spec = random_spec(number);
        spec.trials = 9;
        const fp_run_plan plan = plan_of(&spec);
        for (size_t i = 0; i < plan.scaling_count; i++) {
            spec.workers = plan.scaling[i].workers;
            assert_near(plan.scaling[i].total_ms, plan_of(&spec).wall_clock.total_ms.p50, 1e-6);
        }
        fp_context_release(context);
    }
}

TEST(cohorts_are_distinct_in_order_of_id_and_uniform)
{
    static int64_t rows[300000];
    fp_run_spec spec = spec_for(rows, 3, 300);
    spec.row_count = FP_COUNT_OF(rows);
    spec.training.has_clients_per_round = spec.has_trials = spec.events = true;
    spec.training.clients_per_round = 100;
    spec.training.over_selection = 1.1;
    spec.trials = 1;
    const fp_run_plan plan = plan_of(&spec);
    assert_int_equal(plan.event_count, 300 * 110);
    int tenths[10] = {0};
    for (size_t i = 0; i < plan.event_count; i++) {
        assert_true(i % 110 == 0 || plan.events[i].client > plan.events[i - 1].client);
        tenths[plan.events[i].client / 30000]++;
    }
    for (size_t i = 0; i < 10; i++)
        assert_near(tenths[i], 3300, 200);
}

TEST(samples_are_fitted_or_refused_with_the_cause)
{
    fp_cost_sample samples[] = {{0, 4}, {10, 28}, {20, 44}, {30, 68}};
    fp_run_spec spec = spec_for(rising_rows, 2, 1);
    spec.cost = (fp_cost_spec){.samples = samples, .sample_count = 4};
    fp_run_plan plan = plan_of(&spec);
    assert_near(plan.cost.per_row_ms, 2.08, 0);
    assert_near(plan.cost.overhead_ms, 4.8, 0);
    assert_near(plan.cost.rmse_ms, sqrt(3.2), 1e-6);
    spec.cost.sample_count = 0;
    assert_refused(fp_plan_run(&plan, &spec, context), FP_INVALID, "/cost/samples");
    spec.cost = (fp_cost_spec){.samples = (fp_cost_sample[]){{10, 9}, {20, 5}}, .sample_count = 2};
    assert_refused(fp_plan_run(&plan, &spec, context), FP_INVALID, "/cost/samples");
    spec.cost.samples = (fp_cost_sample[]){{10, 5}, {20, 15}};
    assert_refused(fp_plan_run(&plan, &spec, context), FP_INVALID, "/cost/samples");
    spec.rows = equal_rows;
    assert_near(plan_of(&spec).cost.per_row_ms, 0.7, 1e-12);
    assert_true(warned("overhead_clamped"));
}

TEST(one_slow_client_is_named_and_more_workers_are_said_not_to_help)
{
    const fp_run_spec spec = spec_for((int64_t[CLIENTS]){1, 1, 1, 500, 1, 1}, 4, 3);
    plan_of(&spec);
    assert_true(warned("more_workers_do_not_help") && warned("straggler"));
    assert_contains(context->warnings->next->message, "client 3");
}

TEST(nothing_runs_for_ever)
{
    fp_run_spec spec = spec_for(rising_rows, 2, 3);
    spec.training.dropout = 1;
    assert_near(plan_of(&spec).dropped_fraction, 1, 0);
    spec.training.mode = FP_TRAINING_ASYNC;
    spec.training.updates = 50;
    fp_run_plan plan;
    assert_refused(fp_plan_run(&plan, &spec, context), FP_INFEASIBLE, "/training/dropout");
    spec.training.dropout = 1 - 1e-12;
    assert_refused(fp_plan_run(&plan, &spec, context), FP_OVER_LIMIT, "/training/dropout");
    spec.training.dropout = spec.cost.per_row_ms = 0;
    assert_near(plan_of(&spec).wall_clock.total_ms.p95, 0, 0);
}

SUITE(CASE(equal_clients_run_in_waves),
      CASE(one_worker_takes_the_sum_and_holds_delays_only_if_clients_sleep),
      CASE(each_size_of_pool_gives_the_next_job_to_its_first_free_worker),
      CASE(largest_first_keeps_the_long_job_from_coming_last),
      CASE(a_round_of_exponential_delays_takes_the_harmonic_number),
      CASE(async_staleness_averages_the_other_clients_in_flight),
      CASE(a_trials_events_add_up_to_its_totals),
      CASE(each_scaling_point_is_the_forecast_for_that_pool),
      CASE(cohorts_are_distinct_in_order_of_id_and_uniform),
      CASE(samples_are_fitted_or_refused_with_the_cause),
      CASE(one_slow_client_is_named_and_more_workers_are_said_not_to_help),
      CASE(nothing_runs_for_ever))

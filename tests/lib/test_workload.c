/* The workload as a C program sees it. tests/cases/workload.jsonl has its rules. */
#include "suite.h"

#include <fedplan/choice.h>
#include <fedplan/pilot.h>

enum {
    PILOT_CLIENTS = 8,
    PILOT_ROWS = 1600,
};

static const fp_node node = {.count = 1, .num_cpus = 16, .memory = 0x1p36};
static const int64_t pilot_rows[PILOT_CLIENTS] = {100, 100, 100, 900, 100, 100, 100, 100};
static const double no_scatter = 1;

/* A job takes 1 ms for each row, and nothing else takes any time. */
static const fp_pilot pilot = {.clients = PILOT_CLIENTS,
                               .clients_seen = PILOT_CLIENTS,
                               .rows = pilot_rows,
                               .workers = 1,
                               .model_bytes = 1e6,
                               .train = {.cohort = PILOT_CLIENTS,
                                         .cost.per_row_ms = 1,
                                         .least_rows = 100,
                                         .most_rows = 900,
                                         .scatter = &no_scatter,
                                         .sample_count = 1},
                               .peaks = {.clients = PILOT_CLIENTS,
                                         .cohort = PILOT_CLIENTS,
                                         .client_memory = 5 * 0x1p30,
                                         .server_memory = 1e9,
                                         .model_bytes = 1e6}};

static fp_run_spec one_round(void)
{
    fp_run_spec spec = {.pilot = &pilot, .training = FP_TRAINING_DEFAULTS, .has_trials = true};
    spec.trials = spec.training.rounds = 1;
    return spec;
}

static fp_flower_spec on_one_node(void)
{
    return (fp_flower_spec){.pool = {.nodes = &node, .node_count = 1, .client.num_cpus = 1}};
}

TEST(dividing_a_pilots_data_keeps_each_row_and_the_spread)
{
    for (int64_t clients = 1; clients <= 200; clients++) {
        fp_run_spec spec = one_round();
        spec.clients = clients;
        spec.scale = (fp_scale){FP_ROWS_TOTAL, FP_COHORT_FRACTION};
        spec.events = true;
        fp_run_plan plan;
        assert_ok(fp_plan_run(&plan, &spec, context));
        assert_int_equal(plan.event_count, clients);
        double sum_ms = 0, most_ms = 0;
        int64_t large = 0;
        for (const fp_event *job = plan.events; job < plan.events + plan.event_count; job++) {
            const double job_ms = job->device_end_ms - job->device_start_ms;
            sum_ms += job_ms;
            most_ms = fmax(most_ms, job_ms);
            large += job_ms * (double)clients > 2 * PILOT_ROWS;
        }
        assert_near(sum_ms, PILOT_ROWS, 0);
        assert_near(plan.workload->total_rows, PILOT_ROWS, 0);
        if (clients % PILOT_CLIENTS == 0) {
            assert_int_equal(large, clients / PILOT_CLIENTS);
            assert_near(most_ms, 900.0 * PILOT_CLIENTS / (double)clients, 1);
        }
        fp_context_release(context);
    }
}

TEST(a_forecast_takes_its_pilots_memory_for_a_pool_and_for_flower)
{
    const fp_flower_spec flower = on_one_node();
    fp_run_spec spec = one_round();
    fp_run_plan plan;
    spec.pool = &flower.pool;
    assert_ok(fp_plan_run(&plan, &spec, context));
    assert_int_equal(plan.workers, 10); /* of 6 GiB each */
    spec.flower = &flower;
    assert_refused(fp_plan_run(&plan, &spec, context), FP_INVALID, "/flower");
    spec.pool = NULL;
    spec.model_bytes = 1e6 + 0x1p30 / 3;
    assert_ok(fp_plan_run(&plan, &spec, context));
    assert_near(plan.workload->client_memory, 8 * 0x1p30, 1);
    assert_int_equal(plan.workload->sources.client_memory, FP_SOURCE_SCALED);
    assert_int_equal(plan.workers, 5); /* beside a driver of 16.7 GiB */
    assert_true(warned("memory_extrapolated"));
}

TEST(flowers_settings_warn_of_a_reserve_that_no_client_counts_against)
{
    fp_flower_spec spec = on_one_node();
    fp_flower_plan plan;
    spec.clients = 100;
    assert_ok(fp_plan_flower(&plan, &spec, context));
    assert_false(warned("memory_not_counted"));
    spec.pool.reserve.memory = 0x1p30;
    assert_ok(fp_plan_flower(&plan, &spec, context));
    assert_true(warned("memory_not_counted"));
}

TEST(a_spec_that_is_filled_in_first_gets_the_same_settings)
{
    fp_flower_spec piloted = on_one_node();
    piloted.clients = 1000;
    piloted.model_bytes = 1e7;
    fp_flower_spec applied = piloted, completed;
    fp_run_spec run = one_round();
    run.clients = piloted.clients;
    run.flower = &piloted;
    assert_ok(fp_complete_flower_spec(&completed, &run, context));
    assert_null(context->warnings);
    assert_ok(fp_apply_pilot_to_flower(&applied, &pilot.peaks, (fp_given_memory){0}, context));
    piloted.pilot = &pilot;

    const fp_flower_spec *const specs[] = {&piloted, &applied, &completed};
    for (size_t i = 0; i < FP_COUNT_OF(specs); i++) {
        fp_flower_plan plan;
        assert_ok(fp_plan_flower(&plan, specs[i], context));
        assert_near(plan.driver_memory, 1145 * 0x1p20 - 46.8e6 + 2130e7, 0);
        assert_int_equal(plan.pool_size, 7);
    }
}

TEST(peaks_with_no_population_leave_it_to_the_caller)
{
    fp_flower_spec spec = on_one_node();
    const fp_trace_peaks peaks = {.client_memory = 5 * 0x1p30};
    assert_ok(fp_apply_pilot_to_flower(&spec, &peaks, (fp_given_memory){0}, context));
    assert_near(spec.pool.client.memory, 6 * 0x1p30, 0);
    assert_int_equal(spec.clients, 0);
    assert_int_equal(spec.clients_per_round, 0);
}

TEST(a_cluster_keeps_room_for_ray_though_its_spec_does_not_ask)
{
    const fp_machine_kind kind = {.node = {.num_cpus = 8, .memory = 0x1p33}, .max_count = 1};
    fp_cluster_spec spec = {.kinds = &kind, .kind_count = 1, .run = one_round(), .runs = 1};
    spec.flower.pool.client.memory = 0x1p30;
    fp_cluster_plan plan;
    assert_ok(fp_plan_cluster(&plan, &spec, context));
    assert_near(plan.workload->overhead_memory, 0x1p31 + 16e6 + 1145 * 0x1p20, 0);
    assert_int_equal(plan.best.settings.pool_size, 4);
}

SUITE(CASE(dividing_a_pilots_data_keeps_each_row_and_the_spread),
      CASE(a_forecast_takes_its_pilots_memory_for_a_pool_and_for_flower),
      CASE(flowers_settings_warn_of_a_reserve_that_no_client_counts_against),
      CASE(a_spec_that_is_filled_in_first_gets_the_same_settings),
      CASE(peaks_with_no_population_leave_it_to_the_caller),
      CASE(a_cluster_keeps_room_for_ray_though_its_spec_does_not_ask))

/* The search over clusters, against a forecast for each kind, size and number side by side. */
#include "suite.h"

#include <fedplan/choice.h>
#include <fedplan/pilot.h>

enum {
    CLIENTS = 30,
    KINDS = 5,
    MOST_MACHINES = 5,
    MOST_TRIED = KINDS * MOST_MACHINES * MOST_MACHINES,
};

static fp_machine_kind kinds[KINDS];
static int64_t rows[CLIENTS];
static fp_evaluation evaluation;

static fp_run_spec random_run(fp_random *random)
{
    const int64_t most_rows = between(random, 0, 2) ? 400 : 20;
    for (size_t i = 0; i < CLIENTS; i++)
        rows[i] = between(random, 20, most_rows);
    fp_run_spec run = {.rows = rows,
                       .row_count = CLIENTS,
                       .training = FP_TRAINING_DEFAULTS,
                       .has_trials = true,
                       .trials = 7};
    run.cost = (fp_cost_spec){.per_row_ms = between(random, 0, 1) ? 50 : 0.1,
                              .cpu_share = (double)between(random, 0, 3)};
    run.training.mode = between(random, 0, 4) ? FP_TRAINING_SYNC : FP_TRAINING_ASYNC;
    run.training.rounds = 4;
    run.training.updates = 40;
    run.training.has_clients_per_round = run.training.has_concurrency = true;
    run.training.clients_per_round = run.training.concurrency = between(random, 2, CLIENTS);
    run.training.dropout = (double)between(random, 0, 1) / 5;
    run.delays = (fp_delay_spec){.type = FP_DELAY_EXPONENTIAL, .mean_ms = 300};
    if (between(random, 0, 1))
        run.delays.type = FP_DELAY_NONE;
    run.sleep = between(random, 0, 1);
    run.redraw = between(random, 0, 1);
    evaluation = (fp_evaluation){.cost.overhead_ms = 30};
    run.evaluate = between(random, 0, 1) ? &evaluation : NULL;
    run.model_bytes = between(random, 0, 1) ? 2e7 : 0;
    return run;
}

static fp_phase_fit random_fit(fp_random *random, int64_t cohort)
{
    static const double scatter[] = {0.6, 0.9, 1, 1, 1.5};
    return (fp_phase_fit){.cohort = cohort,
                          .cost = {.overhead_ms = (double)between(random, 0, 200),
                                   .per_row_ms = (double)between(random, 0, 20)},
                          .least_rows = 20,
                          .most_rows = 400,
                          .cpu_share = (double)between(random, 0, 4) / 2,
                          .message_ms = (double)between(random, 1, 90),
                          .phase_ms = 110,
                          .server_ms = (double)between(random, 0, 50),
                          .scatter = scatter,
                          .sample_count = FP_COUNT_OF(scatter)};
}

/* The pilot gives the costs and the memory, and perhaps the population and the cohorts. */
static void add_pilot(fp_cluster_spec *spec, fp_random *random)
{
    static fp_pilot pilot;
    pilot = (fp_pilot){.clients = CLIENTS, .rows = rows, .hosts = 1, .model_bytes = 1e6};
    pilot.workers = between(random, 1, 4);
    pilot.cores = (double)between(random, 1, 4);
    pilot.clients_per_gpu = between(random, 0, 2);
    pilot.train = random_fit(random, between(random, 2, CLIENTS));
    pilot.evaluate = random_fit(random, between(random, 0, 2) * CLIENTS / 2);
    pilot.evaluate_every = between(random, 1, 2);
    pilot.startup_ms = (double)between(random, 0, 9000);
    pilot.uncertainty = (double)between(random, 0, 20) / 100;
    pilot.peaks = (fp_trace_peaks){.client_memory = 1e9, .server_memory = 4e8, .model_bytes = 1e6};
    spec->flower.pool.client.memory = 0;
    fp_run_spec *run = &spec->run;
    run->pilot = &pilot;
    run->cost = (fp_cost_spec){.gpu_share = run->cost.gpu_share};
    run->work = (double)between(random, 1, 3);
    run->training.has_clients_per_round = false;
    run->rows = NULL;
    run->clients = between(random, CLIENTS, CLIENTS + 15);
    run->scale = (fp_scale){(fp_row_scale)between(random, 0, FP_ROWS_EACH),
                            (fp_cohort_scale)between(random, 0, FP_COHORT_COUNT)};
}

static void add_gpus(fp_cluster_spec *spec, fp_random *random)
{
    for (size_t i = 0; i < KINDS; i++) {
        kinds[i].node.num_gpus = (double)between(random, 1, 2);
        kinds[i].node.gpu_memory.each = (double)between(random, 1, 6) * 1e9;
    }
    spec->flower.pool.client.gpu_memory = 1e9;
    spec->run.cost.gpu_share = (double)between(random, 0, 4) / 4;
}

static fp_cluster_spec random_spec(int number)
{
    fp_random random = case_random(number);
    fp_cluster_spec spec = {.kinds = kinds,
                            .kind_count = KINDS,
                            .run = random_run(&random),
                            .runs = between(&random, 1, 6)};
    for (size_t i = 0; i < KINDS; i++) {
        kinds[i] =
            (fp_machine_kind){.node = {.num_cpus = (double)between(&random, 1, 12),
                                       .memory = (double)between(&random, 3, 20) * 1e9},
                              .price_per_hour = (double)between(&random, number % 7 ? 1 : 0, 4) / 2,
                              .max_count = between(&random, 1, MOST_MACHINES),
                              .max_per_run = between(&random, 0, 4),
                              .has_speed = true,
                              .speed = (double)between(&random, 2, 8) / 4};
    }
    spec.flower.pool.client = (fp_amounts){.num_cpus = 1, .memory = 1.5e9};
    spec.flower.uncapped = between(&random, 0, 1);
    if (between(&random, 0, 2) == 0)
        add_gpus(&spec, &random);
    if (between(&random, 0, 1))
        add_pilot(&spec, &random);
    return spec;
}

typedef struct tried_choice {
    double price, total_ms;
    int64_t machines;
} tried_choice;

/* False if Flower has no settings there. */
static bool forecast_one(fp_spread *run_ms, const fp_cluster_spec *spec, size_t kind,
                         int64_t machines)
{
    fp_node node = spec->kinds[kind].node;
    node.count = machines;
    fp_flower_spec flower = spec->flower;
    flower.pool.nodes = &node;
    flower.pool.node_count = 1;
    flower.ray_overhead = true;
    fp_run_spec run = spec->run;
    run.flower = &flower;
    run.speed = spec->kinds[kind].speed;
    run.scaling_workers = &machines; /* an empty list */
    fp_run_plan plan;
    const fp_status status = fp_plan_run(&plan, &run, context);
    assert_true(status == FP_OK || status == FP_NO_SAFE_SETTINGS);
    *run_ms = plan.wall_clock.total_ms;
    return status == FP_OK;
}

static size_t try_each(tried_choice *tried, const fp_cluster_spec *spec)
{
    size_t count = 0;
    for (size_t i = 0; i < KINDS; i++) {
        const fp_machine_kind *kind = &spec->kinds[i];
        for (int64_t machines = 1; machines <= kind->max_count; machines++) {
            fp_spread run_ms;
            if ((kind->max_per_run && machines > kind->max_per_run) ||
                !forecast_one(&run_ms, spec, i, machines) ||
                (kind->max_run_ms > 0 && run_ms.p95 > kind->max_run_ms))
                continue;
            for (int64_t beside = 1; beside * machines <= kind->max_count; beside++)
                tried[count++] = (tried_choice){
                    (double)(spec->runs * machines) * kind->price_per_hour * run_ms.p50 / 3.6e6,
                    ceil((double)spec->runs / (double)beside) * run_ms.p95, beside * machines};
        }
    }
    return count;
}

#define PRICE_TIE 2e-9
#define TIME_TIE_MS 1e-4

static void assert_best(const fp_cluster_choice *best, const tried_choice *tried, size_t count,
                        double deadline_ms)
{
    assert_true(best->total_ms.p95 <= deadline_ms);
    for (const tried_choice *other = tried; other < tried + count; other++) {
        if (other->total_ms > deadline_ms)
            continue;
        assert_true(other->price >= best->price - PRICE_TIE);
        if (other->price <= best->price)
            assert_true(other->machines >= best->machines_per_run * best->side_by_side);
    }
}

static void assert_frontier(const fp_cluster_plan *plan, const fp_cluster_spec *spec,
                            const tried_choice *tried, size_t count)
{
    bool used[KINDS] = {0};
    for (const fp_cluster_choice *choice = plan->choices;
         choice < plan->choices + plan->choice_count; choice++) {
        fp_spread run_ms;
        assert_true(forecast_one(&run_ms, spec, choice->kind, choice->machines_per_run));
        assert_near(choice->run_ms.p50, run_ms.p50, 1e-5);
        assert_near(choice->total_ms.p95,
                    ceil((double)spec->runs / (double)choice->side_by_side) * run_ms.p95,
                    TIME_TIE_MS);
        assert_true(choice->machines_per_run * choice->side_by_side <=
                    spec->kinds[choice->kind].max_count);
        used[choice->kind] = true;
        for (size_t i = 0; i < count; i++)
            assert_false(tried[i].price < choice->price - PRICE_TIE &&
                         tried[i].total_ms < choice->total_ms.p95 - TIME_TIE_MS);
    }
    for (size_t i = 0; i < count; i++) {
        bool matched = false;
        for (size_t at = 0; at < plan->choice_count; at++)
            matched |= plan->choices[at].price <= tried[i].price + PRICE_TIE &&
                       plan->choices[at].total_ms.p95 <= tried[i].total_ms + TIME_TIE_MS;
        assert_true(matched);
    }
    for (size_t i = 0; i < plan->rejected_count; i++) {
        assert_false(used[plan->rejected[i].kind]);
        used[plan->rejected[i].kind] = true;
    }
    assert_null(memchr(used, false, sizeof used));
}

TEST(the_search_gives_what_trying_each_choice_does)
{
    int planned = 0, refused = 0;
    for (int number = 0; number < 250; number++) {
        fp_cluster_spec spec = random_spec(number);
        tried_choice tried[MOST_TRIED];
        size_t count = try_each(tried, &spec);
        if (count == 0)
            continue;
        /* Limits near a real choice's time, so that they bind. */
        const double some_ms = tried[(size_t)number % count].total_ms;
        spec.has_deadline = number % 4 > 0;
        spec.deadline_ms = spec.has_deadline ? some_ms * (number % 4 == 1 ? 0.31 : 1.01) : INFINITY;
        if (number % 3 == 0) {
            kinds[0].max_run_ms = kinds[1].max_run_ms = 0.99 * some_ms / (double)spec.runs;
            count = try_each(tried, &spec);
        }
        bool reachable = false;
        for (size_t i = 0; i < count; i++)
            reachable |= tried[i].total_ms <= spec.deadline_ms;
        fp_cluster_plan plan;
        assert_int_equal(fp_plan_cluster(&plan, &spec, context),
                         reachable ? FP_OK : FP_DEADLINE_UNREACHABLE);
        if (reachable) {
            assert_best(&plan.best, tried, count, spec.deadline_ms);
            assert_frontier(&plan, &spec, tried, count);
        }
        planned += reachable;
        refused += !reachable;
        fp_context_release(context);
    }
    assert_true(planned > 150 && refused > 10);
}

TEST(many_kinds_need_few_replays)
{
    static fp_machine_kind many[300];
    fp_random random = case_random(1);
    fp_cluster_spec spec = {
        .kinds = many, .kind_count = FP_COUNT_OF(many), .run = random_run(&random), .runs = 4};
    spec.run.training.mode = FP_TRAINING_SYNC;
    spec.run.cost = (fp_cost_spec){.per_row_ms = 50};
    spec.run.sleep = false;
    spec.flower.pool.client.num_cpus = 1;
    for (size_t i = 0; i < FP_COUNT_OF(many); i++) {
        const double cpus = (double)between(&random, 1, 16), speed = 0.5 + fp_random_unit(&random);
        many[i] = (fp_machine_kind){.node.num_cpus = cpus,
                                    .price_per_hour = cpus * speed * (1 + fp_random_unit(&random)),
                                    .max_count = 8,
                                    .has_speed = true,
                                    .speed = speed};
    }
    fp_cluster_plan plan;
    assert_ok(fp_plan_cluster(&plan, &spec, context));
    assert_in_range(plan.pools_replayed, plan.choice_count / 2, 100);
}

static fp_cluster_spec spec_of_equals(int64_t cohort)
{
    kinds[0] = (fp_machine_kind){
        .node = {.name = "small", .num_cpus = 4}, .price_per_hour = 1, .max_count = 6};
    fp_cluster_spec spec = {
        .kinds = kinds,
        .kind_count = 1,
        .flower.pool.client.num_cpus = 1,
        .runs = 1,
        .run = {.clients = cohort, .cost.overhead_ms = 60000, .training = FP_TRAINING_DEFAULTS}};
    spec.run.training.rounds = 10;
    return spec;
}

TEST(a_missed_deadline_names_the_soonest_finish_and_what_limits_it)
{
    fp_cluster_plan plan;
    fp_cluster_spec spec = spec_of_equals(48);
    assert_ok(fp_plan_cluster(&plan, &spec, context));
    assert_true(warned("flower_concurrency_cap"));
    spec.has_deadline = true;
    spec.deadline_ms = 60000;
    assert_refused(fp_plan_cluster(&plan, &spec, context), FP_DEADLINE_UNREACHABLE, "/deadline_ms");
    assert_contains(context->error.message, "soonest finish is 1 h, with 2 of \"small\"");
    assert_contains(context->error.message, "cap of 8");
    spec.flower.uncapped = true;
    assert_refused(fp_plan_cluster(&plan, &spec, context), FP_DEADLINE_UNREACHABLE, "/deadline_ms");
    assert_contains(context->error.message, "max_count is 6");
    spec.run.clients = 8;
    assert_refused(fp_plan_cluster(&plan, &spec, context), FP_DEADLINE_UNREACHABLE, "/deadline_ms");
    assert_contains(context->error.message, "has a worker already");
}

TEST(kinds_that_are_of_no_use_say_why)
{
    fp_cluster_plan plan;
    fp_cluster_spec spec = spec_of_equals(8);
    spec.kind_count = 5;
    kinds[1] = kinds[2] = kinds[3] = kinds[4] = kinds[0];
    kinds[1].node.num_cpus = 0.5;
    kinds[2].max_run_ms = 60000;
    kinds[3].min_per_run = 7;
    kinds[4].price_per_hour = 2;
    assert_ok(fp_plan_cluster(&plan, &spec, context));
    assert_int_equal(plan.rejected_count, 4);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(plan.rejected[i].why, i);
    assert_near(plan.rejected[1].shortest_ms, 10 * (60006 + 135), 0);
    spec.kinds = &kinds[1];
    spec.kind_count = 1;
    assert_refused(fp_plan_cluster(&plan, &spec, context), FP_NO_SAFE_SETTINGS, "/machines");
    spec.kind_count = 2;
    assert_refused(fp_plan_cluster(&plan, &spec, context), FP_DEADLINE_UNREACHABLE, "/machines");
    assert_contains(context->error.message, "at least 10 min 1 s");
}

SUITE(CASE(the_search_gives_what_trying_each_choice_does), CASE(many_kinds_need_few_replays),
      CASE(a_missed_deadline_names_the_soonest_finish_and_what_limits_it),
      CASE(kinds_that_are_of_no_use_say_why))

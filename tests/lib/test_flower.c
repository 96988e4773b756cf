/* Worked cases of the settings. test_flower_guarantee.c has the property tests. */
#include "suite.h"

#include <fedplan/flower.h>

static fp_flower_plan plan_of(const fp_flower_spec *spec)
{
    fp_flower_plan plan;
    context->warnings = NULL;
    assert_ok(fp_plan_flower(&plan, spec, context));
    return plan;
}

TEST(a_node_that_cannot_be_shut_out_is_named)
{
    const fp_node nodes[] = {{.name = "roomy", .count = 1, .num_cpus = 8, .memory = 64},
                             {.name = "cramped", .count = 1, .num_cpus = 8, .memory = 2}};
    const fp_flower_spec spec = {{nodes, 2, .client = {.num_cpus = 1, .memory = 4}}, .clients = 10};
    fp_flower_plan plan;
    assert_refused(fp_plan_flower(&plan, &spec, context), FP_NO_SAFE_SETTINGS, "/nodes/1");
    assert_contains(context->error.message, "cramped");
}

TEST(cpus_are_hidden_only_when_no_whole_number_gives_the_pool)
{
    fp_node node = {.count = 1, .num_cpus = 16, .memory = 13};
    const fp_flower_spec spec = {{&node, 1, .client = {.num_cpus = 1, .memory = 1}}, .clients = 10};
    fp_flower_plan plan;
    assert_ok(fp_plan_flower(&plan, &spec, context));
    assert_string_equal(plan.federation_config,
                        "num-supernodes=10 client-resources-num-cpus=1 client-resources-num-gpus=0 "
                        "init-args-num-cpus=13");
    assert_true(warned("pool_exceeds_clients"));
    node.memory = 8;
    assert_ok(fp_plan_flower(&plan, &spec, context));
    assert_true(plan.pool_size == 8 && plan.num_cpus == 2 && plan.init_num_cpus == 0);
}

/* Some of these counts have no fraction, and Flower and Ray round the others apart. */
TEST(each_count_of_clients_on_a_gpu_is_reached)
{
    for (int64_t holds = 1; holds <= 400; holds++) {
        const fp_node node = {
            .count = 1, .num_cpus = 512, .num_gpus = 1, .gpu_memory.each = (double)holds};
        fp_flower_spec spec = {{&node, 1, .client.gpu_memory = 1}, .clients = 999};
        assert_int_equal(plan_of(&spec).pool_size, holds);
        spec.ray_start = FP_RAY_RUNNING;
        assert_true(holds > 50 || plan_of(&spec).pool_size == holds);
    }
}

TEST(a_script_hides_reserved_cpus_on_each_machine_and_keeps_the_pool)
{
    const fp_node node = {.count = 3, .num_cpus = 16};
    fp_flower_spec spec = {{&node, 1, .client.num_cpus = 1, .reserve.num_cpus = 8}, .clients = 99};
    fp_flower_plan plan = plan_of(&spec);
    assert_true(plan.pool_size == 24 && plan.num_cpus == 2 && plan.ray_cpus == 16);
    assert_true(warned("reserve_not_kept"));
    spec.ray_start = FP_RAY_STARTED_BY_SCRIPT;
    plan = plan_of(&spec);
    assert_true(plan.pool_size == 24 && plan.num_cpus == 1 && plan.ray_cpus == 8);
    assert_false(warned("reserve_not_kept"));
    assert_near(plan.shared_cpus, 24, 0);
}

TEST(a_plan_says_what_its_actors_share)
{
    const fp_node nodes[] = {{.count = 1, .num_cpus = 2},
                             {.count = 2, .num_cpus = 32, .num_gpus = 1, .gpu_memory.each = 10}};
    fp_flower_spec spec = {{nodes, 2, .client = {.num_cpus = 1, .gpu_memory = 1}}, .clients = 99};
    fp_flower_plan plan = plan_of(&spec);
    assert_true(plan.pool_size == 20 && plan.concurrency_cap == 6 && plan.at_once == 6);
    assert_true(plan.clients_per_gpu == 6 && plan.shared_cpus == 64 && plan.ray_cpus == 0);
    spec.uncapped = true;
    plan = plan_of(&spec);
    assert_true(plan.concurrency_cap == 0 && plan.at_once == 20 && plan.clients_per_gpu == 10);
}

TEST(the_most_shapes_are_searched_and_one_more_is_refused)
{
    static fp_node nodes[FP_MAX_NODE_SHAPES + 1];
    fp_random random = case_random(0);
    for (size_t i = 0; i < FP_COUNT_OF(nodes); i++)
        nodes[i] = (fp_node){.count = 1,
                             .num_cpus = (double)(4 * i + 1),
                             .num_gpus = (double)between(&random, 1, 64),
                             .gpu_memory.each = 24};
    fp_flower_spec spec = {{nodes, FP_MAX_NODE_SHAPES, .client = {.num_cpus = 1, .gpu_memory = 3}},
                           .clients = 9};
    fp_flower_plan plan = plan_of(&spec);
    assert_int_equal(plan.pool_size, plan.capacity);
    spec.pool.node_count++;
    assert_refused(fp_plan_flower(&plan, &spec, context), FP_OVER_LIMIT, "/nodes");
}

/* A search over clusters makes thousands of these calls. */
TEST(one_kind_of_machine_takes_few_steps)
{
    const fp_node node = {
        .count = 8, .num_cpus = 192, .num_gpus = 8, .memory = 2000, .gpu_memory.each = 80};
    plan_of(&(fp_flower_spec){{&node, 1, .client = {.num_cpus = 1, .memory = 3, .gpu_memory = 4}},
                              .clients = 999});
    assert_true(context->steps < 2000);
}

SUITE(CASE(a_node_that_cannot_be_shut_out_is_named),
      CASE(cpus_are_hidden_only_when_no_whole_number_gives_the_pool),
      CASE(each_count_of_clients_on_a_gpu_is_reached),
      CASE(a_script_hides_reserved_cpus_on_each_machine_and_keeps_the_pool),
      CASE(a_plan_says_what_its_actors_share),
      CASE(the_most_shapes_are_searched_and_one_more_is_refused),
      CASE(one_kind_of_machine_takes_few_steps))

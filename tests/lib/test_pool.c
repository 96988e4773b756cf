#include "suite.h"

#include <fedplan/pool.h>
#include <fedplan/quantity.h>

static int64_t pool_of(const fp_pool_spec *spec)
{
    fp_pool_plan plan;
    const fp_status status = fp_plan_pool(&plan, spec, context);
    if (status == FP_POOL_EMPTY)
        return 0;
    assert_ok(status);
    return plan.pool_size;
}

static fp_pool_spec random_spec(fp_node *node, fp_random *random)
{
    static const double fractions[] = {0, 0.15, 0.25, 0.3333, 0.7, 1, 2};
    *node = (fp_node){.count = between(random, 1, 3),
                      .num_cpus = (double)between(random, 1, 32),
                      .num_gpus = (double)between(random, 1, 8),
                      .memory = (double)between(random, 8, 64),
                      .gpu_memory.each = (double)between(random, 4, 24)};
    return (fp_pool_spec){node, 1,
                          .client = {.num_cpus = (double)between(random, 1, 16) / 4,
                                     .num_gpus = fractions[between(random, 0, 6)],
                                     .memory = (double)between(random, 0, 12),
                                     .gpu_memory = (double)between(random, 0, 9)},
                          .reserve = {.memory = (double)between(random, 0, 4),
                                      .gpu_memory = (double)between(random, 0, 2)}};
}

/* Places clients one at a time until one does not fit. */
static int64_t place_one_by_one(const fp_pool_spec *spec)
{
    const fp_node *node = spec->nodes;
    const fp_amounts *client = &spec->client;
    double cpus = node->num_cpus, memory = node->memory - spec->reserve.memory;
    double shares[8] = {0}, used[8] = {0};
    for (int64_t placed = 0;; placed++) {
        int wanted =
            client->num_gpus > 0 || client->gpu_memory > 0 ? (int)fmax(client->num_gpus, 1) : 0;
        for (int gpu = 0; gpu < node->num_gpus && wanted > 0; gpu++) {
            if (shares[gpu] + fmin(client->num_gpus, 1) > 1 ||
                used[gpu] + client->gpu_memory > node->gpu_memory.each - spec->reserve.gpu_memory)
                continue;
            shares[gpu] += fmin(client->num_gpus, 1);
            used[gpu] += client->gpu_memory;
            wanted--;
        }
        cpus -= client->num_cpus;
        memory -= client->memory;
        if (wanted > 0 || cpus < 0 || memory < 0)
            return placed * node->count;
    }
}

TEST(the_pool_is_what_placing_clients_one_by_one_gives)
{
    for (int number = 0; number < 3000; number++) {
        fp_random random = case_random(number);
        fp_node node;
        const fp_pool_spec spec = random_spec(&node, &random);
        assert_int_equal(pool_of(&spec), place_one_by_one(&spec));
        fp_context_release(context);
    }
}

TEST(more_hardware_never_shrinks_a_pool)
{
    for (int number = 0; number < 3000; number++) {
        fp_random random = case_random(number);
        fp_node node;
        const fp_pool_spec spec = random_spec(&node, &random);
        const int64_t before = pool_of(&spec);
        double *amounts[] = {&node.num_cpus, &node.num_gpus, &node.memory, &node.gpu_memory.each};
        *amounts[number % 4] += (double)between(&random, 1, 9);
        assert_true(pool_of(&spec) >= before);
        fp_context_release(context);
    }
}

TEST(an_empty_pool_names_the_shortfall_and_a_size_that_fits)
{
    const fp_node node = {.name = "a", .count = 1, .num_cpus = 4, .memory = 0x1p33};
    fp_pool_spec spec = {&node, 1, .client = {.num_cpus = 1, .memory = 10 * 0x1p30}};
    fp_pool_plan plan;
    assert_refused(fp_plan_pool(&plan, &spec, context), FP_POOL_EMPTY, "/client/memory");
    assert_contains(context->error.message, "2Gi short");
    assert_contains(context->error.message, "lower it to 8Gi");
    spec.client = (fp_amounts){.num_cpus = 1, .num_gpus = 0.5};
    assert_refused(fp_plan_pool(&plan, &spec, context), FP_POOL_EMPTY, "/client/num_gpus");
    assert_contains(context->error.message, "no node has a GPU");
}

TEST(amounts_read_as_people_and_tools_write_them)
{
    static const struct {
        const char *text;
        double amount;
    } known[] = {{"500m", 0.5},
                 {"3.5Gi", 3.5 * 0x1p30},
                 {"129M", 129e6},
                 {"1e9", 1e9},
                 {"16.000 GiB", 0x1p34},
                 {"40GB", 40e9},
                 {" 8 gb ", 8e9},
                 {"24564 MiB", 24564 * 0x1p20},
                 {"1E", 1e18},
                 {".5k", 500},
                 {"12 B", 12}};
    double amount;
    for (size_t i = 0; i < FP_COUNT_OF(known); i++) {
        assert_ok(fp_parse_amount(&amount, known[i].text, context));
        assert_near(amount, known[i].amount, 0);
    }
    static const char *const wrong[] = {"", "Gi", "3,5Gi", "1.2.3", "-1", "4 cores", "nan", "0x10"};
    for (size_t i = 0; i < FP_COUNT_OF(wrong); i++)
        assert_int_equal(fp_parse_amount(&amount, wrong[i], context), FP_INVALID);
    assert_int_equal(fp_parse_amount(&amount, "1e400", context), FP_OVER_LIMIT);
}

TEST(a_reserve_takes_the_first_gpus)
{
    const fp_node node = {
        .count = 1, .num_cpus = 64, .num_gpus = 3, .gpu_memory = {0, (double[]){8, 16, 40}, 3}};
    fp_pool_spec spec = {&node, 1, .client.gpu_memory = 4, .reserve.num_gpus = 1};
    assert_int_equal(pool_of(&spec), 4 + 10);
    spec.gpu_reserves = (fp_gpu_reserve[]){{8, 0}, {4, 0}, {0, 50}};
    spec.gpu_reserve_count = 3;
    assert_int_equal(pool_of(&spec), 3 + 5);
}

TEST(a_plan_says_what_its_clients_share)
{
    const fp_node nodes[] = {
        {.count = 1, .num_cpus = 9},
        {.count = 2, .num_cpus = 9, .num_gpus = 2, .gpu_memory = {0, (double[]){8, 20}, 2}}};
    const fp_pool_spec spec = {nodes, 2, .client = {.num_cpus = 1, .gpu_memory = 4},
                               .reserve.num_cpus = 1};
    fp_pool_plan plan;
    assert_ok(fp_plan_pool(&plan, &spec, context));
    assert_true(plan.pool_size == 14 && plan.shared_cpus == 16 && plan.clients_per_gpu == 5);
}

TEST(nodes_that_share_a_long_list_of_gpus_count_as_work)
{
    static double memory[1024];
    static fp_node nodes[950];
    for (size_t i = 0; i < FP_COUNT_OF(nodes); i++)
        nodes[i] =
            (fp_node){.count = 1, .num_cpus = 1, .num_gpus = 1024, .gpu_memory = {0, memory, 1024}};
    context->step_limit = 1000000;
    fp_pool_plan plan;
    assert_int_equal(
        fp_plan_pool(&plan, &(fp_pool_spec){nodes, 950, .client.num_cpus = 1}, context),
        FP_OUT_OF_STEPS);
}

TEST(percentages_read_as_people_write_them)
{
    double percent;
    assert_ok(fp_parse_percent(&percent, " 12.5 % ", context));
    assert_near(percent, 12.5, 0);
    static const char *const wrong[] = {"%", "10", "100.1%", "-1%", "1Gi%", "10%%", "2,5%"};
    for (size_t i = 0; i < FP_COUNT_OF(wrong); i++)
        assert_int_equal(fp_parse_percent(&percent, wrong[i], context), FP_INVALID);
}

SUITE(CASE(a_reserve_takes_the_first_gpus), CASE(a_plan_says_what_its_clients_share),
      CASE(nodes_that_share_a_long_list_of_gpus_count_as_work),
      CASE(percentages_read_as_people_write_them),
      CASE(the_pool_is_what_placing_clients_one_by_one_gives),
      CASE(more_hardware_never_shrinks_a_pool),
      CASE(an_empty_pool_names_the_shortfall_and_a_size_that_fits),
      CASE(amounts_read_as_people_and_tools_write_them))

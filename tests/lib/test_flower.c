/* The settings, against a packer that tries each way in which Ray could place the actors. */
#include "suite.h"

#include <fedplan/flower.h>

enum {
    MOST_NODES = 3,
    MOST_GPUS = 3,
    MOST_CPUS = 6
};

typedef struct trial {
    const fp_pool_spec *cluster;
    int cpus_seen; /* 0 for all */
    int num_cpus;
    double num_gpus;
} trial;

static int cpus_of(const trial *settings, const fp_node *node)
{
    return settings->cpus_seen ? settings->cpus_seen : (int)node->num_cpus;
}

static int ray_units(const trial *settings)
{
    return (int)((int)((double)(float)settings->num_gpus * 10000.0) / 10000.0 * 10000.0);
}

typedef struct packing {
    int most;         /* actors that the node can take */
    int least_unsafe; /* the fewest with which some placement overloads it */
} packing;

static void note(packing *found, const trial *settings, const fp_node *node, const int *on_gpu,
                 int actors)
{
    const fp_pool_spec *cluster = settings->cluster;
    bool unsafe = actors * cluster->client.memory > fmax(node->memory - cluster->reserve.memory, 0);
    for (int gpu = 0; gpu < node->num_gpus; gpu++)
        unsafe |= on_gpu[gpu] * cluster->client.gpu_memory >
                  fmax(node->gpu_memory.list[gpu] - cluster->reserve.gpu_memory, 0);
    found->most = actors > found->most ? actors : found->most;
    if (unsafe && actors < found->least_unsafe)
        found->least_unsafe = actors;
}

static void place(packing *found, const trial *settings, const fp_node *node, int *on_gpu, int gpu)
{
    const int units = ray_units(settings), gpus_each = units > 10000 ? units / 10000 : 1;
    const int by_cpus = cpus_of(settings, node) / settings->num_cpus;
    if (gpu >= MOST_GPUS || gpu >= node->num_gpus) {
        const int used = on_gpu[0] + on_gpu[1] + on_gpu[2];
        if (used % gpus_each == 0 && used / gpus_each <= by_cpus)
            note(found, settings, node, on_gpu, used / gpus_each);
        return;
    }
    for (on_gpu[gpu] = 0; on_gpu[gpu] <= by_cpus && on_gpu[gpu] * units <= 10000 * gpus_each;
         on_gpu[gpu]++)
        place(found, settings, node, on_gpu, gpu + 1);
    on_gpu[gpu] = 0;
}

/* The actors that Flower creates, or 0 if the guarantee does not hold. */
static int safe_pool(const trial *settings)
{
    const int units = ray_units(settings);
    int created = 0, room = 0, usable = 0, least_unsafe = INT32_MAX;
    bool slivers = false;
    for (size_t i = 0; i < settings->cluster->node_count; i++) {
        const fp_node *node = &settings->cluster->nodes[i];
        const int by_cpus = cpus_of(settings, node) / settings->num_cpus;
        packing found = {0, least_unsafe};
        if (units > 0)
            place(&found, settings, node, (int[MOST_GPUS]){0}, 0);
        for (int actors = 0; units == 0 && actors <= by_cpus; actors++)
            note(&found, settings, node, (int[MOST_GPUS]){0}, actors);
        created += units ? (int)fmin(by_cpus, node->num_gpus / (double)(float)settings->num_gpus)
                         : by_cpus;
        room += found.most;
        usable += found.most > 0;
        least_unsafe = found.least_unsafe;
        slivers |= units && units < 10000 && node->num_gpus * (10000 % units) >= units &&
                   found.most < by_cpus;
    }
    return created <= room && created < least_unsafe && !(slivers && usable > 1) ? created : 0;
}

static int largest_safe_pool(const fp_pool_spec *cluster)
{
    int largest = 0;
    const int most_seen = cluster->node_count == 1 ? (int)cluster->nodes[0].num_cpus : 0;
    const bool gpus = cluster->client.gpu_memory > 0;
    for (trial settings = {cluster, 0, 0, 0}; settings.cpus_seen <= most_seen;
         settings.cpus_seen++) {
        for (settings.num_cpus = (int)cluster->client.num_cpus; settings.num_cpus <= MOST_CPUS;
             settings.num_cpus++) {
            /* Below 0.14, a GPU has room for more actors than any node has CPUs. */
            for (int units = 1400; units <= (gpus ? 10000 * MOST_GPUS : 1400);
                 units += units < 10000 ? 1 : 10000) {
                settings.num_gpus = gpus ? units / 10000.0 : 0;
                const int pool = safe_pool(&settings);
                largest = pool > largest ? pool : largest;
            }
        }
    }
    return largest;
}

TEST(the_settings_are_safe_and_none_give_a_larger_pool)
{
    int refusals = 0, capped = 0;
    for (int number = 0; number < 120; number++) {
        fp_random random = case_random(number);
        fp_node nodes[MOST_NODES];
        double cards[MOST_NODES][MOST_GPUS];
        for (size_t i = 0; i < MOST_NODES; i++) {
            const int64_t gpus = between(&random, 0, MOST_GPUS);
            for (size_t gpu = 0; gpu < MOST_GPUS; gpu++)
                cards[i][gpu] = 4.0 * (double)between(&random, 1, 6);
            nodes[i] = (fp_node){.count = 1,
                                 .num_cpus = (double)between(&random, 1, MOST_CPUS),
                                 .num_gpus = (double)gpus,
                                 .memory = (double)between(&random, 4, 32),
                                 .gpu_memory = {0, cards[i], (size_t)gpus}};
        }
        const fp_flower_spec spec = {
            {.nodes = nodes,
             .node_count = (size_t)between(&random, 1, MOST_NODES),
             .client = {.num_cpus = number % 6 ? 1 : 2,
                        .memory = (double)between(&random, 1, 6),
                        .gpu_memory = number % 4 ? (double)between(&random, 2, 7) : 0},
             .reserve = {.memory = number % 3, .gpu_memory = number % 2}},
            .clients = 100};
        fp_flower_plan plan;
        const fp_status status = fp_plan_flower(&plan, &spec, context);
        const int largest = largest_safe_pool(&spec.pool);
        assert_int_equal(status, largest ? FP_OK : FP_NO_SAFE_SETTINGS);
        refusals += largest == 0;
        if (largest == 0)
            continue;
        assert_int_equal(plan.pool_size, largest);
        assert_int_equal(safe_pool(&(trial){&spec.pool, (int)plan.init_num_cpus, (int)plan.num_cpus,
                                            plan.num_gpus}),
                         largest);
        assert_true(plan.pool_size <= plan.capacity);
        capped += plan.init_num_cpus > 0;
    }
    assert_true(refusals > 5 && refusals < 60 && capped > 0);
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

SUITE(CASE(the_settings_are_safe_and_none_give_a_larger_pool),
      CASE(a_node_that_cannot_be_shut_out_is_named),
      CASE(cpus_are_hidden_only_when_no_whole_number_gives_the_pool))

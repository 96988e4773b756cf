/* The settings and pool-size's warning about GPU memory, against the packers of ray_packer.h. */
#include "ray_packer.h"

static bool may_hide_cpus(const fp_flower_spec *spec)
{
    return spec->pool.node_count == 1 && spec->ray_start != FP_RAY_RUNNING;
}

static int largest_safe_pool(const fp_flower_spec *spec)
{
    const bool gpus = spec->pool.client.gpu_memory > 0;
    const int usable_cpus = (int)(spec->pool.nodes[0].num_cpus - spec->pool.reserve.num_cpus);
    settings line = {spec, may_hide_cpus(spec) ? 1 : 0, 0, 0};
    int largest = 0;
    for (; line.cpus_seen <= (may_hide_cpus(spec) ? usable_cpus : 0); line.cpus_seen++) {
        for (line.num_cpus = (int)spec->pool.client.num_cpus; line.num_cpus <= MOST_CPUS;
             line.num_cpus++) {
            /* Below 0.14, a GPU has room for more actors than any node has CPUs. */
            for (int units = 1400; units <= (gpus ? 10000 * MOST_GPUS : 1400);
                 units += units < 10000 ? 1 : 10000) {
                line.num_gpus = gpus ? units / 10000.0 : 0;
                if (actors_created(&line) > largest && safe_pool(&line))
                    largest = actors_created(&line);
            }
        }
    }
    return largest;
}

/* Ray counts what it is told to, or else what it finds or lists. */
static settings line_of(const fp_flower_plan *plan, const fp_flower_spec *spec)
{
    int64_t cpus_seen =
        spec->ray_start == FP_RAY_STARTED_BY_SCRIPT ? plan->ray_cpus : plan->init_num_cpus;
    if (cpus_seen == 0 && may_hide_cpus(spec))
        cpus_seen = (int64_t)spec->pool.nodes[0].host_cpus;
    return (settings){spec, (int)cpus_seen, (int)plan->num_cpus, plan->num_gpus};
}

/* Among equal pools, the settings have the fewest CPUs and then the largest fraction. */
static void assert_wins_ties(settings line, int pool)
{
    const int chosen_cpus = line.num_cpus, chosen_units = (int)rint(line.num_gpus * 10000);
    for (line.num_cpus = (int)line.spec->pool.client.num_cpus; line.num_cpus <= chosen_cpus;
         line.num_cpus++) {
        const int least_units = line.num_cpus < chosen_cpus ? 1400 : chosen_units + 1;
        for (int units = least_units; chosen_units > 0 && units <= 10000; units++) {
            line.num_gpus = units / 10000.0;
            assert_true(actors_created(&line) != pool || !safe_pool(&line));
        }
    }
}

TEST(the_settings_are_safe_and_none_give_a_larger_pool)
{
    int refusals = 0, hidden = 0;
    for (int number = 0; number < 250; number++) {
        fp_random random = case_random(number);
        cluster drawn;
        draw_cluster(&drawn, &random);
        fp_flower_plan plan;
        const fp_status status = fp_plan_flower(&plan, &drawn.spec, context);
        const int largest = largest_safe_pool(&drawn.spec);
        assert_int_equal(status, largest ? FP_OK : FP_NO_SAFE_SETTINGS);
        refusals += largest == 0;
        if (largest == 0)
            continue;
        const settings line = line_of(&plan, &drawn.spec);
        assert_int_equal(plan.pool_size, largest);
        assert_int_equal(safe_pool(&line), largest);
        assert_wins_ties(line, largest);
        assert_true(plan.pool_size <= plan.capacity);
        hidden += plan.init_num_cpus > 0;
        fp_context_release(context);
    }
    assert_true(refusals > 5 && refusals < 125 && hidden > 0);
}

/* Starts each actor on any node that has room. True if a reserve of CPUs or the driver suffers. */
static bool run_as_ray(const fp_flower_plan *plan, const fp_flower_spec *spec, fp_random *random)
{
    const settings line = line_of(plan, spec);
    const fp_pool_spec *pool = &spec->pool;
    int actors[MOST_NODES] = {0}, on_gpu[MOST_NODES][MOST_GPUS] = {{0}};
    assert_int_equal(actors_created(&line), plan->pool_size);
    for (int64_t started = 0; started < plan->pool_size; started++) {
        size_t at = fp_random_below(random, pool->node_count);
        for (size_t tried = 1; !place_as_ray(&actors[at], on_gpu[at], &line, &pool->nodes[at]);
             tried++) {
            assert_true(tried < pool->node_count);
            at = at + 1 < pool->node_count ? at + 1 : 0;
        }
    }
    bool suffers = false;
    for (size_t i = 0; i < pool->node_count; i++) {
        const fp_node *node = &pool->nodes[i];
        assert_false(overloads(spec, node, on_gpu[i], actors[i]));
        assert_true(actors[i] <= plan->nodes[i].clients);
        for (size_t gpu = 0; actors[i] == plan->nodes[i].clients && gpu < plan->nodes[i].gpu_count;
             gpu++)
            assert_int_equal(plan->nodes[i].gpu_clients[gpu], on_gpu[i][gpu]);
        suffers |= actors[i] * line.num_cpus > node->num_cpus - pool->reserve.num_cpus;
        suffers |= actors[i] * pool->client.memory + plan->driver_memory > node->memory;
    }
    return suffers;
}

TEST(on_ray_each_actor_starts_and_nothing_runs_out_in_silence)
{
    int not_kept = 0;
    for (int number = 0; number < 5000; number++) {
        fp_random random = case_random(number);
        cluster drawn;
        draw_cluster(&drawn, &random);
        fp_flower_plan plan;
        if (fp_plan_flower(&plan, &drawn.spec, context) != FP_OK)
            continue;
        const bool suffers = run_as_ray(&plan, &drawn.spec, &random);
        assert_true(!suffers || (warned("reserve_not_kept") && !may_hide_cpus(&drawn.spec)));
        not_kept += suffers;
        if (drawn.spec.ray_start != FP_RAY_STARTED_BY_FLOWER || drawn.spec.pool.node_count > 1)
            assert_null(strstr(plan.federation_config, "init-args"));
        fp_context_release(context);
    }
    assert_true(not_kept > 50);
}

/* Fills each node for as long as Ray sees room. It does not see GPU memory, or the reserve. */
static bool ray_overloads_a_gpu(const fp_flower_spec *spec)
{
    const fp_amounts *client = &spec->pool.client;
    const settings line = {spec, 0, (int)client->num_cpus, client->num_gpus};
    bool overloaded = false;
    for (size_t i = 0; i < spec->pool.node_count; i++) {
        const fp_node *node = &spec->pool.nodes[i];
        int actors = 0, on_gpu[MOST_GPUS] = {0};
        while ((actors + 1) * client->memory <= node->memory &&
               place_as_ray(&actors, on_gpu, &line, node))
            continue;
        /* The GPU that Ray fills first may be any of them. */
        const int crowd = on_gpu[0];
        overloaded |= overloads_a_gpu(&spec->pool, node, (int[MOST_GPUS]){crowd, crowd, crowd});
    }
    return overloaded;
}

TEST(pool_size_warns_just_when_ray_can_overload_a_gpu_and_its_advice_is_safe)
{
    int advised = 0;
    for (int number = 0; number < 3000; number++) {
        fp_random random = case_random(number);
        cluster drawn;
        draw_cluster(&drawn, &random);
        fp_pool_spec *pool = &drawn.spec.pool;
        pool->client.num_gpus = (double)between(&random, 1, 16) / 16;
        pool->client.resources.count = 0;
        fp_pool_plan plan;
        fp_context_release(context);
        if (fp_plan_pool(&plan, pool, context) != FP_OK)
            continue;
        assert_int_equal(warned("gpu_memory_overcommitted"), ray_overloads_a_gpu(&drawn.spec));
        for (const fp_warning *warning = context->warnings; warning; warning = warning->next) {
            const char *advice = strstr(warning->message, "Set num_gpus to ");
            if (!advice || strcmp(warning->code, "gpu_memory_overcommitted") != 0)
                continue;
            pool->client.num_gpus = strtod(advice + strlen("Set num_gpus to "), NULL);
            assert_false(ray_overloads_a_gpu(&drawn.spec));
            advised++;
        }
    }
    assert_true(advised > 100);
}

SUITE(CASE(the_settings_are_safe_and_none_give_a_larger_pool),
      CASE(on_ray_each_actor_starts_and_nothing_runs_out_in_silence),
      CASE(pool_size_warns_just_when_ray_can_overload_a_gpu_and_its_advice_is_safe))

#include "suite.h"

#include <fedplan/pinning.h>

enum {
    MOST_NODES = 5,
    MOST_CORES = 64,
    MOST_GPUS = 12
};

/* Core i has the CPUs i and 100 + i, as Linux numbers hardware threads. */
typedef struct machine {
    fp_topology topology;
    uint32_t cpus[2 * MOST_CORES];
    fp_core cores[MOST_CORES];
    fp_gpu gpus[MOST_GPUS];
} machine;

static void add_node(machine *m, uint32_t package, uint32_t cores, uint32_t gpus)
{
    fp_topology *topology = &m->topology;
    topology->cpus = m->cpus;
    topology->cores = m->cores;
    topology->gpus = m->gpus;
    while (gpus-- > 0)
        m->gpus[topology->gpu_count++] =
            (fp_gpu){.first_core = (uint32_t)topology->core_count, .core_count = cores};
    while (cores-- > 0) {
        const uint32_t core = (uint32_t)topology->core_count++;
        m->cores[core] = (fp_core){2 * core, 2, package, (uint32_t)topology->numa_node_count, 0};
        m->cpus[topology->pu_count++] = core;
        m->cpus[topology->pu_count++] = 100 + core;
    }
    topology->numa_node_count++;
}

static fp_status try_pinning(fp_pinning_plan *plan, const machine *m, int64_t workers, int64_t each)
{
    return fp_plan_pinning(plan, &(fp_pinning_spec){&m->topology, workers, each != 0, each},
                           context);
}

static fp_pinning_plan pin(const machine *m, int64_t workers, int64_t each)
{
    fp_pinning_plan plan;
    assert_ok(try_pinning(&plan, m, workers, each));
    return plan;
}

TEST(few_workers_are_spread_over_the_numa_nodes)
{
    machine m = {0};
    add_node(&m, 0, 8, 0);
    add_node(&m, 1, 8, 0);
    const fp_pinning_plan plan = pin(&m, 2, 2);
    assert_string_equal(plan.workers[0].cpus, "0-1,100-101");
    assert_string_equal(plan.workers[1].cpus, "8-9,108-109");
    assert_int_equal(plan.workers[1].gpu, FP_NO_GPU);
    assert_int_equal(plan.idle_cores, 12);
    assert_null(context->warnings);
}

TEST(only_the_worker_that_fits_no_node_spans_two)
{
    machine m = {0};
    add_node(&m, 0, 8, 0);
    add_node(&m, 1, 8, 0);
    const fp_pinning_plan plan = pin(&m, 3, 0);
    assert_string_equal(plan.workers[0].cpus, "0-4,100-104");
    assert_string_equal(plan.workers[1].cpus, "5-9,105-109");
    assert_string_equal(plan.workers[2].cpus, "10-14,110-114");
    assert_int_equal(plan.workers[1].numa_node_count, 2);
    assert_true(warned("spans_numa_nodes"));
}

TEST(workers_sit_by_the_gpus_when_there_is_room)
{
    machine m = {0};
    add_node(&m, 0, 4, 0);
    add_node(&m, 1, 4, 2);
    const fp_pinning_plan plan = pin(&m, 4, 1);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(plan.workers[i].numa_nodes[0], 1);
        assert_int_equal(plan.workers[i].gpu, i % 2);
    }
}

TEST(a_node_without_a_gpu_uses_one_of_its_own_package)
{
    machine m = {0};
    add_node(&m, 0, 2, 0);
    add_node(&m, 1, 2, 1);
    add_node(&m, 1, 2, 0);
    add_node(&m, 2, 2, 1);
    m.cores[0].package = m.cores[1].package = 2;
    const fp_pinning_plan plan = pin(&m, 4, 0);
    const int64_t gpus[] = {1, 0, 0, 1};
    for (int i = 0; i < 4; i++)
        assert_int_equal(plan.workers[i].gpu, gpus[i]);
}

TEST(unlike_cores_and_a_tight_quota_earn_warnings)
{
    machine m = {0};
    add_node(&m, 0, 4, 0);
    m.cores[3].kind = 1;
    m.topology.cpu_quota = 2;
    pin(&m, 2, 1);
    assert_null(context->warnings);
    pin(&m, 2, 2);
    assert_true(warned("mixed_cores"));
    assert_true(warned("cpu_quota"));
}

TEST(counts_that_the_machine_cannot_meet_are_refused)
{
    machine m = {0};
    add_node(&m, 0, 4, 0);
    fp_pinning_plan plan;
    assert_refused(try_pinning(&plan, &m, 0, 0), FP_INVALID, "/workers");
    assert_refused(try_pinning(&plan, &m, 5, 0), FP_INFEASIBLE, "/workers");
    assert_refused(try_pinning(&plan, &m, 2, 3), FP_INFEASIBLE, "/cores_per_worker");
    assert_contains(context->error.message, "at most 2");
    assert_refused(try_pinning(&plan, &m, 2, -1), FP_INVALID, "/cores_per_worker");
}

TEST(a_topology_that_contradicts_itself_is_refused)
{
    machine m = {0};
    add_node(&m, 0, 2, 1);
    fp_pinning_plan plan;
    m.cpus[1] = m.cpus[0];
    assert_refused(try_pinning(&plan, &m, 1, 0), FP_BAD_TOPOLOGY, "/topology");
    m.gpus[0].first_core = UINT32_MAX;
    assert_refused(try_pinning(&plan, &m, 1, 0), FP_BAD_TOPOLOGY, "/topology/gpus/0");
    m.cores[1].pu_count = 3;
    assert_refused(try_pinning(&plan, &m, 1, 0), FP_BAD_TOPOLOGY, "/topology/cores/1");
    assert_refused(fp_plan_pinning(&plan, &(fp_pinning_spec){.workers = 1}, context), FP_INVALID,
                   "/topology");
}

/* A bit for each core in the list, after checking that both of its CPUs are there. */
static uint64_t whole_cores_of(const char *list)
{
    uint64_t threads[2] = {0};
    for (char *end; *list; list = end + (*end == ',')) {
        const size_t first = strtoul(list, &end, 10);
        const size_t last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        for (size_t cpu = first; cpu <= last; cpu++)
            threads[cpu >= 100] |= UINT64_C(1) << cpu % 100;
    }
    assert_int_equal(threads[0], threads[1]);
    return threads[0];
}

static void assert_cores_are_fair(const fp_pinning_plan *plan, size_t room_inside_nodes)
{
    uint64_t taken = 0;
    size_t inside = 0;
    for (size_t i = 0; i < plan->worker_count; i++) {
        const uint64_t cores = whole_cores_of(plan->workers[i].cpus);
        assert_int_equal(__builtin_popcountll(cores), plan->cores_per_worker);
        assert_int_equal(taken & cores, 0);
        taken |= cores;
        inside += plan->workers[i].numa_node_count == 1;
    }
    assert_int_equal(inside, room_inside_nodes < plan->worker_count ? room_inside_nodes
                                                                    : plan->worker_count);
}

static bool is_local(const machine *m, const fp_pinned_worker *worker, int64_t gpu)
{
    return worker->numa_node_count == 1 &&
           m->cores[m->gpus[gpu].first_core].numa_node == worker->numa_nodes[0];
}

static void assert_gpus_are_even_and_near(const fp_pinning_plan *plan, const machine *m)
{
    size_t loads[MOST_GPUS] = {0};
    const fp_pinned_worker *end = plan->workers + plan->worker_count;
    for (const fp_pinned_worker *a = plan->workers; a < end; a++) {
        assert_in_range(a->gpu, 0, m->topology.gpu_count - 1);
        loads[a->gpu]++;
        /* No exchange of GPUs makes one more worker local. */
        for (const fp_pinned_worker *b = plan->workers; b < a; b++)
            assert_true(is_local(m, a, a->gpu) + is_local(m, b, b->gpu) >=
                        is_local(m, a, b->gpu) + is_local(m, b, a->gpu));
    }
    const size_t share = plan->worker_count / m->topology.gpu_count;
    for (size_t i = 0; i < m->topology.gpu_count; i++)
        assert_in_range(loads[i], share, share + 1);
}

TEST(any_machine_gives_whole_unshared_cores_and_even_gpus)
{
    for (int number = 0; number < 3000; number++) {
        fp_random random = case_random(number);
        machine m = {0};
        int64_t sizes[MOST_NODES] = {0};
        for (int64_t node = between(&random, 0, MOST_NODES - 1); node >= 0; node--) {
            sizes[node] = between(&random, 1, 12);
            add_node(&m, (uint32_t)node / 2, (uint32_t)sizes[node],
                     (uint32_t)between(&random, 0, 2));
        }
        const int64_t cores = (int64_t)m.topology.core_count;
        const int64_t each = between(&random, 1, between(&random, 1, cores));
        const fp_pinning_plan plan = pin(&m, between(&random, 1, cores / each), each);
        size_t room = 0;
        for (int node = 0; node < MOST_NODES; node++)
            room += (size_t)(sizes[node] / each);
        assert_cores_are_fair(&plan, room);
        if (m.topology.gpu_count > 0)
            assert_gpus_are_even_and_near(&plan, &m);
        fp_context_release(context);
    }
}

SUITE(CASE(few_workers_are_spread_over_the_numa_nodes),
      CASE(only_the_worker_that_fits_no_node_spans_two),
      CASE(workers_sit_by_the_gpus_when_there_is_room),
      CASE(a_node_without_a_gpu_uses_one_of_its_own_package),
      CASE(unlike_cores_and_a_tight_quota_earn_warnings),
      CASE(counts_that_the_machine_cannot_meet_are_refused),
      CASE(a_topology_that_contradicts_itself_is_refused),
      CASE(any_machine_gives_whole_unshared_cores_and_even_gpus))

/* fp_plan_slurm as a C program calls it. The cases in tests/cases have its rules. */
#include "suite.h"

#include <fedplan/slurm.h>

static const fp_node node = {
    .name = "n1", .count = 1, .num_cpus = 8, .num_gpus = 2, .memory = 0x1p36};
static fp_slurm_gpus gpus;
static const fp_slurm_layout layout = {.threads_per_core = 2, .gpus = &gpus, .gpu_type_count = 1};
static uint32_t member;
static const fp_slurm_partition partition = {.name = "p", .nodes = &member, .node_count = 1};

static fp_slurm_spec one_node(void)
{
    static const int64_t rows[] = {1};
    gpus = (fp_slurm_gpus){.type = "t4", .count = 2};
    member = 0;
    fp_slurm_spec spec = {.layouts = &layout, .partitions = &partition, .partition_count = 1};
    spec.search.runs = 1;
    spec.search.flower.pool = (fp_pool_spec){
        .nodes = &node, .node_count = 1, .client = {.num_gpus = 1, .memory = 0x1p30}};
    spec.search.run = (fp_run_spec){
        .rows = rows, .row_count = 1, .cost.per_row_ms = 10, .training = FP_TRAINING_DEFAULTS};
    spec.search.run.training.rounds = 1;
    return spec;
}

TEST(a_spec_with_few_members_gets_part_of_a_node)
{
    const fp_slurm_spec spec = one_node();
    fp_slurm_plan plan;
    assert_ok(fp_plan_slurm(&plan, &spec, context));
    const fp_slurm_offer *offer = &plan.offers[plan.search.best.kind];
    assert_string_equal(offer->gpu_type, "t4");
    assert_int_equal(offer->gpus, 1);
    assert_int_equal(offer->cpus, 2);
    assert_near(offer->memory, 3 * 0x1p30, 0);
}

TEST(a_limit_of_the_users_account_makes_a_chain_of_jobs)
{
    const fp_slurm_limit limit = {.kind = FP_SLURM_JOB_TIME, .amount = 3600000, .text = "1 h"};
    const fp_slurm_association own = {.account = "lab", .is_users = true, .limits = {&limit, 1}};
    fp_slurm_spec spec = one_node();
    spec.accounting = (fp_slurm_accounting){.associations = &own, .association_count = 1};
    spec.search.run.cost.per_row_ms = 600000;
    spec.search.run.training.rounds = 12;
    fp_slurm_plan plan;
    assert_refused(fp_plan_slurm(&plan, &spec, context), FP_DEADLINE_UNREACHABLE, "/slurm");
    spec.resume = true;
    assert_ok(fp_plan_slurm(&plan, &spec, context));
    const fp_slurm_offer *offer = &plan.offers[plan.search.best.kind];
    assert_string_equal(offer->account, "lab");
    assert_int_equal(plan.search.best.jobs_per_run, 3);
    assert_near(fp_slurm_job_time_ms(offer, &plan.search.best, 0), limit.amount, 0);
}

TEST(a_spec_whose_lists_disagree_is_refused)
{
    fp_slurm_spec spec = one_node();
    fp_slurm_plan plan;
    gpus.count = 3;
    assert_refused(fp_plan_slurm(&plan, &spec, context), FP_INVALID, "/layouts/0");
    spec = one_node();
    member = 1;
    assert_refused(fp_plan_slurm(&plan, &spec, context), FP_OVER_LIMIT, "/partitions/0/nodes");
    spec = one_node();
    spec.accounting = (fp_slurm_accounting){.qos = &(fp_slurm_qos){0}, .qos_count = 1};
    assert_refused(fp_plan_slurm(&plan, &spec, context), FP_INVALID, "/accounting/qos/0/name");
}

TEST(the_longest_run_that_a_partition_admits_needs_just_its_limit)
{
    for (int minutes = 6; minutes < 20000; minutes++) {
        const double limit_ms = minutes * 60000.0;
        const double run_ms = (limit_ms - FP_SLURM_START_MS) / 1.2;
        assert_near(fp_slurm_time_limit_ms(run_ms, 0.2), limit_ms, 0);
        assert_near(fp_slurm_time_limit_ms(run_ms + 1, 0.2), limit_ms + 60000, 0);
    }
}

SUITE(CASE(a_spec_with_few_members_gets_part_of_a_node),
      CASE(a_limit_of_the_users_account_makes_a_chain_of_jobs),
      CASE(a_spec_whose_lists_disagree_is_refused),
      CASE(the_longest_run_that_a_partition_admits_needs_just_its_limit))

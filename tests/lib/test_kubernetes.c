/* The library's side of the Kubernetes rules. tests/http/test_kubernetes_rules.py has the oracle.
 */
#include "suite.h"

#include <fedplan/kubernetes.h>

static const fp_resource one_cpu[] = {{"cpu", 1}};
static const fp_resource allocatable[] = {{"cpu", 32}, {"pods", 110}};
static const fp_container container = {.resources.requests = {one_cpu, 1}};
static const fp_label app = {"app", "fl"};
static const fp_label_selector of_app = {.labels = {&app, 1}};
static const fp_pod_term apart = {.topology_key = "host", .selector = &of_app};
static const fp_topology_spread spread = {
    .topology_key = "zone", .selector = &of_app, .max_skew = 1};
static const fp_pod client = {.containers = &container,
                              .container_count = 1,
                              .labels = {&app, 1},
                              .anti_affinity = {&apart, 1},
                              .spreads = &spread,
                              .spread_count = 1};

/* Two zones. Each node has 30 pods with an anti-affinity, of which none selects the client. */
static fp_kubernetes_spec cluster_of(size_t node_count)
{
    static const fp_label other = {"app", "db"};
    static const fp_label_selector of_other = {.labels = {&other, 1}};
    static const fp_pod_term others_apart = {.topology_key = "host", .selector = &of_other};
    fp_kubernetes_node *nodes;
    fp_label *labels;
    fp_pod *pods;
    assert_ok(FP_ALLOC(context, nodes, node_count));
    assert_ok(FP_ALLOC(context, labels, 2 * node_count));
    assert_ok(FP_ALLOC(context, pods, 30 * node_count));
    for (size_t i = 0; i < node_count; i++) {
        const char *name;
        assert_ok(fp_format(&name, context, "n%zu", i));
        labels[2 * i] = (fp_label){"host", name};
        labels[2 * i + 1] = (fp_label){"zone", i % 4 ? "large" : "small"};
        nodes[i] = (fp_kubernetes_node){
            .name = name, .labels = {&labels[2 * i], 2}, .allocatable = {allocatable, 2}};
    }
    for (size_t i = 0; i < 30 * node_count; i++)
        pods[i] = (fp_pod){.node_name = nodes[i / 30].name,
                           .containers = &container,
                           .container_count = 1,
                           .labels = {&other, 1},
                           .anti_affinity = {&others_apart, 1}};
    return (fp_kubernetes_spec){.nodes = nodes,
                                .node_count = node_count,
                                .pods = pods,
                                .pod_count = 30 * node_count,
                                .pod = &client};
}

static int64_t steps_for(size_t node_count)
{
    const fp_kubernetes_spec spec = cluster_of(node_count);
    fp_pool_spec pool;
    fp_node *nodes;
    fp_pool_plan plan;
    context->steps = 0;
    context->step_limit = INT64_MAX;
    assert_ok(fp_kubernetes_pool(&pool, &nodes, &spec, context));
    assert_ok(fp_kubernetes_constrain(&pool, nodes, &spec, context));
    assert_ok(fp_plan_pool(&plan, &pool, context));
    assert_int_equal(plan.pool_size, node_count / 2 + 1);
    assert_null(context->warnings);
    return context->steps;
}

TEST(the_work_grows_with_the_cluster_and_no_faster)
{
    const int64_t small = steps_for(100);
    assert_in_range(steps_for(1000), 9 * small, 11 * small);
}

TEST(the_rules_give_way_to_the_stop_flag)
{
    static const int stop = 1;
    const fp_kubernetes_spec spec = cluster_of(4);
    fp_pool_spec pool;
    fp_node *nodes;
    assert_ok(fp_kubernetes_pool(&pool, &nodes, &spec, context));
    context->stop_flag = &stop;
    assert_int_equal(fp_kubernetes_constrain(&pool, nodes, &spec, context), FP_STOPPED);
}

TEST(a_rule_that_is_incomplete_or_past_its_limit_is_refused)
{
    static const fp_topology_spread many[FP_MAX_POD_RULES + 1];
    fp_kubernetes_spec spec = cluster_of(4);
    fp_pod pod = client;
    fp_pool_spec pool;
    fp_node *nodes;
    spec.pod = &pod;
    pod.spreads = &(fp_topology_spread){.topology_key = "zone"};
    assert_refused(fp_kubernetes_pool(&pool, &nodes, &spec, context), FP_INVALID,
                   "/pod/topologySpreadConstraints/0/maxSkew");
    pod.spreads = many;
    pod.spread_count = FP_COUNT_OF(many);
    assert_refused(fp_kubernetes_pool(&pool, &nodes, &spec, context), FP_OVER_LIMIT,
                   "/pod/topologySpreadConstraints");
    pod.anti_affinity.items = &(fp_pod_term){0};
    assert_refused(fp_kubernetes_pool(&pool, &nodes, &spec, context), FP_INVALID,
                   "/pod/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/0/"
                   "topologyKey");
}

SUITE(CASE(the_work_grows_with_the_cluster_and_no_faster),
      CASE(the_rules_give_way_to_the_stop_flag),
      CASE(a_rule_that_is_incomplete_or_past_its_limit_is_refused))

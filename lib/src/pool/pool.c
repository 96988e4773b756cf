#include "pool_count.h"

#include "node_plan.h"
#include "pool_check.h"
#include "pool_empty.h"
#include "pool_warnings.h"

static fp_status plan_node(fp_node_plan *plan, const fp_demand *demand, const fp_node *node,
                           fp_context *context)
{
    plan->excluded = fp_why_out(node);
    if (plan->excluded)
        return FP_OK;
    plan->clients = FP_MANY;
    for (size_t need = 0; need < demand->need_count; need++) {
        const int64_t clients = fp_node_holds(demand, node, need);
        if (clients < plan->clients) {
            plan->clients = clients;
            plan->limited_by = demand->needs[need].name;
        }
    }
    if (node->max_clients > 0 && node->max_clients < plan->clients) {
        plan->clients = node->max_clients;
        plan->limited_by = node->capped_by ? node->capped_by : "max_clients";
    }
    return fp_describe_node(plan, demand, node, context);
}

static void note_sharing(fp_pool_plan *plan, const fp_demand *demand, const fp_node *node,
                         int64_t clients)
{
    if (clients == 0 || node->count == 0)
        return;
    plan->shared_cpus += (double)node->count * fp_free_cpus(demand, node);
    const fp_gpu_runs gpus = fp_gpu_runs_of(demand, node);
    for (size_t i = 0; fp_uses_gpus(demand) && i < gpus.run_count; i++) {
        const int64_t holds = fp_gpu_holds(&gpus, i);
        plan->clients_per_gpu = FP_MAX(plan->clients_per_gpu, FP_MIN(holds, clients));
    }
}

fp_status fp_count_pool(fp_pool_plan *plan, const fp_pool_spec *spec, const fp_demand *demand,
                        fp_context *context)
{
    *plan = (fp_pool_plan){0};
    FP_TRY(FP_ALLOC(context, plan->nodes, spec->node_count));
    fp_wide pool_size = 0;
    for (size_t i = 0; i < spec->node_count; i++) {
        FP_TRY(fp_check_stop(context));
        FP_TRY(plan_node(&plan->nodes[i], demand, &spec->nodes[i], context));
        note_sharing(plan, demand, &spec->nodes[i], plan->nodes[i].clients);
        pool_size += (fp_wide)spec->nodes[i].count * plan->nodes[i].clients;
        if (pool_size > FP_MAX_INTEGER || plan->nodes[i].clients > FP_MAX_INTEGER)
            return fp_fail(context, FP_OVER_LIMIT, fp_at("client"),
                           "is so small that the pool passes the limit of %" PRId64
                           ": check its units",
                           FP_MAX_INTEGER);
    }
    plan->pool_size = (int64_t)pool_size;
    return pool_size > 0 ? FP_OK : fp_refuse_empty_pool(spec, demand, context);
}

fp_status fp_plan_pool(fp_pool_plan *plan, const fp_pool_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_pool_spec(spec, context));
    fp_demand demand;
    fp_demand_of(&demand, spec);
    FP_TRY(fp_count_pool(plan, spec, &demand, context));
    return fp_warn_of_pool(plan, spec, &demand, context);
}

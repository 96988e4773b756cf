#include "flower_warnings.h"

#include "flower_culprits.h"
#include "pool/gpu_warnings.h"
#include "pool/wording.h"

static fp_status warn_of_idle_actors(const fp_flower_plan *plan, int64_t clients,
                                     fp_context *context)
{
    if (plan->pool_size <= clients)
        return FP_OK;
    return fp_warn(context, FP_CODE(pool_exceeds_clients),
                   "The pool has %" PRId64 " actors for %" PRId64 " client%s, so some stay idle. "
                   "Less hardware would be as fast.",
                   plan->pool_size, clients, fp_plural(clients));
}

static fp_status warn_of_cap(const fp_flower_plan *plan, fp_context *context)
{
    if (plan->at_once == plan->pool_size)
        return FP_OK;
    return fp_warn(context, FP_CODE(flower_concurrency_cap),
                   "Flower runs only %" PRId64 " of the %" PRId64 " actors at once: at most "
                   "min(32, the driver's CPUs + 4), and the driver has %" PRId64 ". To lift that, "
                   "call fedplan.flower.lift_concurrency_cap() at the top of client_app.py, and "
                   "send \"uncapped\": true.",
                   plan->at_once, plan->pool_size, plan->driver_cpus);
}

/* Ray gives each actor as many threads as it has CPUs, so the actors may use them all. */
static fp_status warn_of_reserved_cpus(const fp_flower_plan *plan, const fp_flower_cluster *cluster,
                                       fp_context *context)
{
    const fp_pool_spec *pool = &cluster->pool;
    for (size_t i = 0; i < pool->node_count; i++) {
        const int64_t taken = plan->nodes[i].clients * plan->num_cpus;
        const int64_t usable = fp_usable_cpus(cluster, &pool->nodes[i]);
        if (taken > usable)
            return fp_warn(context, FP_CODE(reserve_not_kept),
                           "The actors on node %s get %" PRId64 " CPUs in all, where the reserve "
                           "leaves %" PRId64 ", and Flower cannot hide CPUs on a running cluster. "
                           "Start Ray there with --num-cpus=%" PRId64 ", and ask again with that "
                           "many and no reserve of CPUs.",
                           fp_node_label(pool, i).text, taken, usable, usable);
    }
    return FP_OK;
}

/* The driver may run on any machine of a cluster. It may use what the user has reserved there. */
static fp_status warn_of_driver(const fp_flower_plan *plan, const fp_flower_cluster *cluster,
                                fp_context *context)
{
    const fp_pool_spec *pool = &cluster->pool;
    for (size_t i = 0; plan->driver_memory > 0 && i < pool->node_count; i++) {
        const fp_node *node = &pool->nodes[i];
        const double spare = node->memory - (double)plan->nodes[i].clients * pool->client.memory;
        if (fp_takes_clients(node) && node->memory > 0 && spare < plan->driver_memory)
            return fp_warn(context, FP_CODE(reserve_not_kept),
                           "The driver needs %s of memory, which is not kept free on node %s. Run "
                           "it on a machine that has that much to spare, %sor lower "
                           "clients_per_round.",
                           fp_show_bytes_up(plan->driver_memory).text, fp_node_label(pool, i).text,
                           node->memory > plan->driver_memory ? "or add it to reserve.memory, "
                                                              : "");
    }
    return FP_OK;
}

fp_status fp_warn_of_flower_plan(const fp_flower_plan *plan, const fp_flower_cluster *cluster,
                                 fp_context *context)
{
    FP_TRY(fp_warn_of_unknown_gpus(&cluster->pool, context));
    FP_TRY(fp_warn_of_culprits(plan, cluster, context));
    FP_TRY(warn_of_reserved_cpus(plan, cluster, context));
    FP_TRY(warn_of_driver(plan, cluster, context));
    FP_TRY(warn_of_cap(plan, context));
    return warn_of_idle_actors(plan, cluster->spec->clients, context);
}

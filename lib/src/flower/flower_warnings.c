#include "flower_warnings.h"

#include "flower_culprits.h"
#include "pool/gpu_warnings.h"
#include "pool/pool_warnings.h"
#include "pool/wording.h"

static fp_status warn_of_idle_actors(const fp_flower_plan *plan, int64_t clients,
                                     fp_context *context)
{
    if (plan->pool_size <= clients)
        return FP_OK;
    return fp_warn_at(context, fp_at("nodes"), FP_CODE(pool_exceeds_clients),
                      "The pool has %" PRId64 " actors for %" PRId64
                      " client%s, so some stay idle. "
                      "Less hardware would be as fast.",
                      plan->pool_size, clients, fp_plural(clients));
}

static fp_status warn_of_cap(const fp_flower_plan *plan, fp_context *context)
{
    if (plan->at_once == plan->pool_size)
        return FP_OK;
    return fp_warn_at(context, fp_at("uncapped"), FP_CODE(flower_concurrency_cap),
                      "Flower runs only %" PRId64 " of the %" PRId64 " actors at once: at most "
                      "min(32, the driver's CPUs + 4), and the driver has %" PRId64
                      ". To lift that, "
                      "call fedplan.flower.lift_concurrency_cap() at the top of client_app.py, and "
                      "set \"uncapped\".",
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
            return fp_warn_at(
                context, fp_at("reserve/num_cpus"), FP_CODE(reserve_not_kept),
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
    if (plan->driver_memory == 0 || cluster->spec->ray_overhead)
        return FP_OK;
    for (size_t i = 0; i < pool->node_count; i++) {
        const fp_node *node = &pool->nodes[i];
        const double memory = fp_memory_of(node);
        const double each =
            (double)fp_request_units(&cluster->demand, node, FP_NEED_MEMORY) / FP_UNITS;
        const double spare = memory - (double)plan->nodes[i].clients * each;
        if (fp_takes_clients(node) && memory > 0 && spare < plan->driver_memory)
            return fp_warn_at(
                context, fp_at("nodes/%zu", i), FP_CODE(reserve_not_kept),
                "The driver needs %s of memory, which is not kept free on node %s. Run "
                "it on a machine that has that much to spare, %sor lower "
                "clients_per_round.",
                fp_show_bytes_up(plan->driver_memory).text, fp_node_label(pool, i).text,
                memory > plan->driver_memory ? "or add it to reserve.memory, " : "");
    }
    return FP_OK;
}

/* Settings keep a reserve or the driver's models free only by counting the clients' memory. */
static fp_status warn_of_uncounted(const fp_flower_cluster *cluster, fp_context *context)
{
    if (fp_has_warned(context, FP_CODE(memory_not_counted)))
        return FP_OK;
    fp_pool_spec as_typed = cluster->pool;
    as_typed.reserve = cluster->spec->pool.reserve;
    if (cluster->workload->model_bytes > 0)
        as_typed.reserve.memory += cluster->workload->driver_memory;
    fp_demand demand;
    fp_demand_of(&demand, &as_typed);
    for (size_t need = FP_NEED_MEMORY; need <= FP_NEED_GPU_MEMORY; need++) {
        const char *name = demand.needs[need].name;
        if (fp_reserves_uncounted(&demand, need))
            FP_TRY(fp_warn_at(context, fp_at("client/%s", name), FP_CODE(memory_not_counted),
                              "The client has no \"%s\", so the settings cannot keep any free. "
                              "Give it, or a pilot that records it.",
                              name));
    }
    return FP_OK;
}

/*
 * A typed fraction is the least that a client gets. If the client gives its GPU memory, any smaller
 * fraction is safe too. If it does not, only a step that Flower's rounding takes away is tried.
 */
static fp_status note_smaller_fraction(const fp_flower_plan *plan, const fp_flower_cluster *cluster,
                                       fp_context *context)
{
    const fp_amounts *client = &cluster->pool.client;
    if (client->num_gpus == 0 || client->num_gpus >= 1 ||
        plan->pool_size >= cluster->workload->most_at_once)
        return FP_OK;
    fp_flower_problem problem;
    fp_flower_settings settings = {0};
    FP_TRY(fp_pose_flower_problem(&problem, cluster, FP_NO_CUTOFF, context));
    problem.least_gpu_units =
        client->gpu_memory > 0 ? 1 : FP_MAX(problem.least_gpu_units - FP_MOST_GPU_UNITS_LOST, 1);
    const fp_status status = fp_search_flower_settings(&settings, &problem, context);
    if (status != FP_OK || settings.pool_size <= plan->pool_size)
        return status == FP_OVER_LIMIT ? FP_OK : status;
    return fp_note(context, fp_at("client/num_gpus"), FP_CODE(larger_pool_possible),
                   "With %s of a GPU for a client the pool is %" PRId64 ", and with %s it would be "
                   "%" PRId64 ". %s",
                   fp_show_real(client->num_gpus).text, plan->pool_size,
                   fp_show_real(settings.num_gpus).text, settings.pool_size,
                   client->gpu_memory > 0
                       ? "Leave num_gpus out, and the client's gpu_memory decides."
                       : "Give that as num_gpus.");
}

fp_status fp_warn_of_flower_plan(const fp_flower_plan *plan, const fp_flower_cluster *cluster,
                                 fp_context *context)
{
    FP_TRY(fp_warn_of_unknown_gpus(&cluster->pool, context));
    FP_TRY(fp_warn_of_culprits(plan, cluster, context));
    FP_TRY(warn_of_reserved_cpus(plan, cluster, context));
    FP_TRY(warn_of_driver(plan, cluster, context));
    FP_TRY(warn_of_cap(plan, context));
    FP_TRY(warn_of_idle_actors(plan, cluster->workload->clients, context));
    FP_TRY(warn_of_uncounted(cluster, context));
    return note_smaller_fraction(plan, cluster, context);
}

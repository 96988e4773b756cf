/* Why a group of nodes makes no offer. */
#include "sizes.h"

#include "pool/pool_count.h"
#include "pool/wording.h"

static double free_cpus(const fp_slurm_sizer *sizer, double cpus)
{
    const fp_pool_spec *pool = sizer->pool;
    return fmax(floor(cpus - cpus * pool->reserve_percent.num_cpus / 100 - pool->reserve.num_cpus),
                0);
}

/* Asks the pool's planner why the group's node with the most memory holds no client. */
static fp_status explain_nodes(const char **reason, const fp_slurm_sizer *sizer,
                               fp_context *context)
{
    const fp_slurm_group *group = sizer->group;
    const fp_slurm_shape *shape = &group->shapes[group->shape_count - 1];
    const double memory =
        fp_slurm_free_memory(sizer, shape->memory) - sizer->workload->driver_memory;
    const fp_node node = {.name = group->machine,
                          .count = 1,
                          .num_cpus = free_cpus(sizer, (double)shape->cpus),
                          .num_gpus = (double)shape->gpus,
                          .memory = fmax(memory, 0),
                          .gpu_memory.each = shape->gpu_memory,
                          .unified_memory = shape->unified_memory};
    const fp_number_text kept = fp_show_bytes_up(sizer->workload->overhead_memory);
    fp_pool_spec pool = fp_without_slurm_reserve(*sizer->pool);
    pool.nodes = &node;
    pool.node_count = 1;
    fp_demand demand;
    fp_demand_of(&demand, &pool);
    fp_pool_plan plan;
    const fp_status status =
        memory > 0 || shape->memory == 0 ? fp_count_pool(&plan, &pool, &demand, context) : FP_OK;
    if (status == FP_POOL_EMPTY)
        return fp_format(reason, context,
                         "%s %s. Ray and Flower's driver take %s of a job's memory",
                         context->error.pointer + 1, context->error.message, kept.text);
    FP_TRY(status);
    return fp_format(reason, context,
                     "no node has room for a client beside the reserve, and the %s that Ray and "
                     "Flower's driver need",
                     kept.text);
}

fp_status fp_explain_no_fit(const char **reason, const fp_slurm_sizer *sizer, fp_context *context)
{
    const fp_slurm_group *group = sizer->group;
    for (size_t i = 0; i < group->shape_count; i++) {
        const char *limit = fp_slurm_limit_after(sizer, &group->shapes[i], 0);
        if (limit)
            return fp_format(reason, context, "a job for even one client passes %s", limit);
    }
    /* If a client fits once the least that a job must ask for is ignored, then that is to blame. */
    fp_slurm_group unpadded = *group;
    const char *least = NULL;
    for (int tres = 0; tres < FP_TRES_COUNT; tres++) {
        least = unpadded.bounds.least[tres].source ? unpadded.bounds.least[tres].source : least;
        unpadded.bounds.least[tres].amount = 0;
    }
    fp_slurm_sizer plain = *sizer;
    plain.group = &unpadded;
    for (size_t i = 0; least && i < group->shape_count; i++) {
        if (fp_slurm_shape_holds(&plain, &group->shapes[i], 1) > 0)
            return fp_format(reason, context,
                             "fewer of its nodes hold a client than a job must take (%s)", least);
    }
    return explain_nodes(reason, sizer, context);
}

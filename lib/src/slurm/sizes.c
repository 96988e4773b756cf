/*
 * Slurm kills a job that passes its memory, and Ray and Flower's driver run inside the job. So a
 * request is the clients' needs, plus those two and the reserve. The driver runs on the first node
 * only, but sbatch asks the same of each node.
 */
#include "sizes.h"

#include "flower/flower_driver.h"
#include "pool/pool_count.h"
#include "pool/wording.h"

static const double mebibyte = 0x1p20;
static const double ray_process_bytes = 1536 * 0x1p20;
static const double least_store_bytes = 512 * 0x1p20;

static void size_gpus(fp_slurm_sizer *sizer)
{
    fp_demand demand;
    fp_demand_of(&demand, sizer->pool);
    const fp_node step = {.count = 1,
                          .num_gpus = fmin(fmax(ceil(sizer->pool->client.num_gpus), 1), INT32_MAX),
                          .gpu_memory.each = sizer->group->shapes->gpu_memory};
    sizer->step_gpus = (int64_t)step.num_gpus;
    sizer->step_clients = FP_MIN(fp_node_holds(&demand, &step, FP_NEED_GPUS),
                                 fp_node_holds(&demand, &step, FP_NEED_GPU_MEMORY));
}

static double fixed_memory(const fp_slurm_sizer *sizer)
{
    return sizer->ray_memory + sizer->driver_memory + sizer->pool->reserve.memory;
}

static void share_memory(fp_slurm_sizer *sizer)
{
    const fp_slurm_group *group = sizer->group;
    double per_cpu = INFINITY, per_gpu = INFINITY;
    for (size_t i = 0; i < group->shape_count; i++) {
        const fp_slurm_shape *shape = &group->shapes[i];
        const double spare = shape->memory - fixed_memory(sizer) - mebibyte;
        sizer->counts_memory |= shape->memory > 0;
        if (spare > 0)
            per_cpu = fmin(per_cpu, spare / (double)shape->cpus);
        if (spare > 0 && shape->gpus > 0)
            per_gpu = fmin(per_gpu, spare / (double)shape->gpus);
    }
    sizer->memory_per_cpu = isfinite(per_cpu) ? per_cpu : 0;
    sizer->memory_per_gpu = isfinite(per_gpu) ? per_gpu : 0;
}

fp_slurm_sizer fp_slurm_sizer_of(const fp_slurm_group *group, const fp_flower_spec *flower)
{
    /* The store holds a round's models on their way out and on their way back. */
    const double models_bytes = 2 * (double)flower->clients_per_round * flower->model_bytes;
    fp_slurm_sizer sizer = {.group = group,
                            .pool = &flower->pool,
                            .client_cpus =
                                (int64_t)fmin(fmax(ceil(flower->pool.client.num_cpus), 1), 0x1p32),
                            .object_store_memory = least_store_bytes + ceil(models_bytes),
                            .driver_memory = fp_driver_memory(flower)};
    sizer.ray_memory = ray_process_bytes + sizer.object_store_memory;
    if (group->shapes->gpus > 0)
        size_gpus(&sizer);
    share_memory(&sizer);
    return sizer;
}

/* The amount that leaves `free` once `percent` of it is kept back. */
static double before_percent(double free, double percent)
{
    return percent < 100 ? free * 100 / (100 - percent) : INFINITY;
}

static double free_cpus(const fp_slurm_sizer *sizer, double cpus)
{
    const fp_pool_spec *pool = sizer->pool;
    return fmax(floor(cpus - cpus * pool->reserve_percent.num_cpus / 100 - pool->reserve.num_cpus),
                0);
}

double fp_slurm_free_memory(const fp_slurm_sizer *sizer, double memory)
{
    const fp_pool_spec *pool = sizer->pool;
    const double kept = memory * pool->reserve_percent.memory / 100 + pool->reserve.memory;
    return fmax(ceil(memory - kept - sizer->ray_memory), 0);
}

static double memory_for(const fp_slurm_sizer *sizer, int64_t clients, double cpus, int64_t gpus)
{
    const fp_pool_spec *pool = sizer->pool;
    if (pool->client.memory > 0)
        return before_percent((double)clients * pool->client.memory + fixed_memory(sizer),
                              pool->reserve_percent.memory);
    if (!sizer->counts_memory)
        return 0;
    return fixed_memory(sizer) +
           fmax(cpus * sizer->memory_per_cpu, (double)gpus * sizer->memory_per_gpu);
}

static fp_slurm_offer least_offer(const fp_slurm_sizer *sizer, int64_t clients)
{
    const fp_slurm_group *group = sizer->group;
    fp_slurm_offer offer = {.partition = group->partition,
                            .machine = group->machine,
                            .gpu_type = group->shapes->gpu_type,
                            .gpu_memory = group->shapes->gpu_memory,
                            .object_store_memory = sizer->object_store_memory};
    if (sizer->step_gpus > 0)
        offer.gpus = sizer->step_gpus * fp_divide_up(clients, sizer->step_clients);
    double cpus = (double)(clients * sizer->client_cpus) + sizer->pool->reserve.num_cpus;
    cpus = fmin(ceil(before_percent(cpus, sizer->pool->reserve_percent.num_cpus)), 0x1p50);
    offer.memory = ceil(memory_for(sizer, clients, cpus, offer.gpus) / mebibyte) * mebibyte;
    /* Slurm would add these CPUs itself, and charge for them. */
    if (group->partition->max_memory_per_cpu > 0)
        cpus = fmax(cpus, ceil(offer.memory / group->partition->max_memory_per_cpu));
    offer.cpus = (int64_t)fmin(cpus, 0x1p50);
    return offer;
}

static bool fits(const fp_slurm_shape *shape, const fp_slurm_offer *offer)
{
    return offer->cpus <= shape->cpus && offer->memory <= shape->memory &&
           offer->gpus <= shape->gpus;
}

static int64_t in_whole_cores(int64_t cpus, const fp_slurm_shape *shape)
{
    return fp_divide_up(cpus, shape->threads_per_core) * shape->threads_per_core;
}

int64_t fp_slurm_shape_holds(const fp_slurm_sizer *sizer, const fp_slurm_shape *shape, int64_t most)
{
    if (sizer->step_gpus > 0 && sizer->step_clients == 0)
        return 0;
    int64_t least = 0;
    while (least < most) {
        const int64_t clients = most - (most - least) / 2;
        const fp_slurm_offer offer = least_offer(sizer, clients);
        if (fits(shape, &offer))
            least = clients;
        else
            most = clients - 1;
    }
    return least;
}

/* Slurm grants whole cores, so the request says so, unless that would shut a node out. */
fp_slurm_offer fp_slurm_offer_for(const fp_slurm_sizer *sizer, int64_t clients)
{
    fp_slurm_offer offer = least_offer(sizer, clients);
    int64_t wanted = offer.cpus, fewest = INT64_MAX;
    for (size_t i = 0; i < sizer->group->shape_count; i++) {
        const fp_slurm_shape *shape = &sizer->group->shapes[i];
        if (fits(shape, &offer)) {
            wanted = FP_MAX(wanted, in_whole_cores(offer.cpus, shape));
            fewest = FP_MIN(fewest, shape->cpus);
        }
    }
    offer.cpus = FP_MIN(wanted, fewest);
    return offer;
}

int64_t fp_slurm_jobs_on(const fp_slurm_shape *shape, const fp_slurm_offer *offer)
{
    if (!fits(shape, offer))
        return 0;
    int64_t jobs = FP_MAX(shape->cpus / in_whole_cores(offer->cpus, shape), 1);
    if (offer->memory > 0)
        jobs = (int64_t)fmin((double)jobs, floor(shape->memory / offer->memory));
    if (offer->gpus > 0)
        jobs = FP_MIN(jobs, shape->gpus / offer->gpus);
    return offer->partition->exclusive ? 1 : jobs;
}

/* Asks the pool's planner why the group's node with the most memory holds no client. */
fp_status fp_explain_no_fit(const char **reason, const fp_slurm_sizer *sizer, fp_context *context)
{
    const fp_slurm_group *group = sizer->group;
    const fp_slurm_shape *shape = &group->shapes[group->shape_count - 1];
    const double memory = fp_slurm_free_memory(sizer, shape->memory) - sizer->driver_memory;
    const fp_node node = {.name = group->machine,
                          .count = 1,
                          .num_cpus = free_cpus(sizer, (double)shape->cpus),
                          .num_gpus = (double)shape->gpus,
                          .memory = fmax(memory, 0),
                          .gpu_memory.each = shape->gpu_memory};
    const fp_number_text kept = fp_show_bytes_up(sizer->ray_memory + sizer->driver_memory);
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

/*
 * Slurm kills a job that passes its memory, and Ray and Flower's driver run inside the job. So a
 * request is the clients' needs, plus those two and the reserve. The driver runs on the first node
 * only, but sbatch asks the same of each node.
 */
#include "sizes.h"

#include "base/numbers.h"

static const double mebibyte = 0x1p20;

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
    return sizer->workload->overhead_memory + sizer->pool->reserve.memory;
}

/* What the limits leave a job of one node's amount. */
static double usable(const fp_slurm_sizer *sizer, fp_tres tres, double amount)
{
    const fp_slurm_bounds *bounds = &sizer->group->bounds;
    return fmin(amount, fmin(bounds->per_node[tres].amount, bounds->per_job[tres].amount));
}

static void share_memory(fp_slurm_sizer *sizer)
{
    const fp_slurm_group *group = sizer->group;
    double per_cpu = INFINITY, per_gpu = INFINITY;
    for (size_t i = 0; i < group->shape_count; i++) {
        const fp_slurm_shape *shape = &group->shapes[i];
        const double spare =
            usable(sizer, FP_TRES_MEMORY, shape->memory) - fixed_memory(sizer) - mebibyte;
        sizer->counts_memory |= shape->memory > 0;
        if (spare > 0)
            per_cpu = fmin(per_cpu, spare / (double)shape->cpus);
        if (spare > 0 && shape->gpus > 0)
            per_gpu = fmin(per_gpu, spare / (double)shape->gpus);
    }
    sizer->memory_per_cpu = isfinite(per_cpu) ? per_cpu : 0;
    sizer->memory_per_gpu = isfinite(per_gpu) ? per_gpu : 0;
}

fp_slurm_sizer fp_slurm_sizer_of(const fp_slurm_group *group, const fp_pool_spec *pool,
                                 const fp_workload *workload)
{
    const fp_amounts *client = &pool->client;
    fp_slurm_sizer sizer = {
        .group = group,
        .workload = workload,
        .pool = pool,
        .client_cpus = (int64_t)fmin(fmax(ceil(client->num_cpus), 1), 0x1p32),
        .client_memory = client->memory + (group->shapes->unified_memory ? client->gpu_memory : 0),
        .span = 1};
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

double fp_slurm_free_memory(const fp_slurm_sizer *sizer, double memory)
{
    const fp_pool_spec *pool = sizer->pool;
    const double kept = memory * pool->reserve_percent.memory / 100 + pool->reserve.memory;
    return fmax(ceil(memory - kept - sizer->workload->ray_memory), 0);
}

static double memory_for(const fp_slurm_sizer *sizer, int64_t clients, double cpus, int64_t gpus)
{
    const fp_pool_spec *pool = sizer->pool;
    const double needed = before_percent(
        (double)clients * sizer->client_memory + fixed_memory(sizer), pool->reserve_percent.memory);
    if (pool->client.memory > 0)
        return needed;
    if (!sizer->counts_memory)
        return 0;
    const double share = fixed_memory(sizer) +
                         fmax(cpus * sizer->memory_per_cpu, (double)gpus * sizer->memory_per_gpu);
    return sizer->client_memory > 0 ? fmax(share, needed) : share;
}

/* Raises one node's amount to its share of the least that a job must ask for. */
static double at_least(const fp_slurm_sizer *sizer, fp_tres tres, double amount)
{
    return fmax(amount, ceil(sizer->group->bounds.least[tres].amount / (double)sizer->span));
}

fp_slurm_offer fp_slurm_offer_for(const fp_slurm_sizer *sizer, int64_t clients)
{
    const fp_slurm_group *group = sizer->group;
    const double submitted = group->bounds.submitted.amount;
    fp_slurm_offer offer = {.partition = group->partition,
                            .machine = group->machine,
                            .gpu_type = group->shapes->gpu_type,
                            .gpu_memory = group->shapes->gpu_memory,
                            .object_store_memory = sizer->workload->object_store_memory,
                            .account = group->access->account,
                            .qos = group->access->qos,
                            .max_submitted = submitted < FP_MAX_RUNS ? (int64_t)submitted : 0};
    if (sizer->step_gpus > 0)
        offer.gpus = sizer->step_gpus * fp_divide_up(clients, sizer->step_clients);
    double cpus = (double)(clients * sizer->client_cpus) + sizer->pool->reserve.num_cpus;
    cpus = fmin(ceil(before_percent(cpus, sizer->pool->reserve_percent.num_cpus)), 0x1p50);
    const double memory = memory_for(sizer, clients, cpus, offer.gpus);
    offer.memory = ceil(at_least(sizer, FP_TRES_MEMORY, memory) / mebibyte) * mebibyte;
    /* Slurm would add these CPUs itself, and charge for them. */
    if (group->partition->max_memory_per_cpu > 0)
        cpus = fmax(cpus, ceil(offer.memory / group->partition->max_memory_per_cpu));
    offer.cpus = (int64_t)fmin(at_least(sizer, FP_TRES_CPUS, cpus), 0x1p50);
    offer.gpus = (int64_t)fmin(at_least(sizer, FP_TRES_GPUS, (double)offer.gpus), 0x1p50);
    return offer;
}

bool fp_slurm_has_room(const fp_slurm_shape *shape, const fp_slurm_offer *offer)
{
    return offer->cpus <= shape->cpus && offer->memory <= shape->memory &&
           offer->gpus <= shape->gpus;
}

static int64_t in_whole_cores(int64_t cpus, const fp_slurm_shape *shape)
{
    return fp_divide_up(cpus, shape->threads_per_core) * shape->threads_per_core;
}

fp_slurm_grant fp_slurm_grant_on(const fp_slurm_shape *shape, const fp_slurm_offer *offer)
{
    const bool whole = offer->partition->exclusive;
    return (fp_slurm_grant){
        {[FP_TRES_CPUS] = (double)(whole ? shape->cpus : in_whole_cores(offer->cpus, shape)),
         [FP_TRES_MEMORY] = offer->memory,
         [FP_TRES_GPUS] = (double)(whole ? shape->all_gpus : offer->gpus),
         [FP_TRES_NODES] = 1}};
}

const char *fp_slurm_limit_passed(const fp_slurm_sizer *sizer, const fp_slurm_shape *shape,
                                  const fp_slurm_offer *offer)
{
    const fp_slurm_grant grant = fp_slurm_grant_on(shape, offer);
    return fp_bound_passed(&sizer->group->bounds, &grant, sizer->span);
}

static bool takes_no_client(const fp_slurm_sizer *sizer)
{
    return sizer->step_gpus > 0 && sizer->step_clients == 0;
}

int64_t fp_slurm_shape_holds(const fp_slurm_sizer *sizer, const fp_slurm_shape *shape, int64_t most)
{
    int64_t least = 0;
    while (least < most && !takes_no_client(sizer)) {
        const int64_t clients = most - (most - least) / 2;
        const fp_slurm_offer offer = fp_slurm_offer_for(sizer, clients);
        if (fp_slurm_has_room(shape, &offer) && !fp_slurm_limit_passed(sizer, shape, &offer))
            least = clients;
        else
            most = clients - 1;
    }
    return least;
}

const char *fp_slurm_limit_after(const fp_slurm_sizer *sizer, const fp_slurm_shape *shape,
                                 int64_t clients)
{
    if (takes_no_client(sizer))
        return NULL;
    const fp_slurm_offer offer = fp_slurm_offer_for(sizer, clients + 1);
    return fp_slurm_has_room(shape, &offer) ? fp_slurm_limit_passed(sizer, shape, &offer) : NULL;
}

int64_t fp_slurm_jobs_on(const fp_slurm_shape *shape, const fp_slurm_offer *offer)
{
    if (!fp_slurm_has_room(shape, offer))
        return 0;
    int64_t jobs = FP_MAX(shape->cpus / in_whole_cores(offer->cpus, shape), 1);
    if (offer->memory > 0)
        jobs = (int64_t)fmin((double)jobs, floor(shape->memory / offer->memory));
    if (offer->gpus > 0)
        jobs = FP_MIN(jobs, shape->gpus / offer->gpus);
    return offer->partition->exclusive ? 1 : jobs;
}

#include "own_pool.h"

#include "flower/flower_settle.h"

#include <fedplan/limits.h>

static fp_status take_hardware(fp_own_pool *own, int64_t workers, double cores,
                               int64_t workers_per_gpu, fp_context *context)
{
    if (workers > FP_MAX_WORKERS)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                       "runs %" PRId64
                       " workers at once, and the limit is %d: describe a part of the cluster",
                       workers, FP_MAX_WORKERS);
    own->pool.workers = workers;
    if (own->pool.cores == 0)
        own->pool.cores = cores;
    own->pool.workers_per_gpu = workers_per_gpu;
    own->knows_gpus = true;
    return FP_OK;
}

static fp_status take_flowers_pool(fp_own_pool *own, const fp_run *run)
{
    fp_flower_plan *settings;
    FP_TRY(FP_ALLOC(run->context, settings, 1));
    FP_TRY(fp_settle_flower(settings, run->spec->flower, run->workload, run->context));
    own->settings = settings;
    if (settings->concurrency_cap > 0)
        own->most_workers = settings->concurrency_cap;
    return take_hardware(own, settings->at_once, settings->shared_cpus, settings->clients_per_gpu,
                         run->context);
}

static fp_status take_counted_pool(fp_own_pool *own, const fp_run *run)
{
    fp_pool_spec spec = *run->spec->pool;
    spec.client = run->workload->client;
    fp_pool_plan plan;
    FP_TRY(fp_plan_pool(&plan, &spec, run->context));
    return take_hardware(own, plan.pool_size, plan.shared_cpus, plan.clients_per_gpu, run->context);
}

/* Another count of workers is taken to run on the pilot's own cores and GPUs. */
static void take_pilots_pool(fp_worker_pool *pool, const fp_pilot *pilot)
{
    const fp_worker_pool pilots = {.workers = pilot->workers,
                                   .workers_per_gpu = pilot->clients_per_gpu};
    if (pool->workers == 0)
        pool->workers = pilot->workers;
    if (pool->cores == 0)
        pool->cores = pilot->cores;
    if (pool->workers_per_gpu == 0)
        pool->workers_per_gpu = fp_resize_pool(pilots, pool->workers).workers_per_gpu;
}

fp_status fp_find_own_pool(fp_own_pool *own, const fp_run *run)
{
    const fp_run_spec *spec = run->spec;
    fp_context *context = run->context;
    *own = (fp_own_pool){.pool = {.workers = spec->workers,
                                  .cores = spec->cores,
                                  .speed = spec->speed == 0 ? 1 : spec->speed,
                                  .workers_per_gpu = FP_MAX(spec->clients_per_gpu, 0)},
                         .most_workers = FP_MAX_WORKERS,
                         .knows_gpus = spec->clients_per_gpu > 0};
    if (spec->flower)
        FP_TRY_IN(context, fp_at("flower"), take_flowers_pool(own, run));
    else if (spec->pool)
        FP_TRY_IN(context, fp_at("pool"), take_counted_pool(own, run));
    else if (spec->pilot)
        take_pilots_pool(&own->pool, spec->pilot);
    else if (spec->cores == 0 && run->train.plan.cpu_share > 0)
        FP_TRY(fp_warn_at(context, fp_at("cost/cpu_share"), FP_CODE(ignored_field),
                          "\"cpu_share\" has no effect without \"cores\"."));
    return FP_OK;
}

/* Which GPU each worker gets. */
#include "pinning_stages.h"

typedef enum distance {
    ATTACHED_TO_ALL, /* of the worker's cores */
    ATTACHED_TO_SOME,
    SAME_PACKAGE,
    FAR,
    DISTANCE_COUNT,
} distance;

static distance distance_between(const fp_seating *seating, size_t worker, const fp_gpu *gpu)
{
    const uint32_t first = fp_cores_of(seating, worker)[0];
    const uint32_t last = fp_cores_of(seating, worker)[seating->cores_per_worker - 1];
    const uint32_t end = gpu->first_core + gpu->core_count;
    if (gpu->core_count == 0)
        return FAR;
    if (gpu->first_core <= first && last < end)
        return ATTACHED_TO_ALL;
    if (gpu->first_core <= last && first < end)
        return ATTACHED_TO_SOME;
    const fp_core *cores = seating->topology->cores;
    return cores[gpu->first_core].package == cores[first].package ? SAME_PACKAGE : FAR;
}

/* Of two GPUs, the one attached to fewer cores is the nearer, and of use to fewer other workers. */
static int64_t choose_gpu(const fp_seating *seating, size_t worker, distance farthest,
                          const size_t *loads, size_t full_load)
{
    const fp_gpu *gpus = seating->topology->gpus;
    int64_t best = FP_NO_GPU;
    for (int64_t i = 0; i < (int64_t)seating->topology->gpu_count; i++) {
        if (loads[i] >= full_load || distance_between(seating, worker, &gpus[i]) > farthest)
            continue;
        if (best == FP_NO_GPU || gpus[i].core_count < gpus[best].core_count ||
            (gpus[i].core_count == gpus[best].core_count && loads[i] < loads[best]))
            best = i;
    }
    return best;
}

/* Gives GPUs to at most `most` of the workers that have none, and returns to how many. */
static size_t offer_gpus(fp_pinned_worker *workers, const fp_seating *seating, distance farthest,
                         size_t *loads, size_t full_load, size_t most)
{
    size_t given = 0;
    for (size_t i = 0; i < seating->worker_count && given < most; i++) {
        if (workers[i].gpu != FP_NO_GPU)
            continue;
        workers[i].gpu = choose_gpu(seating, i, farthest, loads, full_load);
        if (workers[i].gpu != FP_NO_GPU) {
            loads[workers[i].gpu]++;
            given++;
        }
    }
    return given;
}

fp_status fp_assign_gpus(fp_pinned_worker *workers, const fp_seating *seating, fp_context *context)
{
    for (size_t i = 0; i < seating->worker_count; i++)
        workers[i].gpu = FP_NO_GPU;
    const size_t gpu_count = seating->topology->gpu_count;
    if (gpu_count == 0)
        return FP_OK;
    FP_TRY(fp_spend(context, (int64_t)(seating->worker_count * gpu_count * DISTANCE_COUNT)));
    size_t *loads;
    FP_TRY(FP_ALLOC(context, loads, gpu_count));

    /* Each GPU takes an even share of the workers, and as many as there are left take one more. */
    const size_t share = seating->worker_count / gpu_count;
    size_t left_over = seating->worker_count % gpu_count;
    for (distance farthest = 0; farthest < DISTANCE_COUNT; farthest++) {
        offer_gpus(workers, seating, farthest, loads, share, SIZE_MAX);
        left_over -= offer_gpus(workers, seating, farthest, loads, share + 1, left_over);
    }
    return FP_OK;
}

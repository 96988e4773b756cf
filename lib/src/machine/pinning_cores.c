/* Which cores each worker gets. */
#include "base/numbers.h"
#include "pinning_stages.h"

/* The cores of one NUMA node. */
typedef struct domain {
    size_t first_core;
    size_t core_count;
    size_t gpu_count; /* attached to it, if not to it alone */
    size_t room;      /* for workers, in the present round of spreading */
    size_t workers;   /* that lie wholly inside it */
} domain;

static size_t find_domains(domain *domains, const fp_topology *topology)
{
    size_t count = 0;
    for (size_t i = 0; i < topology->core_count; i++) {
        if (i == 0 || topology->cores[i].numa_node != topology->cores[i - 1].numa_node)
            domains[count++].first_core = i;
        domains[count - 1].core_count++;
    }
    return count;
}

/* A GPU that several nodes share counts for the one that has fewest so far. */
static void count_gpus(domain *domains, size_t count, const fp_topology *topology)
{
    for (size_t i = 0; i < topology->gpu_count; i++) {
        const fp_gpu *gpu = &topology->gpus[i];
        domain *chosen = NULL;
        for (domain *at = domains; at < domains + count; at++) {
            if (gpu->core_count > 0 && at->first_core < (size_t)gpu->first_core + gpu->core_count &&
                gpu->first_core < at->first_core + at->core_count &&
                (!chosen || at->gpu_count < chosen->gpu_count))
                chosen = at;
        }
        if (chosen)
            chosen->gpu_count++;
    }
}

/* Adds workers to the emptiest domains that have room, and returns how many found none. */
static size_t spread(domain *domains, size_t count, size_t waiting)
{
    bool room_left = true;
    for (size_t level = 1; waiting > 0 && room_left; level++) {
        room_left = false;
        for (domain *at = domains; at < domains + count && waiting > 0; at++) {
            if (at->workers < FP_MIN(level, at->room)) {
                at->workers++;
                waiting--;
            }
            room_left = room_left || at->workers < at->room;
        }
    }
    return waiting;
}

/* Returns how many workers fit inside no domain. */
static size_t fill_domains(domain *domains, size_t count, const fp_seating *seating)
{
    /* Workers go first where GPUs await them: each GPU's even share, then one more for each. */
    const size_t gpu_count = seating->topology->gpu_count;
    const size_t share = gpu_count ? seating->worker_count / gpu_count : 0;
    size_t waiting = seating->worker_count;
    for (size_t round = 0; round < 3; round++) {
        for (domain *at = domains; at < domains + count; at++) {
            at->room = at->core_count / seating->cores_per_worker;
            if (round < 2)
                at->room = FP_MIN(at->room, at->gpu_count * (share + round));
        }
        waiting = spread(domains, count, waiting);
    }
    return waiting;
}

/* A worker that spans domains is made of the cores that their own workers leave over. */
static void deal_cores(fp_seating *seating, const domain *domains, size_t count, size_t spanning)
{
    const size_t each = seating->cores_per_worker;
    uint32_t *next_worker = seating->cores;
    uint32_t *open_seat = NULL;
    size_t open_seats = 0;
    for (const domain *at = domains; at < domains + count; at++) {
        size_t core = at->first_core;
        const size_t end = core + at->core_count;
        size_t spare = at->core_count - at->workers * each;
        for (; open_seats > 0 && spare > 0; open_seats--, spare--)
            *open_seat++ = (uint32_t)core++;
        while (core < end - spare)
            *next_worker++ = (uint32_t)core++;
        if (spare > 0 && spanning > 0) {
            spanning--;
            open_seat = next_worker;
            open_seats = each - spare;
            next_worker += each;
            while (core < end)
                *open_seat++ = (uint32_t)core++;
        }
    }
}

fp_status fp_seat_workers(fp_seating *seating, fp_context *context)
{
    const fp_topology *topology = seating->topology;
    domain *domains;
    FP_TRY(FP_ALLOC(context, domains, topology->core_count));
    FP_TRY(FP_ALLOC(context, seating->cores, seating->worker_count * seating->cores_per_worker));
    const size_t count = find_domains(domains, topology);
    FP_TRY(fp_spend(context, (int64_t)(count * (topology->gpu_count + seating->worker_count))));
    count_gpus(domains, count, topology);
    deal_cores(seating, domains, count, fill_domains(domains, count, seating));
    return FP_OK;
}

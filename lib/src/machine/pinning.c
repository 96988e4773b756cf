#include "pinning_stages.h"

#include "base/check.h"
#include "base/numbers.h"

#include <fedplan/decimal.h>

#include <stdlib.h>

static fp_status settle_counts(fp_seating *seating, const fp_pinning_spec *spec,
                               fp_context *context)
{
    const int64_t cores = (int64_t)spec->topology->core_count;
    FP_TRY(fp_check_count(context, "workers", spec->workers, 1, FP_MAX_WORKERS));
    if (spec->workers > cores)
        return fp_fail(context, FP_INFEASIBLE, fp_at("workers"),
                       "is %" PRId64 ", but each worker needs a whole core and the machine has "
                       "%" PRId64 ": ask for at most %" PRId64,
                       spec->workers, cores, cores);
    const int64_t most = cores / spec->workers;
    const int64_t each = spec->has_cores_per_worker ? spec->cores_per_worker : most;
    FP_TRY(fp_check_count(context, "cores_per_worker", each, 1, FP_MAX_WORKERS));
    if (each > most)
        return fp_fail(context, FP_INFEASIBLE, fp_at("cores_per_worker"),
                       "is %" PRId64 ", which takes %" PRId64 " cores in all, but the machine has "
                       "%" PRId64 ": ask for at most %" PRId64,
                       each, each * spec->workers, cores, most);
    *seating = (fp_seating){spec->topology, (size_t)spec->workers, (size_t)each, NULL};
    return FP_OK;
}

static int compare_numbers(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static fp_status list_cpus(const char **list, uint32_t *cpus, size_t count, fp_context *context)
{
    qsort(cpus, count, sizeof *cpus, compare_numbers);
    char *out;
    FP_TRY(FP_ALLOC(context, out, count * sizeof "4294967295" + FP_NUMBER_BYTES));
    *list = out;
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && cpus[last + 1] == cpus[last] + 1)
            last++;
        if (first > 0)
            *out++ = ',';
        out = fp_print_integer(out, cpus[first]);
        if (last > first) {
            *out++ = '-';
            out = fp_print_integer(out, cpus[last]);
        }
    }
    *out = '\0';
    return FP_OK;
}

static size_t keep_distinct(uint32_t *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (numbers[i] != numbers[kept - 1])
            numbers[kept++] = numbers[i];
    }
    return kept;
}

static fp_status describe_workers(fp_pinned_worker *workers, const fp_seating *seating,
                                  fp_context *context)
{
    const fp_topology *topology = seating->topology;
    const size_t each = seating->cores_per_worker;
    uint32_t *cpus, *nodes;
    FP_TRY(FP_ALLOC(context, cpus, topology->pu_count));
    FP_TRY(FP_ALLOC(context, nodes, seating->worker_count * each));
    for (size_t worker = 0; worker < seating->worker_count; worker++, nodes += each) {
        size_t cpu_count = 0;
        for (size_t i = 0; i < each; i++) {
            const fp_core *core = &topology->cores[fp_cores_of(seating, worker)[i]];
            nodes[i] = core->numa_node;
            for (uint32_t pu = 0; pu < core->pu_count; pu++)
                cpus[cpu_count++] = topology->cpus[core->first_pu + pu];
        }
        FP_TRY(list_cpus(&workers[worker].cpus, cpus, cpu_count, context));
        workers[worker].numa_nodes = nodes;
        workers[worker].numa_node_count = keep_distinct(nodes, each);
    }
    return FP_OK;
}

static fp_status warn_of_spanning(const fp_pinning_plan *plan, fp_context *context)
{
    size_t spanning = 0;
    for (size_t i = 0; i < plan->worker_count; i++)
        spanning += plan->workers[i].numa_node_count > 1;
    if (spanning == 0)
        return FP_OK;
    return fp_warn_at(context, fp_at("cores_per_worker"), FP_CODE(spans_numa_nodes),
                      "%zu of %zu workers will reach memory on more than one NUMA node, which is "
                      "slower: lower cores_per_worker to keep each inside one",
                      spanning, plan->worker_count);
}

static fp_status warn_of_mixed_cores(const fp_seating *seating, fp_context *context)
{
    const fp_core *cores = seating->topology->cores;
    const fp_core *first = &cores[seating->cores[0]];
    const size_t used = seating->worker_count * seating->cores_per_worker;
    for (size_t i = 1; i < used && seating->worker_count > 1; i++) {
        const fp_core *core = &cores[seating->cores[i]];
        if (core->kind != first->kind || core->pu_count != first->pu_count)
            return fp_warn(context, FP_CODE(mixed_cores),
                           "the cores differ in kind or in hardware threads, so workers may differ "
                           "in speed: measure them, and give /v1/client-schedule their speeds");
    }
    return FP_OK;
}

static fp_status warn_of_quota(const fp_seating *seating, const fp_machine *machine,
                               fp_context *context)
{
    const size_t used = seating->worker_count * seating->cores_per_worker;
    if (machine->num_cpus >= (double)used)
        return FP_OK;
    return fp_warn(context, FP_CODE(cpu_quota),
                   "the workers get %zu core%s, but a quota lets them use %s CPUs in all, so they "
                   "will be throttled: raise the quota, or use fewer cores",
                   used, fp_plural((int64_t)used), fp_show_real(machine->num_cpus).text);
}

fp_status fp_plan_pinning(fp_pinning_plan *plan, const fp_pinning_spec *spec, fp_context *context)
{
    if (!spec->topology)
        return fp_fail(context, FP_INVALID, fp_at("topology"), "is NULL: load one first");
    fp_machine machine;
    FP_TRY_IN(context, fp_at("topology"), fp_machine_of(&machine, spec->topology, context));
    fp_seating seating;
    FP_TRY(settle_counts(&seating, spec, context));
    FP_TRY(fp_seat_workers(&seating, context));

    fp_pinned_worker *workers;
    FP_TRY(FP_ALLOC(context, workers, seating.worker_count));
    FP_TRY(describe_workers(workers, &seating, context));
    FP_TRY(fp_assign_gpus(workers, &seating, context));
    const size_t used = seating.worker_count * seating.cores_per_worker;
    *plan = (fp_pinning_plan){
        .workers = workers,
        .worker_count = seating.worker_count,
        .cores_per_worker = (int64_t)seating.cores_per_worker,
        .idle_cores = (int64_t)(spec->topology->core_count - used),
    };
    FP_TRY(warn_of_spanning(plan, context));
    FP_TRY(warn_of_mixed_cores(&seating, context));
    return warn_of_quota(&seating, &machine, context);
}

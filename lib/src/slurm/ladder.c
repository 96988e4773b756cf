#include "ladder.h"

#include "base/numbers.h"

#include <fedplan/limits.h>

#include <string.h>

enum {
    STEPS_TO_FILL_A_NODE = 600
};

static void mark_parts(fp_slurm_ladder *ladder, const fp_slurm_sizer *sizer,
                       const fp_slurm_shape *shape, int64_t holds)
{
    fp_size_mark *marks = ladder->marks;
    if (sizer->step_gpus == 0) {
        for (int64_t clients = 1; clients < holds; clients += 1 + clients / ladder->rungs)
            marks[clients].on_one_node = true;
        return;
    }
    const int64_t steps = shape->gpus / sizer->step_gpus;
    const int64_t on_whole_node = fp_slurm_shape_holds(sizer, shape, FP_MAX_WORKERS);
    for (int64_t taken = 1; taken <= FP_MIN(steps, holds); taken++) {
        marks[FP_MIN(FP_MIN(sizer->step_clients, holds) * taken, holds)].on_one_node = true;
        marks[FP_MIN(on_whole_node * taken / steps, holds)].on_one_node = true;
    }
}

/* Gives the most clients of such a job, or 0 if a job may not be on one node. */
static int64_t mark_on_one_node(fp_slurm_ladder *ladder, const fp_slurm_sizer *sizer,
                                const fp_slurm_shape *shape)
{
    const fp_slurm_group *group = sizer->group;
    if (group->bounds.least[FP_TRES_NODES].amount > 1)
        return 0;
    const int64_t holds = fp_slurm_shape_holds(sizer, shape, ladder->most_clients);
    ladder->marks[holds].on_one_node = true;
    if (holds > 0 && !group->partition->exclusive)
        mark_parts(ladder, sizer, shape, holds);
    if (holds < ladder->most_clients && !ladder->size_limit)
        ladder->size_limit = fp_slurm_limit_after(sizer, shape, holds);
    return holds;
}

/* The fewest such nodes that make up the least that a job must ask for. */
static double least_span(const fp_slurm_bounds *bounds, const fp_slurm_shape *shape)
{
    const double amounts[] = {[FP_TRES_CPUS] = (double)shape->cpus,
                              [FP_TRES_MEMORY] = shape->memory,
                              [FP_TRES_GPUS] = (double)shape->gpus,
                              [FP_TRES_NODES] = 1};
    double span = 2;
    for (int tres = 0; tres < FP_TRES_COUNT; tres++) {
        if (bounds->least[tres].amount > 0)
            span = fmax(span, ceil(bounds->least[tres].amount /
                                   fmin(amounts[tres], bounds->per_node[tres].amount)));
    }
    return span;
}

/* Marks each share of a node with which a job holds more clients than it can on fewer nodes. */
static fp_status mark_across_nodes(fp_slurm_ladder *ladder, fp_slurm_sizer sizer,
                                   const fp_slurm_shape *shape, int64_t most_in_job,
                                   int64_t group_nodes, fp_context *context)
{
    const fp_slurm_bounds *bounds = &sizer.group->bounds;
    const bool is_limited = fp_has_bound(bounds->per_job);
    sizer.span = (int64_t)fmin(least_span(bounds, shape), INT32_MAX);
    for (; sizer.span <= group_nodes && most_in_job < ladder->most_clients; sizer.span++) {
        FP_TRY(fp_spend(context, STEPS_TO_FILL_A_NODE));
        const int64_t holds = fp_slurm_shape_holds(&sizer, shape, ladder->most_clients);
        fp_size_mark *mark = &ladder->marks[holds];
        if (holds * sizer.span > most_in_job && (mark->span == 0 || sizer.span < mark->span))
            mark->span = (int32_t)sizer.span;
        most_in_job = FP_MAX(most_in_job, holds * sizer.span);
        if (most_in_job < ladder->most_clients && !ladder->size_limit)
            ladder->size_limit = fp_slurm_limit_after(&sizer, shape, holds);
        if (holds == 0 || !is_limited)
            break;
    }
    return FP_OK;
}

fp_status fp_mark_slurm_sizes(fp_slurm_ladder *ladder, const fp_slurm_sizer *sizer,
                              fp_context *context)
{
    const fp_slurm_group *group = sizer->group;
    FP_TRY(fp_spend(context, 2 * ladder->most_clients));
    memset(ladder->marks, 0, (size_t)(ladder->most_clients + 1) * sizeof *ladder->marks);
    ladder->size_limit = NULL;
    int64_t group_nodes = 0;
    for (size_t i = 0; i < group->shape_count; i++)
        group_nodes += group->shapes[i].nodes;
    for (size_t i = 0; i < group->shape_count; i++) {
        FP_TRY(fp_spend(context, STEPS_TO_FILL_A_NODE + ladder->most_clients));
        const int64_t on_one_node = mark_on_one_node(ladder, sizer, &group->shapes[i]);
        FP_TRY(mark_across_nodes(ladder, *sizer, &group->shapes[i], on_one_node, group_nodes,
                                 context));
    }
    return FP_OK;
}

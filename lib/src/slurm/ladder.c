#include "ladder.h"

#include "base/numbers.h"

#include <fedplan/limits.h>

#include <string.h>

static void mark_part(fp_slurm_ladder *ladder, int64_t clients)
{
    if (ladder->marks[clients] == FP_NOT_OFFERED)
        ladder->marks[clients] = FP_PART_OF_NODE;
}

static void mark_parts(fp_slurm_ladder *ladder, const fp_slurm_sizer *sizer,
                       const fp_slurm_shape *shape, int64_t holds)
{
    if (sizer->step_gpus == 0) {
        for (int64_t clients = 1; clients < holds; clients += 1 + clients / ladder->rungs)
            mark_part(ladder, clients);
        return;
    }
    const int64_t steps = shape->gpus / sizer->step_gpus;
    const int64_t on_whole_node = fp_slurm_shape_holds(sizer, shape, FP_MAX_WORKERS);
    for (int64_t taken = 1; taken <= FP_MIN(steps, holds); taken++) {
        mark_part(ladder, FP_MIN(FP_MIN(sizer->step_clients, holds) * taken, holds));
        mark_part(ladder, FP_MIN(on_whole_node * taken / steps, holds));
    }
}

fp_status fp_mark_slurm_sizes(int64_t *largest, fp_slurm_ladder *ladder,
                              const fp_slurm_sizer *sizer, fp_context *context)
{
    const fp_slurm_group *group = sizer->group;
    const bool whole_only = group->partition->exclusive || group->partition->min_nodes > 1;
    FP_TRY(fp_spend(context, ladder->most_clients));
    memset(ladder->marks, 0, (size_t)(ladder->most_clients + 1) * sizeof *ladder->marks);
    *largest = 0;
    for (const fp_slurm_shape *shape = group->shapes; shape < group->shapes + group->shape_count;
         shape++) {
        FP_TRY(fp_spend(context, 300 + ladder->most_clients));
        const int64_t holds = fp_slurm_shape_holds(sizer, shape, ladder->most_clients);
        ladder->marks[holds] = FP_FILLS_NODE;
        *largest = FP_MAX(*largest, holds);
        if (holds > 0 && !whole_only)
            mark_parts(ladder, sizer, shape, holds);
    }
    return FP_OK;
}

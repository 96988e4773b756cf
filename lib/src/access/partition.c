/* A partition's limits on one job. */
#include <fedplan/slurm.h>

#include "base/numbers.h"

static const double minute_ms = 60000;

double fp_slurm_time_limit_ms(double run_p95_ms, double time_margin)
{
    /* A run that just fits must not gain a minute from the last bit of this product. */
    return ceil(fp_round_ms(run_p95_ms * (1 + time_margin) + FP_SLURM_START_MS) / minute_ms) *
           minute_ms;
}

void fp_slurm_limit_node(fp_node *node, const fp_slurm_partition *partition)
{
    if (partition->max_cpus_per_node > 0)
        node->num_cpus = fmin(node->num_cpus, (double)partition->max_cpus_per_node);
    if (partition->max_memory_per_node > 0)
        node->memory = fmin(node->memory, partition->max_memory_per_node);
    if (partition->max_memory_per_cpu > 0)
        node->memory = fmin(node->memory, partition->max_memory_per_cpu * node->num_cpus);
}

#include <fedplan/slurm.h>

#include <math.h>

void fp_slurm_limit_node(fp_node *node, const fp_slurm_partition *partition)
{
    if (partition->max_cpus_per_node > 0)
        node->num_cpus = fmin(node->num_cpus, (double)partition->max_cpus_per_node);
    if (partition->max_memory_per_node > 0)
        node->memory = fmin(node->memory, partition->max_memory_per_node);
    if (partition->max_memory_per_cpu > 0)
        node->memory = fmin(node->memory, partition->max_memory_per_cpu * node->num_cpus);
}

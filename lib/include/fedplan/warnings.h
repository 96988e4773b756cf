/*
 * The codes of warnings and notes. A code is stable, and docs/warnings.md says what each means.
 *
 *     if (strcmp(warning->code, FP_CODE(straggler)) == 0)
 */
#ifndef FEDPLAN_WARNINGS_H
#define FEDPLAN_WARNINGS_H

/* Only the names are promised, and not their numbers. */
enum fp_warning_name {
    /* Any request */
    FP_WARNING_ignored_field,
    /* Pools */
    FP_WARNING_flower_overcounts,
    FP_WARNING_flower_undercounts,
    FP_WARNING_gpu_fragmentation,
    FP_WARNING_gpu_memory_unknown,
    FP_WARNING_gpu_memory_overcommitted,
    FP_WARNING_ambiguous_unit,
    /* Flower's settings */
    FP_WARNING_pool_exceeds_clients,
    FP_WARNING_pool_below_capacity,
    FP_WARNING_flower_concurrency_cap,
    FP_WARNING_reserve_not_kept,
    FP_WARNING_memory_not_counted,
    /* Listings */
    FP_WARNING_listing_truncated,
    FP_WARNING_constraint_not_applied,
    FP_WARNING_pods_not_listed,
    FP_WARNING_no_requests,
    FP_WARNING_autoscaling,
    FP_WARNING_cpu_rounded_up,
    FP_WARNING_partition_node_limit,
    /* Machines */
    FP_WARNING_gpus_from_pci_ids,
    FP_WARNING_spans_numa_nodes,
    FP_WARNING_mixed_cores,
    FP_WARNING_cpu_quota,
    /* Data and delays */
    FP_WARNING_similar_labels,
    FP_WARNING_labels_sorted_as_text,
    FP_WARNING_smaller_than_batch,
    FP_WARNING_delay_at_limit,
    /* Schedules */
    FP_WARNING_idle_workers,
    FP_WARNING_shares_ignored,
    FP_WARNING_shares_all_zero,
    FP_WARNING_shares_clipped,
    /* Forecasts */
    FP_WARNING_more_workers_do_not_help,
    FP_WARNING_straggler,
    FP_WARNING_cohort_capped,
    FP_WARNING_overhead_clamped,
    FP_WARNING_cost_extrapolated,
    FP_WARNING_short_pilot,
    FP_WARNING_cpu_use_unknown,
    FP_WARNING_core_sharing_unmeasured,
    FP_WARNING_gpu_sharing_unmeasured,
    /* Choosing a cluster */
    FP_WARNING_speed_assumed,
    FP_WARNING_preemptible,
    /* A run that is unlike its pilot, and a running job */
    FP_WARNING_population_changed,
    FP_WARNING_memory_extrapolated,
    FP_WARNING_jobs_missing,
    FP_WARNING_pace_changed,
    FP_WARNING_stall_left_out,
    /* Notes */
    FP_WARNING_gpus_unused,
    FP_WARNING_larger_pool_possible,
    FP_WARNING_prices_assumed,
    FP_WARNING_limits_unknown,
    FP_WARNING_cluster_busy,
    FP_WARNING_gpu_shares_unused,
    FP_WARNING_ray_cpus_needed,
    FP_WARNING_shares_incomplete,
};

/* The code as text. It compiles only if the code is in the registry. */
#define FP_CODE(name) ((void)FP_WARNING_##name, #name)

#endif

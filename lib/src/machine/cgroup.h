/* The limits that Linux control groups put on this process. hwloc knows only the cpuset. */
#ifndef FEDPLAN_CGROUP_H
#define FEDPLAN_CGROUP_H

/* Each is INFINITY where nothing sets it. */
typedef struct fp_cgroup_limits {
    double cpus;
    double memory_bytes;
} fp_cgroup_limits;

/* The tightest along the process's groups and their ancestors. `root` is "" outside tests. */
fp_cgroup_limits fp_read_cgroup_limits(const char *root);

#endif

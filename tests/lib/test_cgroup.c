#include "suite.h"

#include "machine/cgroup.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

/* Each test builds the files that a kernel would show, under this folder. */
static char root[64];

static int make_root(void **state)
{
    (void)state;
    snprintf(root, sizeof root, "/tmp/fedplan-cgroup-XXXXXX");
    return mkdtemp(root) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

static int remove_root(void **state)
{
    (void)state;
    return nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

#define CASE_IN_ROOT(name) cmocka_unit_test_setup_teardown(name, make_root, remove_root)

static void put(const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root) + 1; (slash = strchr(slash, '/')); slash++) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    if (!file)
        FAIL("cannot write %s", path);
    fputs(text, file);
    fclose(file);
}

static void assert_limits(double cpus, double memory_bytes)
{
    const fp_cgroup_limits limits = fp_read_cgroup_limits(root);
    if (limits.cpus != cpus || limits.memory_bytes != memory_bytes)
        FAIL("the limits are %g CPUs and %g bytes", limits.cpus, limits.memory_bytes);
}

static const char version_2_mount[] =
    "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
    "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";

TEST(without_control_groups_there_is_no_limit)
{
    assert_limits(INFINITY, INFINITY);
}

TEST(max_means_no_limit)
{
    put("proc/self/cgroup", "0::/\n");
    put("proc/self/mountinfo", version_2_mount);
    put("sys/fs/cgroup/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/memory.max", "max\n");
    assert_limits(INFINITY, INFINITY);
}

TEST(a_container_with_its_own_namespace_finds_its_limits_at_the_top)
{
    put("proc/self/cgroup", "0::/\n");
    put("proc/self/mountinfo", version_2_mount);
    put("sys/fs/cgroup/cpu.max", "75000 50000\n");
    put("sys/fs/cgroup/memory.max", "536870912\n");
    assert_limits(1.5, 536870912);
}

TEST(the_tightest_ancestor_wins_and_a_sibling_does_not_count)
{
    put("proc/self/cgroup", "0::/pods/pod:1/app\n");
    put("proc/self/mountinfo", version_2_mount);
    put("sys/fs/cgroup/pods/cpu.max", "200000 100000\n");
    put("sys/fs/cgroup/pods/memory.max", "9000\n");
    put("sys/fs/cgroup/pods/pod:1/memory.max", "4000\n");
    put("sys/fs/cgroup/pods/pod:1/app/cpu.max", "400000 100000\n");
    put("sys/fs/cgroup/pods/pod:1/app/memory.max", "max\n");
    put("sys/fs/cgroup/pods/other/memory.max", "1000\n");
    put("sys/fs/memory.max", "1\n");
    assert_limits(2, 4000);
}

TEST(version_1_reads_each_controller_in_its_own_hierarchy)
{
    put("proc/self/cgroup", "5:cpuset:/wrong\n4:memory:/m/job\n2:cpu,cpuacct:/c\n0::/\n");
    put("proc/self/mountinfo", "31 30 0:27 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
                               "32 30 0:28 / /cg/set rw - cgroup cgroup rw,cpuset\n"
                               "33 30 0:29 / /cg/my\\040memory rw - cgroup cgroup rw,memory\n");
    put("cg/cpu/cpu.cfs_quota_us", "-1\n");
    put("cg/cpu/cpu.cfs_period_us", "100000\n");
    put("cg/cpu/c/cpu.cfs_quota_us", "25000\n");
    put("cg/cpu/c/cpu.cfs_period_us", "100000\n");
    put("cg/cpu/wrong/cpu.cfs_quota_us", "1000\n");
    put("cg/cpu/wrong/cpu.cfs_period_us", "100000\n");
    put("cg/my memory/m/memory.limit_in_bytes", "8192\n");
    put("cg/my memory/m/job/memory.limit_in_bytes", "9223372036854771712\n");
    assert_limits(0.25, 8192);
}

TEST(a_container_that_mounts_only_its_own_group_sees_a_hidden_ancestors_limit)
{
    put("proc/self/cgroup", "4:memory:/docker/abc\n");
    put("proc/self/mountinfo", "33 30 0:29 /docker/abc /cg/memory ro - cgroup cgroup rw,memory\n"
                               "34 30 0:29 /docker/ab /cg/other ro - cgroup cgroup rw,memory\n");
    put("cg/memory/memory.limit_in_bytes", "8192\n");
    put("cg/memory/memory.stat", "cache 12\nhierarchical_memory_limit 4096\ntotal_cache 12\n");
    put("cg/other/memory.limit_in_bytes", "1024\n");
    assert_limits(INFINITY, 4096);
}

SUITE(CASE_IN_ROOT(without_control_groups_there_is_no_limit), CASE_IN_ROOT(max_means_no_limit),
      CASE_IN_ROOT(a_container_with_its_own_namespace_finds_its_limits_at_the_top),
      CASE_IN_ROOT(the_tightest_ancestor_wins_and_a_sibling_does_not_count),
      CASE_IN_ROOT(version_1_reads_each_controller_in_its_own_hierarchy),
      CASE_IN_ROOT(a_container_that_mounts_only_its_own_group_sees_a_hidden_ancestors_limit))

#include "cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct line {
    char text[2 * PATH_MAX];
} line;

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < PATH_MAX ? fopen(path, "re") : NULL;
}

static bool read_line(line *next, FILE *file)
{
    if (!file || !fgets(next->text, sizeof next->text, file))
        return false;
    next->text[strcspn(next->text, "\n")] = '\0';
    return true;
}

static void close_if_open(FILE *file)
{
    if (file)
        fclose(file);
}

/* The first line that starts with `key`, as up to two numbers. "max" and -1 read as INFINITY. */
static double read_limit(const char *folder, const char *name, const char *key, double *second)
{
    FILE *file = open_in(folder, name);
    line next;
    bool found = false;
    while (!found && read_line(&next, file))
        found = strncmp(next.text, key, strlen(key)) == 0;
    close_if_open(file);
    if (!found)
        return INFINITY;
    char *rest;
    const long long first = strtoll(next.text + strlen(key), &rest, 10);
    if (second)
        *second = (double)strtoll(rest, NULL, 10);
    return first > 0 ? (double)first : INFINITY;
}

static void tighten_cpus(fp_cgroup_limits *limits, double quota_us, double period_us)
{
    if (isfinite(quota_us) && period_us > 0 && isfinite(period_us))
        limits->cpus = fmin(limits->cpus, quota_us / period_us);
}

/* The files of the two versions have different names, so a group is asked for them all. */
static void read_group(fp_cgroup_limits *limits, const char *folder)
{
    double period_us = 0;
    const double quota_us = read_limit(folder, "cpu.max", "", &period_us);
    tighten_cpus(limits, quota_us, period_us);
    tighten_cpus(limits, read_limit(folder, "cpu.cfs_quota_us", "", NULL),
                 read_limit(folder, "cpu.cfs_period_us", "", NULL));

    /* memory.stat also covers ancestors that a container cannot see. */
    const double bytes[] = {read_limit(folder, "memory.max", "", NULL),
                            read_limit(folder, "memory.limit_in_bytes", "", NULL),
                            read_limit(folder, "memory.stat", "hierarchical_memory_limit ", NULL)};
    limits->memory_bytes = fmin(fmin(limits->memory_bytes, bytes[0]), fmin(bytes[1], bytes[2]));
}

static bool lists(const char *commas, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = commas; (at = strstr(at, name)); at += length) {
        if ((at == commas || at[-1] == ',') && (at[length] == ',' || at[length] == '\0'))
            return true;
    }
    return false;
}

/* mountinfo writes a blank as \040, and a backslash as \134. */
static char *unescape(char *path)
{
    char *out = path;
    for (const char *in = path; *in; in++) {
        if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
            in += 3;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return path;
}

typedef struct mount {
    const char *group; /* the one that appears at `folder` */
    const char *folder;
    const char *type;
    const char *options;
} mount;

/* ID PARENT DEVICE GROUP FOLDER OPTIONS [TAG...] - TYPE SOURCE OPTIONS */
static bool parse_mount(mount *parsed, char *text)
{
    char *tail = strstr(text, " - cgroup");
    if (!tail)
        return false;
    *tail = '\0';
    tail += strlen(" - ");
    for (int skipped = 0; skipped < 3; skipped++)
        strsep(&text, " ");
    char *group = strsep(&text, " ");
    char *folder = strsep(&text, " ");
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    if (!folder || !tail)
        return false;
    *parsed = (mount){unescape(group), unescape(folder), type, tail};
    return true;
}

static void read_ancestry(fp_cgroup_limits *limits, const char *root, const mount *at,
                          const char *group)
{
    const size_t shown = strcmp(at->group, "/") == 0 ? 0 : strlen(at->group);
    if (strncmp(group, at->group, shown) != 0 || (group[shown] != '/' && group[shown] != '\0'))
        return;
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, at->folder, group + shown) >= PATH_MAX)
        return;
    const char *top = folder + strlen(root) + strlen(at->folder);
    for (char *end = strchr(folder, '\0'); end && end >= top; end = strrchr(folder, '/')) {
        *end = '\0';
        read_group(limits, folder);
    }
}

/* A NULL controller stands for version 2, which has one hierarchy for them all. */
static void read_hierarchy(fp_cgroup_limits *limits, const char *root, const char *controller,
                           const char *group)
{
    FILE *file = open_in(root, "proc/self/mountinfo");
    for (line next; read_line(&next, file);) {
        mount at;
        if (parse_mount(&at, next.text) &&
            (controller ? lists(at.options, controller) : strcmp(at.type, "cgroup2") == 0))
            read_ancestry(limits, root, &at, group);
    }
    close_if_open(file);
}

fp_cgroup_limits fp_read_cgroup_limits(const char *root)
{
    fp_cgroup_limits limits = {INFINITY, INFINITY};
    FILE *file = open_in(root, "proc/self/cgroup");
    for (line next; read_line(&next, file);) {
        char *group = next.text; /* ID:CONTROLLERS:GROUP */
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (!group)
            continue;
        if (!*controllers)
            read_hierarchy(&limits, root, NULL, group);
        if (lists(controllers, "cpu"))
            read_hierarchy(&limits, root, "cpu", group);
        if (lists(controllers, "memory"))
            read_hierarchy(&limits, root, "memory", group);
    }
    close_if_open(file);
    return limits;
}

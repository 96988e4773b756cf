/* The child process: it limits itself, loads one topology, and reports it. */
#include "child_protocol.h"
#include "topology_child.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* The server's sockets must not stay open here. closefrom() would need glibc 2.34. */
static bool close_inherited_files(void)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const long file = strtol(entry->d_name, NULL, 10);
        if (file > LIFELINE_FILENO && file != dirfd(folder))
            close((int)file);
    }
    return closedir(folder) == 0;
}

/* What the process has mapped before it starts work. A sanitizer makes that terabytes. */
static bool measure_data(size_t *bytes)
{
    char line[128];
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return false;
    *bytes = 0;
    while (fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmData:", strlen("VmData:")) == 0)
            *bytes = strtoull(line + strlen("VmData:"), NULL, 10) * 1024;
    }
    return fclose(status) == 0;
}

static bool limit_self(size_t memory_limit_bytes)
{
    size_t data_bytes;
    if (!measure_data(&data_bytes))
        return false;
    data_bytes += memory_limit_bytes;
    alarm(CHILD_WALL_LIMIT_S);
    /* A limit that is refused is above one that the process has already. */
    setrlimit(RLIMIT_DATA, &(struct rlimit){data_bytes, data_bytes});
    setrlimit(RLIMIT_CPU, &(struct rlimit){CHILD_CPU_LIMIT_S, CHILD_CPU_LIMIT_S + 1});
    return prctl(PR_SET_DUMPABLE, 0) == 0;
}

static bool write_report(const child_report *result)
{
    const fp_topology *loaded = &result->topology;
    if (!write_all(STDOUT_FILENO, result, sizeof *result))
        return false;
    return result->status != FP_OK ||
           (write_all(STDOUT_FILENO, loaded->cpus, loaded->pu_count * sizeof *loaded->cpus) &&
            write_all(STDOUT_FILENO, loaded->cores, loaded->core_count * sizeof *loaded->cores) &&
            write_all(STDOUT_FILENO, loaded->gpus, loaded->gpu_count * sizeof *loaded->gpus));
}

int topology_child_main(void)
{
    /* With no plugin, a file reads the same wherever fedplan runs, and no driver is loaded. */
    child_request request;
    if (!close_inherited_files() || clearenv() != 0 || setenv("HWLOC_PLUGINS_PATH", "", 1) != 0 ||
        !read_all(STDIN_FILENO, &request, sizeof request) ||
        !limit_self(request.memory_limit_bytes))
        return EXIT_FAILURE;

    fp_context context = {0};
    char *text;
    if (FP_ALLOC(&context, text, request.text_bytes + 1) != FP_OK ||
        !read_all(STDIN_FILENO, text, request.text_bytes))
        _exit(EXIT_FAILURE);
    const fp_topology_source source = {.xml = request.is_xml ? text : NULL,
                                       .synthetic = request.is_xml ? NULL : text};
    child_report result = {0};
    result.status = fp_load_topology(&result.topology, &source, &context);
    result.error = context.error;
    /* Not exit(), since hwloc leaks when it refuses a file, and a leak checker would then fail. */
    _exit(write_report(&result) ? EXIT_SUCCESS : EXIT_FAILURE);
}

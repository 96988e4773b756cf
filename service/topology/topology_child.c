/*
 * The child reads the source from its standard input, and writes a report and the topology's lists
 * to its standard output. Both are files in memory, so neither process can block the other.
 */
#include "topology_child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CPU_LIMIT_S = 2,
    WALL_LIMIT_S = 10,
    LEAST_MEMORY_BYTES = 32 << 20,
    MEMORY_PER_SOURCE_BYTE = 8,
};

/* The input's first byte. The source's text follows. */
enum {
    XML = 'x',
    SYNTHETIC = 's'
};

typedef struct report {
    fp_status status;
    fp_error error;
    fp_topology topology; /* its pointers mean nothing to the parent */
} report;

static size_t memory_limit_bytes(size_t source_bytes)
{
    return LEAST_MEMORY_BYTES + MEMORY_PER_SOURCE_BYTE * source_bytes;
}

static bool write_all(int file, const void *bytes, size_t count)
{
    return count == 0 || write(file, bytes, count) == (ssize_t)count;
}

static bool read_all(int file, void *bytes, size_t count)
{
    return count == 0 || read(file, bytes, count) == (ssize_t)count;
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

static bool limit_self(size_t source_bytes)
{
    size_t data_bytes;
    if (!measure_data(&data_bytes))
        return false;
    data_bytes += memory_limit_bytes(source_bytes);
    alarm(WALL_LIMIT_S);
    /* A limit that is refused is above one that the process has already. */
    setrlimit(RLIMIT_DATA, &(struct rlimit){data_bytes, data_bytes});
    setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_LIMIT_S, CPU_LIMIT_S + 1});
    return prctl(PR_SET_DUMPABLE, 0) == 0;
}

static bool write_report(const report *result)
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
    struct stat input;
    if (clearenv() != 0 || setenv("HWLOC_PLUGINS_PATH", "", 1) != 0 ||
        fstat(STDIN_FILENO, &input) != 0 || !limit_self((size_t)input.st_size))
        return EXIT_FAILURE;

    fp_context context = {0};
    char *text;
    if (FP_ALLOC(&context, text, input.st_size + 2) != FP_OK ||
        !read_all(STDIN_FILENO, text, (size_t)input.st_size))
        _exit(EXIT_FAILURE);
    const fp_topology_source source = {.xml = text[0] == XML ? text + 1 : NULL,
                                       .synthetic = text[0] == SYNTHETIC ? text + 1 : NULL};
    report result = {0};
    result.status = fp_load_topology(&result.topology, &source, &context);
    result.error = context.error;
    /* Not exit(): hwloc leaks when it refuses a file, and a leak checker would make that a crash.
     */
    _exit(write_report(&result) ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* Returns 0 or an error number. The child gets no other descriptor, and default signals. */
static int spawn_child(pid_t *child, int input, int output)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    /* In a group of its own, it outlasts the Ctrl-C that starts a drain. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&files);

    char program[] = "fedplan", command[] = TOPOLOGY_CHILD_COMMAND;
    int error = ENOMEM;
    if (posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1) == 0)
        error = posix_spawn(child, "/proc/self/exe", &files, &attributes,
                            (char *[]){program, command, NULL}, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}

typedef struct child_run {
    char kind;
    const char *text;
    fp_path member;
    int input;
    int output;
} child_run;

static fp_status fail_to_start(fp_context *context, int error)
{
    return fp_fail(context, FP_SYSTEM, FP_HERE, "cannot be loaded, since no process starts: %s",
                   strerror(error));
}

static fp_status refuse_crash(const child_run *run, fp_context *context)
{
    return fp_fail(context, FP_BAD_TOPOLOGY, run->member,
                   "made hwloc crash or run out of memory: %s",
                   run->kind == XML ? "send what `lstopo --of xml` prints, unchanged"
                                    : "use fewer PUs, and only levels such as pack, numa, l3, core "
                                      "and pu");
}

static fp_status run_child(const child_run *run, fp_context *context)
{
    if (run->input < 0 || run->output < 0 || !write_all(run->input, &run->kind, 1) ||
        !write_all(run->input, run->text, strlen(run->text)) || lseek(run->input, 0, SEEK_SET) != 0)
        return fail_to_start(context, errno);
    pid_t child;
    const int error = spawn_child(&child, run->input, run->output);
    if (error != 0)
        return fail_to_start(context, error);

    /* This fails only where SIGCHLD is ignored, after the child's end. The report then decides. */
    int ending = 0;
    (void)TEMP_FAILURE_RETRY(waitpid(child, &ending, 0));
    if (WIFSIGNALED(ending) && (WTERMSIG(ending) == SIGXCPU || WTERMSIG(ending) == SIGALRM))
        return fp_fail(context, FP_OVER_LIMIT, run->member,
                       "takes hwloc more than %d s to load, which is the limit: describe a smaller "
                       "machine, or one with fewer objects at each level",
                       CPU_LIMIT_S);
    return ending == 0 ? FP_OK : refuse_crash(run, context);
}

/* The child's memory may have been damaged, so nothing that it says is taken on trust. */
static fp_status read_report(fp_topology *topology, const child_run *run, fp_context *context)
{
    report result;
    if (lseek(run->output, 0, SEEK_SET) != 0 || !read_all(run->output, &result, sizeof result))
        return refuse_crash(run, context);
    if (result.status == FP_BAD_TOPOLOGY || result.status == FP_OVER_LIMIT)
        return fp_fail(context, result.status, run->member, "%.*s",
                       (int)sizeof result.error.message - 1, result.error.message);
    *topology = result.topology;
    if (result.status != FP_OK || topology->pu_count > FP_MAX_PUS ||
        topology->core_count > FP_MAX_PUS || topology->gpu_count > FP_MAX_GPUS)
        return refuse_crash(run, context);

    uint32_t *cpus;
    fp_core *cores;
    fp_gpu *gpus;
    FP_TRY(FP_ALLOC(context, cpus, topology->pu_count));
    FP_TRY(FP_ALLOC(context, cores, topology->core_count));
    FP_TRY(FP_ALLOC(context, gpus, topology->gpu_count));
    if (!read_all(run->output, cpus, topology->pu_count * sizeof *cpus) ||
        !read_all(run->output, cores, topology->core_count * sizeof *cores) ||
        !read_all(run->output, gpus, topology->gpu_count * sizeof *gpus))
        return refuse_crash(run, context);
    topology->cpus = cpus;
    topology->cores = cores;
    topology->gpus = gpus;
    topology->gpu_numbers = NULL;
    return fp_check_topology(topology, context);
}

fp_status topology_load_in_child(fp_topology *topology, const fp_topology_source *source,
                                 fp_context *context)
{
    FP_TRY(fp_check_topology_source(source, context));
    child_run run =
        source->xml
            ? (child_run){.kind = XML, .text = source->xml, .member = {"xml"}}
            : (child_run){.kind = SYNTHETIC, .text = source->synthetic, .member = {"synthetic"}};

    /* A container counts the child's memory with ours, so the budget does too. */
    fp_meter *meter = context->arena.meter;
    const size_t child_bytes = memory_limit_bytes(strlen(run.text)) + strlen(run.text);
    if (meter && !meter->charge(meter, child_bytes))
        return FP_NO_MEMORY;
    run.input = memfd_create("topology-source", MFD_CLOEXEC);
    run.output = memfd_create("topology-report", MFD_CLOEXEC);
    fp_status status = run_child(&run, context);
    close(run.input);
    if (meter)
        meter->refund(meter, child_bytes);
    if (status == FP_OK)
        status = read_report(topology, &run, context);
    close(run.output);
    return status;
}

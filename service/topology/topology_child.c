/* The server's side: it starts the child, waits for it, and checks what it reports. */
#include "topology_child.h"

#include "child_protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum {
    LEAST_MEMORY_BYTES = 32 << 20,
    MEMORY_PER_SOURCE_BYTE = 8,
    /* A short description can be of a large machine. Linux itself has at most 8,192 CPUs. */
    SMALL_MACHINE_PUS = 2048,
    LARGE_MACHINE_PUS = 8192,
    LARGE_MACHINE_BYTES = 80 << 20,
    STOP_CHECK_MS = 20,
};

/* Returns 0 or an error number. The child gets default signals. */
static int spawn_child(pid_t *child, int input, int output, int lifeline)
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
        posix_spawn_file_actions_adddup2(&files, lifeline, LIFELINE_FILENO) == 0)
        error = posix_spawn(child, "/proc/self/exe", &files, &attributes,
                            (char *[]){program, command, NULL}, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}

typedef struct child_run {
    child_request request;
    double synthetic_pus; /* 0 for XML */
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
    if (run->synthetic_pus > LARGE_MACHINE_PUS)
        return fp_fail(
            context, FP_OVER_LIMIT, run->member,
            "describes %.0f PUs, which hwloc could not load within its memory: the limit is %d",
            run->synthetic_pus, LARGE_MACHINE_PUS);
    return fp_fail(
        context, FP_BAD_TOPOLOGY, run->member, "made hwloc crash or run out of memory: %s",
        run->request.is_xml ? "send what `lstopo --of xml` prints, unchanged"
                            : "use fewer PUs, and only levels such as pack, numa, l3, core "
                              "and pu");
}

/* The child holds the other end of the pipe `lifeline`, which therefore closes when it ends. */
static fp_status await_child(int *ending, pid_t child, int lifeline, const fp_context *context)
{
    fp_status status;
    while ((status = fp_check_stop(context)) == FP_OK &&
           poll(&(struct pollfd){.fd = lifeline}, 1, STOP_CHECK_MS) <= 0)
        continue;
    if (status != FP_OK)
        kill(child, SIGKILL);
    /* This fails only where SIGCHLD is ignored, after the child's end. The report then decides. */
    (void)TEMP_FAILURE_RETRY(waitpid(child, ending, 0));
    return status;
}

static fp_status run_child(const child_run *run, fp_context *context)
{
    int lifeline[2];
    if (run->input < 0 || run->output < 0 ||
        !write_all(run->input, &run->request, sizeof run->request) ||
        !write_all(run->input, run->text, run->request.text_bytes) ||
        lseek(run->input, 0, SEEK_SET) != 0 || pipe2(lifeline, O_CLOEXEC) != 0)
        return fail_to_start(context, errno);
    pid_t child;
    int ending = 0;
    const int error = spawn_child(&child, run->input, run->output, lifeline[1]);
    close(lifeline[1]);
    const fp_status status =
        error ? fail_to_start(context, error) : await_child(&ending, child, lifeline[0], context);
    close(lifeline[0]);
    FP_TRY(status);
    if (WIFSIGNALED(ending) && (WTERMSIG(ending) == SIGXCPU || WTERMSIG(ending) == SIGALRM))
        return fp_fail(context, FP_OVER_LIMIT, run->member,
                       "takes hwloc more than %d s to load, which is the limit: describe a smaller "
                       "machine, or one with fewer objects at each level",
                       CHILD_CPU_LIMIT_S);
    return ending == 0 ? FP_OK : refuse_crash(run, context);
}

/* The child's memory may have been damaged, so nothing that it says is taken on trust. */
static fp_status read_report(fp_topology *topology, const child_run *run, fp_context *context)
{
    child_report result;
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

static child_run prepare_run(const fp_topology_source *source)
{
    child_run run = {.text = source->xml ? source->xml : source->synthetic,
                     .member = fp_at("%s", source->xml ? "xml" : "synthetic"),
                     .synthetic_pus = source->xml ? 0 : fp_count_synthetic_pus(source->synthetic)};
    const size_t text_bytes = strlen(run.text);
    size_t memory_bytes = LEAST_MEMORY_BYTES + MEMORY_PER_SOURCE_BYTE * text_bytes;
    if (run.synthetic_pus > SMALL_MACHINE_PUS && memory_bytes < LARGE_MACHINE_BYTES)
        memory_bytes = LARGE_MACHINE_BYTES;
    run.request = (child_request){memory_bytes, text_bytes, source->xml != NULL};
    return run;
}

fp_status topology_load_in_child(fp_topology *topology, const fp_topology_source *source,
                                 fp_context *context)
{
    FP_TRY(fp_check_topology_source(source, context));
    child_run run = prepare_run(source);

    /* A container counts the child's memory with ours, so the budget does too. */
    fp_meter *meter = context->arena.meter;
    const size_t child_bytes = run.request.memory_limit_bytes + run.request.text_bytes;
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

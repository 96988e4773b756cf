/*
 * A script has three shell functions. `set_up` has the user's own lines, and `main` has what the
 * plan decided. `launch` carries the Python launcher, which starts Ray and Flower, so that the
 * script runs where fedplan is not installed. It is long, and so comes last.
 */
#include "script.h"

#include "script_header.h"
#include "script_launcher.h"
#include "shell.h"

#include <inttypes.h>
#include <math.h>

/* Preemption, or a run slower than its forecast, takes more jobs than were planned. */
#define RESTARTS_PER_PLANNED_JOB 2

/* `set -e` would also stop at a harmless failure inside a file that a line sources. */
static const char set_up_start[] =
    "\nset_up() {\n"
    "    trap '[[ ${FUNCNAME[0]} != set_up ]] || set_up_failed' ERR\n";

static const char set_up_end[] =
    "    trap - ERR\n"
    "}\n"
    "set_up_failed() {\n"
    "    echo \"fedplan: On $HOSTNAME, this failed: $BASH_COMMAND\" >&2\n"
    "    exit 1\n"
    "}\n";

static const char join_by_hand[] =
    "    if [[ ${1-} == join ]]; then\n"
    "        set_up\n"
    "        launch --ray=\"$ray_flags\" --join=\"${2:?give the first machine}\"\n"
    "    fi\n";

static const char launch_start[] =
    "\n# What follows is the same in each script: fedplan's launcher.\n"
    "launch() {\n"
    "    if ! command -v flwr >/dev/null; then\n"
    "        echo \"fedplan: $HOSTNAME has no flwr. Activate Flower's environment first.\" >&2\n"
    "        exit 1\n"
    "    fi\n"
    "    code=$(mktemp -d) && mkdir \"$code/launcher\" || exit\n"
    "    echo 'import sys, launcher.script; sys.exit(launcher.script.main(sys.path[0]))' \\\n"
    "        >\"$code/__main__.py\"\n";

static const char launch_end[] = "    exec python3 \"$code\" \"$@\"\n"
                                 "}\n"
                                 "\nmain \"$@\"\n";

/* The shell runs a trap only while it waits, so `main` starts the launcher in the background. */
static const char requeue_end[] =
    "        echo \"fedplan: Time is up, and the job was restarted $restarts times. To go on,\" "
    "\\\n"
    "            \"submit it again with FEDPLAN_CHECKPOINTS=$checkpoints\" >&2\n"
    "        exit 1\n"
    "    fi\n"
    "    echo \"fedplan: Time is up. The run goes on from its checkpoint in the next job.\"\n"
    "    scontrol requeue \"$job\"\n"
    "    exit\n"
    "}\n";

static bool is_sweep(const api_choice_answer *answer)
{
    return answer->request->search.runs > 1;
}

static bool requeues(const api_choice_answer *answer)
{
    return answer->slurm && answer->request->resume;
}

static void write_set_up(api_buffer *out, const api_choice_request *request)
{
    api_buffer_add_text(out, set_up_start);
    /* Not indented, since a line may continue a string or a here-document. */
    for (size_t i = 0; i < request->setup_count && !out->failed; i++)
        api_shell_code(out, request->setup[i]);
    api_buffer_add_text(out, set_up_end);
}

static void write_requeue(api_buffer *out, const api_choice_answer *answer)
{
    api_buffer_print(out,
                     "\nstop_run() {\n"
                     "    kill \"$launcher\" 2>/dev/null\n"
                     "    wait \"$launcher\"\n"
                     "}\n"
                     "requeue() {\n"
                     "    stop_run && exit\n"
                     "    restarts=${SLURM_RESTART_COUNT:-0}\n"
                     "    if ((restarts >= %" PRId64 ")); then\n",
                     RESTARTS_PER_PLANNED_JOB * answer->plan.best.jobs_per_run);
    api_buffer_add_text(out, requeue_end);
}

/* The flags of `ray start` that are the same on each machine. */
static void write_ray_flags(api_buffer *out, const api_choice_answer *answer)
{
    const fp_cluster_choice *best = &answer->plan.best;
    const fp_node *node = &answer->kinds[best->kind].node;
    const fp_workload *workload = answer->plan.workload;
    api_buffer_print(out, "    ray_flags='--num-cpus=%" PRId64 " --num-gpus=%.0f",
                     best->settings.ray_cpus, node->num_gpus);
    /* A Slurm job's kind has Ray's own share taken out already. */
    const double memory = node->memory - (answer->slurm ? 0 : workload->ray_memory);
    if (memory >= 1)
        api_buffer_print(out, " --memory=%.0f", floor(memory));
    /* Left alone, Ray sizes its store by the whole machine, which the plan has no room for. */
    if (workload->object_store_memory > 0)
        api_buffer_print(out, " --object-store-memory=%.0f", workload->object_store_memory);
    api_buffer_add_text(out, "'\n");
}

static void write_run_index(api_buffer *out, const api_choice_answer *answer)
{
    const int64_t runs = answer->request->search.runs;
    api_buffer_print(out,
                     "    index=%s\n"
                     "    if [[ ! $index =~ ^[0-9]{1,9}$ ]] || ((10#$index >= %" PRId64 ")); then\n"
                     "        echo 'fedplan: %s, from 0 to %" PRId64 ".' >&2\n"
                     "        exit 2\n"
                     "    fi\n"
                     "    export RUN_INDEX=$((10#$index))\n",
                     answer->slurm ? "${SLURM_ARRAY_TASK_ID-}" : "${1-}", runs,
                     answer->slurm ? "Submit this as an array" : "Give the number of the run",
                     runs - 1);
}

static void write_run_configs(api_buffer *out, const api_choice_request *request)
{
    api_buffer_add_text(out, "    run_configs=(\n");
    for (size_t i = 0; i < request->run_config_count && !out->failed; i++) {
        api_buffer_add_text(out, "        ");
        api_shell_word(out, request->run_configs[i]);
        api_buffer_add_text(out, "\n");
    }
    api_buffer_add_text(out, "    )\n");
}

static void write_checkpoints(api_buffer *out, const api_choice_answer *answer)
{
    const char *owner = is_sweep(answer) ? "-$SLURM_ARRAY_JOB_ID" : "-$SLURM_JOB_ID";
    api_buffer_print(out,
                     "    checkpoints=$(realpath -m -- \"${FEDPLAN_CHECKPOINTS:-checkpoints%s}\")\n"
                     "    export FEDPLAN_CHECKPOINTS=$checkpoints%s\n",
                     answer->slurm ? owner : "", is_sweep(answer) ? "/$RUN_INDEX" : "");
    if (!answer->slurm)
        return;
    /* In an array's last task, SLURM_JOB_ID names the whole array. */
    api_buffer_print(out, "    job=%s\n",
                     is_sweep(answer) ? "${SLURM_ARRAY_JOB_ID}_${SLURM_ARRAY_TASK_ID}"
                                      : "$SLURM_JOB_ID");
}

/* A job that was submitted from another inherits its SLURM_MEM_PER_CPU, at which srun aborts. */
static void write_srun(api_buffer *out, const api_choice_answer *answer)
{
    const fp_cluster_choice *best = &answer->plan.best;
    const fp_slurm_offer *offer = &answer->slurm->offers[best->kind];
    api_buffer_print(out,
                     " \\\n        --spread env -u SLURM_MEM_PER_CPU -u SLURM_MEM_PER_GPU \\\n"
                     "        srun --nodes=%" PRId64 " --ntasks=%" PRId64
                     " --cpus-per-task=%" PRId64 " --mem=%.0fM --exclude=\"$SLURMD_NODENAME\" \\\n"
                     "        --export=ALL --kill-on-bad-exit=1 --chdir=\"$started_in\" \\\n"
                     "        bash -c \"$(declare -f set_up set_up_failed launch); set_up; launch "
                     "\\\"\\$@\\\"\" "
                     "\\\n        node --ray=\"$ray_flags\" --join",
                     best->machines_per_run - 1, best->machines_per_run - 1, offer->cpus,
                     offer->memory / 0x1p20);
}

static void write_launch(api_buffer *out, const api_choice_answer *answer)
{
    const api_choice_request *request = answer->request;
    const fp_cluster_choice *best = &answer->plan.best;
    api_buffer_add_text(out, "    launch --ray=\"$ray_flags\" --app=");
    api_shell_word(out, request->app);
    if (request->flower.uncapped)
        api_buffer_add_text(out, " --lift-cap");
    if (is_sweep(answer))
        api_buffer_add_text(out, " --log=\"flower-$RUN_INDEX\"");
    if (request->run_configs)
        api_buffer_print(out, " \\\n        --run-config=\"${run_configs[%s]}\"",
                         is_sweep(answer) ? "RUN_INDEX" : "0");
    api_buffer_add_text(out, " \\\n        --federation-config=");
    api_shell_word(out, best->settings.federation_config);
    if (best->machines_per_run > 1)
        api_buffer_print(out, " --machines=%" PRId64, best->machines_per_run);
    if (best->machines_per_run > 1 && answer->slurm)
        write_srun(out, answer);
    api_buffer_add_text(out, requeues(answer) ? " &\n"
                                                "    launcher=$!\n"
                                                "    trap requeue USR1\n"
                                                "    trap 'stop_run; exit' INT TERM\n"
                                                "    wait \"$launcher\"\n"
                                              : "\n");
}

static void write_main(api_buffer *out, const api_choice_answer *answer)
{
    const bool has_others = answer->plan.best.machines_per_run > 1;
    api_buffer_add_text(out, "\nmain() {\n");
    write_ray_flags(out, answer);
    if (has_others)
        api_buffer_add_text(out, answer->slurm ? "    started_in=$PWD\n" : join_by_hand);
    if (is_sweep(answer))
        write_run_index(out, answer);
    api_buffer_add_text(out, "    set_up\n");
    if (answer->request->run_configs)
        write_run_configs(out, answer->request);
    if (answer->request->resume)
        write_checkpoints(out, answer);
    write_launch(out, answer);
    api_buffer_add_text(out, "}\n");
}

void api_write_choice_script(api_buffer *out, const api_choice_answer *answer,
                             const fp_warning *warnings)
{
    api_write_script_header(out, answer, warnings);
    write_set_up(out, answer->request);
    write_main(out, answer);
    if (requeues(answer))
        write_requeue(out, answer);
    api_buffer_add_text(out, launch_start);
    api_buffer_add_text(out, api_launcher_files);
    api_buffer_add_text(out, launch_end);
}

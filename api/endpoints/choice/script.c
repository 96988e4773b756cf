/*
 * Both scripts do the same on a run's first machine: start Ray's head, wait for the other machines,
 * start a SuperLink, and run Flower. They differ in how the other machines join. Each process is
 * the script's own child, with its own ports and folder, so that jobs can share a node and the
 * script can end just what it started. `ray stop` would end the user's other jobs too.
 */
#include "script.h"

#include "script_header.h"
#include "shell.h"

#include <inttypes.h>
#include <math.h>

enum {
    SLURM_PATIENCE_S = 300,
    MACHINE_PATIENCE_S = 1800, /* someone starts the other machines by hand */
};

static const char helpers[] =
    "free_port() {\n"
    "    python3 -c 'import socket; print(socket.create_server((\"\", 0)).getsockname()[1])'\n"
    "}\n"
    "is_listening() {\n"
    "    (: <\"/dev/tcp/127.0.0.1/$1\")\n"
    "}\n"
    "has_nodes() {\n"
    "    python3 -c 'import ray, sys; ray.init()\n"
    "sys.exit(sum(node[\"Alive\"] for node in ray.nodes()) < int(sys.argv[1]))' \"$1\"\n"
    "}\n"
    "wait_until() {\n"
    "    until \"$@\" >\"$scratch/wait.log\" 2>&1; do\n"
    "        for child in \"${children[@]}\"; do\n"
    "            if ((SECONDS > patience_s)) || ! kill -0 \"$child\"; then\n"
    "                cat \"$scratch/wait.log\" >&2\n"
    "                echo \"Gave up waiting for: $*\" >&2\n"
    "                exit 1\n"
    "            fi\n"
    "        done\n"
    "        sleep 1\n"
    "    done\n"
    "}\n"
    "stop_children() {\n"
    "    kill \"${children[@]}\" 2>/dev/null || true\n"
    "    wait\n"
    "}\n"
    "children=()\n"
    "trap stop_children EXIT\n"
    "scratch=$(mktemp -d \"${RAY_TMPDIR:-/tmp}/flower.XXXXXX\")\n"
    "echo \"If this fails, its logs are in $scratch on $(hostname).\"\n";

static const char start_superlink[] =
    "\n# `flwr run` would leave a SuperLink behind, or use one that knows nothing of this Ray.\n"
    "FLWR_LOCAL_CONTROL_API_PORT=$(free_port)\n"
    "export FLWR_LOCAL_CONTROL_API_PORT FLWR_HOME=$scratch/flwr\n"
    "flower-superlink --insecure --simulation --isolation=subprocess \\\n"
    "    --control-api-address=\"127.0.0.1:$FLWR_LOCAL_CONTROL_API_PORT\" \\\n"
    "    --serverappio-api-address=127.0.0.1:0 >\"$scratch/superlink.log\" 2>&1 &\n"
    "children+=(\"$!\")\n"
    "wait_until is_listening \"$FLWR_LOCAL_CONTROL_API_PORT\"\n\n";

static const char check_outcome[] = "\n# `flwr run` exits with 0 even when the run has failed.\n"
                                    "flwr list --format json >\"$scratch/runs.json\"\n"
                                    "grep -q finished:completed \"$scratch/runs.json\"\n"
                                    "stop_children\n"
                                    "trap - EXIT\n";

/* The flags of `ray start` that are the same on each machine. */
static void write_ray_flags(api_buffer *out, const api_choice_answer *answer)
{
    const fp_cluster_choice *best = &answer->plan.best;
    const fp_node *node = &answer->kinds[best->kind].node;
    api_buffer_print(out, " \\\n    --block --num-cpus=%" PRId64 " --num-gpus=%.0f",
                     best->settings.ray_cpus, node->num_gpus);
    if (node->memory >= 1)
        api_buffer_print(out, " --memory=%.0f", floor(node->memory));
    /* Left alone, Ray sizes its store by the whole node, and takes ports that other jobs have. */
    if (answer->slurm)
        api_buffer_print(out,
                         " --object-store-memory=%.0f \\\n"
                         "    --min-worker-port=0 --max-worker-port=0 "
                         "--dashboard-agent-listen-port=0",
                         answer->slurm->offers[best->kind].object_store_memory);
}

static void write_join(api_buffer *out, const api_choice_answer *answer)
{
    api_buffer_add_text(out, "if [[ ${1-} == join ]]; then\n"
                             "    exec ray start --address=\"${2:?give the first machine}:6379\"");
    write_ray_flags(out, answer);
    api_buffer_add_text(out, "\nfi\n");
}

static void write_run_index(api_buffer *out, const api_choice_answer *answer)
{
    const api_choice_request *request = answer->request;
    if (request->search.runs > 1 && answer->slurm)
        api_buffer_add_text(out, "export RUN_INDEX=$SLURM_ARRAY_TASK_ID\n");
    else if (request->search.runs > 1)
        api_buffer_add_text(out, "export RUN_INDEX=$((10#${1:?give the number of the run}))\n");
    if (!request->run_configs)
        return;
    api_buffer_add_text(out, "run_configs=(\n");
    for (size_t i = 0; i < request->run_config_count && !out->failed; i++) {
        api_buffer_add_text(out, "    ");
        api_shell_word(out, request->run_configs[i]);
        api_buffer_add_text(out, "\n");
    }
    api_buffer_print(out, ")\nrun_config=${run_configs[%s]}\n",
                     request->search.runs > 1 ? "RUN_INDEX" : "0");
}

static void write_srun(api_buffer *out, const api_choice_answer *answer)
{
    const fp_cluster_choice *best = &answer->plan.best;
    api_buffer_print(out,
                     "srun --nodes=%" PRId64 " --ntasks=%" PRId64 " --cpus-per-task=%" PRId64
                     " --exclude=\"$SLURMD_NODENAME\" \\\n    ",
                     best->machines_per_run - 1, best->machines_per_run - 1,
                     answer->slurm->offers[best->kind].cpus);
}

static void write_ray_start(api_buffer *out, const api_choice_answer *answer)
{
    const int64_t machines = answer->plan.best.machines_per_run;
    api_buffer_print(out,
                     "\nport=%s\n"
                     "ray start --head --port=\"$port\" --ray-client-server-port=\"$(free_port)\" "
                     "\\\n    --include-dashboard=false --temp-dir=\"$scratch\"",
                     machines > 1 && !answer->slurm ? "6379" : "$(free_port)");
    write_ray_flags(out, answer);
    api_buffer_add_text(out, " &\nchildren+=(\"$!\")\n"
                             "export RAY_ADDRESS=127.0.0.1:$port\n"
                             "wait_until has_nodes 1\n");
    if (machines == 1)
        return;
    api_buffer_add_text(out, "\n# Flower sizes its pool once, so each node must join first.\n");
    if (answer->slurm) {
        write_srun(out, answer);
        api_buffer_add_text(out, "ray start --address=\"$(hostname):$port\"");
        write_ray_flags(out, answer);
        api_buffer_add_text(out, " &\nchildren+=(\"$!\")\n");
    }
    api_buffer_print(out, "wait_until has_nodes %" PRId64 "\n", machines);
}

static void write_flwr_run(api_buffer *out, const api_choice_answer *answer)
{
    const api_choice_request *request = answer->request;
    api_buffer_add_text(out, request->app[0] == '-' ? "flwr run ./" : "flwr run ");
    api_shell_word(out, request->app);
    api_buffer_add_text(out, " --stream");
    if (request->run_configs)
        api_buffer_add_text(out, " ${run_config:+--run-config \"$run_config\"}");
    api_buffer_add_text(out, " \\\n    --federation-config ");
    api_shell_word(out, answer->plan.best.settings.federation_config);
    api_buffer_add_text(out, "\n");
}

void api_write_choice_script(api_buffer *out, const api_choice_answer *answer,
                             const fp_warning *warnings)
{
    const bool has_others = answer->plan.best.machines_per_run > 1;
    api_write_script_header(out, answer, warnings);
    api_buffer_add_text(out, "set -euo pipefail\n");
    if (has_others && !answer->slurm)
        write_join(out, answer);
    write_run_index(out, answer);
    api_buffer_print(out, "patience_s=%d\n\n",
                     answer->slurm ? SLURM_PATIENCE_S : MACHINE_PATIENCE_S);
    api_buffer_add_text(out, helpers);
    write_ray_start(out, answer);
    api_buffer_add_text(out, start_superlink);
    write_flwr_run(out, answer);
    api_buffer_add_text(out, check_outcome);
    if (has_others && answer->slurm) {
        write_srun(out, answer);
        api_buffer_add_text(out, "rm -rf \"$scratch\"\n");
    }
    api_buffer_add_text(out, "rm -rf \"$scratch\"\n");
}

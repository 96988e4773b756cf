#include "script_header.h"

#include "sbatch_options.h"
#include "shell.h"

#include <fedplan/duration.h>

#include <inttypes.h>
#include <math.h>

enum {
    MOST_PARTS_LISTED = 100
};

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void write_summary(api_buffer *out, const api_choice_answer *answer)
{
    const fp_cluster_choice *best = &answer->plan.best;
    const int64_t runs = answer->request->search.runs;
    api_buffer_print(out, "#!/bin/bash\n# Written by fedplan. One run takes %" PRId64 " %s%s (",
                     best->machines_per_run, answer->slurm ? "node" : "machine",
                     plural(best->machines_per_run));
    api_shell_remark(out, answer->kinds[best->kind].node.name);
    api_buffer_print(
        out, "), and has %" PRId64 " actor%s.\n# It lasts about %s, with a p95 of %s.\n",
        best->settings.pool_size, plural(best->settings.pool_size),
        fp_show_duration(best->run_ms.p50).text, fp_show_duration(best->run_ms.p95).text);
    if (runs > 1)
        api_buffer_print(out,
                         "# All %" PRId64 " runs last about %s if %" PRId64 " run%s at a time.\n",
                         runs, fp_show_duration(best->total_ms.p50).text, best->side_by_side,
                         best->side_by_side == 1 ? "s" : "");
    if (answer->request->resume)
        api_buffer_add_text(out, "# To go on from a checkpoint, the app must call "
                                 "fedplan.flower.start_resumable.\n");
}

static void write_remarks(api_buffer *out, const char *label, const fp_warning *remark)
{
    for (; remark; remark = remark->next) {
        api_buffer_print(out, "# %s: ", label);
        api_shell_remark(out, remark->message);
        api_buffer_print(out, " (%s)\n", remark->code);
    }
}

static void write_machine_usage(api_buffer *out, const api_choice_answer *answer)
{
    const int64_t runs = answer->request->search.runs;
    api_buffer_print(out, "#\n# With Flower's environment active:\n#   bash FILE%s\n",
                     runs > 1 ? " RUN          where RUN counts the runs from 0" : "");
    if (answer->plan.best.machines_per_run > 1)
        api_buffer_add_text(out,
                            "#   bash FILE join HOST    on each other machine of that run, with "
                            "the RAY_AUTH_TOKEN that HOST, the first, names\n");
}

static void write_amounts(api_buffer *out, const fp_slurm_offer *offer)
{
    api_buffer_print(out, "#SBATCH --ntasks-per-node=1\n#SBATCH --cpus-per-task=%" PRId64 "\n",
                     offer->cpus);
    if (offer->memory > 0)
        api_buffer_print(out, "#SBATCH --mem=%.0fM\n", offer->memory / 0x1p20);
    if (offer->gpus == 0)
        return;
    api_buffer_add_text(out, "#SBATCH --gres=gpu:");
    if (offer->gpu_type) {
        api_sbatch_value(out, offer->gpu_type);
        api_buffer_add_text(out, ":");
    }
    api_buffer_print(out, "%" PRId64 "\n", offer->gpus);
}

static void write_time(api_buffer *out, double time_ms)
{
    const double minutes = time_ms / 60000;
    api_buffer_add_text(out, "#SBATCH --time=");
    if (minutes >= 24 * 60)
        api_buffer_print(out, "%.0f-", floor(minutes / (24 * 60)));
    api_buffer_print(out, "%02.0f:%02.0f:00\n", fmod(floor(minutes / 60), 24), fmod(minutes, 60));
}

static void write_time_reason(api_buffer *out, const api_choice_answer *answer)
{
    const int64_t jobs = answer->plan.best.jobs_per_run;
    const double margin_percent = answer->request->time_margin * 100;
    if (jobs == 1)
        api_buffer_print(out,
                         "# The time limit is that p95 plus a margin of %.6g%%, and %s to start.\n",
                         margin_percent, fp_show_duration(FP_SLURM_START_MS).text);
    else
        api_buffer_print(out,
                         "# With a margin of %.6g%%, a run is a chain of %" PRId64
                         " jobs. Each requeues itself before its time limit.\n",
                         margin_percent, jobs);
}

/* Slurm keeps to its own limits on running jobs, so only the user's cap throttles an array. */
static void write_array(api_buffer *out, const api_choice_request *request, const char *tasks)
{
    api_buffer_print(out, "--array=%s", tasks);
    if (request->has_max_side_by_side)
        api_buffer_print(out, "%%%" PRId64, request->search.max_side_by_side);
}

static fp_path tasks_from(const api_choice_answer *answer, int64_t first)
{
    const int64_t runs = answer->request->search.runs, end = first + answer->slurm->array_tasks;
    return fp_at("%" PRId64 "-%" PRId64, first, (end < runs ? end : runs) - 1);
}

static void write_other_parts(api_buffer *out, const api_choice_answer *answer)
{
    const int64_t runs = answer->request->search.runs, tasks = answer->slurm->array_tasks;
    api_buffer_print(out, "# That submits only the first %" PRId64 " of the runs, because of ",
                     tasks);
    api_shell_remark(out, answer->slurm->array_limit);
    api_buffer_add_text(out, ".\n# Submit each other part once the one before it has ended:\n");
    if (runs / tasks > MOST_PARTS_LISTED) {
        api_buffer_print(out,
                         "#   for ((i = %" PRId64 "; i < %" PRId64 "; i += %" PRId64
                         ")); do sbatch --wait ",
                         tasks, runs, tasks);
        write_array(out, answer->request,
                    fp_at("$i-$((i + %" PRId64 " < %" PRId64 " ? i + %" PRId64 " : %" PRId64 "))",
                          tasks, runs, tasks - 1, runs - 1)
                        .text);
        api_buffer_add_text(out, " FILE; done\n");
        return;
    }
    for (int64_t first = tasks; first < runs; first += tasks) {
        api_buffer_add_text(out, "#   sbatch ");
        write_array(out, answer->request, tasks_from(answer, first).text);
        api_buffer_add_text(out, " FILE\n");
    }
}

/* Writes nothing if `value` is NULL. */
static void write_named(api_buffer *out, const char *option, const char *value)
{
    if (!value)
        return;
    api_buffer_print(out, "#SBATCH --%s=", option);
    api_sbatch_value(out, value);
    api_buffer_add_text(out, "\n");
}

static void write_avoided(api_buffer *out, const fp_slurm_plan *slurm)
{
    for (size_t i = 0; i < slurm->avoided_count; i++) {
        api_buffer_add_text(out, i == 0 ? "#SBATCH --exclude=" : ",");
        api_sbatch_value(out, slurm->avoided_nodes[i]);
    }
    if (slurm->avoided_count > 0)
        api_buffer_add_text(out, "\n");
}

static void write_sbatch_lines(api_buffer *out, const api_choice_answer *answer)
{
    const api_choice_request *request = answer->request;
    const fp_cluster_choice *best = &answer->plan.best;
    const fp_slurm_offer *offer = &answer->slurm->offers[best->kind];
    const bool is_sweep = request->search.runs > 1;
    write_named(out, "job-name", api_has_sbatch_option(request, "job-name") ? NULL : "flower");
    write_named(out, "account", offer->account);
    write_named(out, "qos", offer->qos);
    write_named(out, "partition", offer->partition->name);
    api_buffer_print(out, "#SBATCH --nodes=%" PRId64 "\n", best->machines_per_run);
    write_amounts(out, offer);
    write_time(out, fp_slurm_job_time_ms(offer, best, request->time_margin));
    if (is_sweep) {
        api_buffer_add_text(out, "#SBATCH ");
        write_array(out, request, tasks_from(answer, 0).text);
        api_buffer_add_text(out, "\n");
    }
    write_avoided(out, answer->slurm);
    api_buffer_print(out, "#SBATCH --output=flower-%s.log\n", is_sweep ? "%A_%a" : "%j");
    /* Without --open-mode, each job of a chain would wipe the log of those before it. */
    if (request->resume)
        api_buffer_print(out,
                         "#SBATCH --requeue\n#SBATCH --open-mode=append\n"
                         "#SBATCH --signal=B:USR1@%.0f\n",
                         FP_SLURM_SIGNAL_MS / 1000);
    api_write_sbatch_options(out, request);
}

static void write_slurm_header(api_buffer *out, const api_choice_answer *answer)
{
    write_time_reason(out, answer);
    api_buffer_print(out, "#\n# %s: sbatch FILE\n",
                     answer->request->setup_count ? "To submit it"
                                                  : "With Flower's environment active");
    if (answer->slurm->array_limit)
        write_other_parts(out, answer);
    write_sbatch_lines(out, answer);
}

void api_write_script_header(api_buffer *out, const api_choice_answer *answer,
                             const fp_warning *warnings)
{
    write_summary(out, answer);
    if (answer->slurm)
        write_slurm_header(out, answer);
    else
        write_machine_usage(out, answer);
    write_remarks(out, "Warning", warnings);
    write_remarks(out, "Note", answer->notes);
}

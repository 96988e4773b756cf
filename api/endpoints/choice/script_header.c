#include "script_header.h"

#include "shell.h"

#include <fedplan/duration.h>

#include <inttypes.h>
#include <math.h>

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
        api_buffer_print(out, "# All %" PRId64 " runs, %" PRId64 " at a time, last about %s.\n",
                         runs, best->side_by_side, fp_show_duration(best->total_ms.p50).text);
    if (answer->request->flower.uncapped)
        api_buffer_add_text(out, "# The app must call fedplan.flower.lift_concurrency_cap().\n");
}

static void write_warnings(api_buffer *out, const fp_warning *warning)
{
    for (; warning; warning = warning->next) {
        api_buffer_add_text(out, "# Warning: ");
        api_shell_remark(out, warning->message);
        api_buffer_print(out, " (%s)\n", warning->code);
    }
}

static void write_machine_usage(api_buffer *out, const api_choice_answer *answer)
{
    const int64_t runs = answer->request->search.runs;
    api_buffer_print(out, "#\n# With Flower's environment active:\n#   bash FILE%s\n",
                     runs > 1 ? " RUN          where RUN counts the runs from 0" : "");
    if (answer->plan.best.machines_per_run > 1)
        api_buffer_add_text(out, "#   bash FILE join HOST    on each other machine of that run; "
                                 "HOST is the first\n");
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

static void write_sbatch_lines(api_buffer *out, const api_choice_answer *answer)
{
    const api_choice_request *request = answer->request;
    const fp_slurm_plan *slurm = answer->slurm;
    const fp_cluster_choice *best = &answer->plan.best;
    api_buffer_print(out,
                     "# The time limit is that p95 plus a margin of %.6g%%, and %s to start.\n"
                     "#\n# With Flower's environment active: sbatch FILE\n"
                     "#SBATCH --job-name=flower\n#SBATCH --partition=",
                     request->time_margin * 100, fp_show_duration(FP_SLURM_START_MS).text);
    api_sbatch_value(out, slurm->offers[best->kind].partition->name);
    api_buffer_print(out, "\n#SBATCH --nodes=%" PRId64 "\n", best->machines_per_run);
    write_amounts(out, &slurm->offers[best->kind]);
    write_time(out, fp_slurm_time_limit_ms(best->run_ms.p95, request->time_margin));
    if (request->search.runs > 1)
        api_buffer_print(out, "#SBATCH --array=0-%" PRId64 "%%%" PRId64 "\n",
                         request->search.runs - 1, best->side_by_side);
    for (size_t i = 0; i < slurm->avoided_count; i++) {
        api_buffer_add_text(out, i == 0 ? "#SBATCH --exclude=" : ",");
        api_sbatch_value(out, slurm->avoided_nodes[i]);
    }
    if (slurm->avoided_count > 0)
        api_buffer_add_text(out, "\n");
}

void api_write_script_header(api_buffer *out, const api_choice_answer *answer,
                             const fp_warning *warnings)
{
    write_summary(out, answer);
    if (answer->slurm)
        write_sbatch_lines(out, answer);
    else
        write_machine_usage(out, answer);
    write_warnings(out, warnings);
}

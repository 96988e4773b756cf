#include "run_plan_text.h"

#include <fedplan/duration.h>
#include <fedplan/pilot.h>

#include <inttypes.h>
#include <string.h>

static void write_count_of(api_buffer *out, int64_t count, const char *noun)
{
    api_buffer_print(out, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static void write_time(api_buffer *out, const char *label, fp_spread spread)
{
    const fp_number_text low = fp_show_duration(spread.p05), high = fp_show_duration(spread.p95);
    api_buffer_print(out, "%-14s%s", label, fp_show_duration(spread.p50).text);
    if (strcmp(low.text, high.text) != 0)
        api_buffer_print(out, ", likely %s to %s", low.text, high.text);
    api_buffer_add_text(out, "\n");
}

static void write_run(api_buffer *out, const fp_run_plan *plan, const fp_training *training)
{
    api_buffer_print(out, "%-14s", "Run");
    if (training->mode == FP_TRAINING_SYNC) {
        write_count_of(out, training->rounds, "round");
        api_buffer_print(out, " of %" PRId64 " out of ", plan->train.cohort);
    } else {
        write_count_of(out, training->updates, "update");
        api_buffer_add_text(out, " from ");
    }
    write_count_of(out, plan->clients, "client");
    if (plan->evaluate.cohort > 0)
        api_buffer_print(out, ", evaluating %" PRId64, plan->evaluate.cohort);
    api_buffer_add_text(out, ", on ");
    write_count_of(out, plan->workers, "worker");
    api_buffer_add_text(out, "\n");
}

/* The pools next to this one in `scaling`. */
static void write_neighbours(api_buffer *out, const fp_run_plan *plan, bool all)
{
    const char *label = "Other pools";
    for (size_t i = 0; i < plan->scaling_count; i++) {
        const fp_scaling_point *point = &plan->scaling[i];
        const bool is_next = (i > 0 && point[-1].workers == plan->workers) ||
                             (i + 1 < plan->scaling_count && point[1].workers == plan->workers);
        if (!is_next && !all)
            continue;
        api_buffer_print(out, "%-14s%s on ", label, fp_show_duration(point->total_ms).text);
        write_count_of(out, point->workers, "worker");
        api_buffer_add_text(out, "\n");
        label = "";
    }
}

static void write_pilot(api_buffer *out, const fp_pilot *pilot)
{
    api_buffer_print(out, "%-14s", "Pilot");
    write_count_of(out, pilot->rounds, "round");
    api_buffer_add_text(out, " on ");
    write_count_of(out, pilot->workers, "worker");
    api_buffer_print(out, ", with %" PRId64 " set aside as warm-up\n", pilot->warmup_rounds);
    if (pilot->drift_widens_range)
        api_buffer_print(out,
                         "%-14sThe range is wide because the machine's speed drifted by %.0f%% "
                         "between the pilot's rounds\n",
                         "Drift", 100 * pilot->drift);
}

/* A message may quote a user's name for a node, which must not start a line or drive a terminal. */
static void write_remarks(api_buffer *out, const char *label, const fp_warning *remark)
{
    for (; remark; remark = remark->next) {
        api_buffer_print(out, "%-14s", label);
        for (const char *at = remark->message; *at; at++)
            api_buffer_add(out, (unsigned char)*at < ' ' || *at == '\x7f' ? " " : at, 1);
        api_buffer_add_text(out, "\n");
    }
}

void api_write_run_text(api_buffer *out, const fp_run_plan *plan, const fp_run_spec *spec,
                        const fp_context *context)
{
    write_time(out, "Wall clock", plan->wall_clock.total_ms);
    if (plan->startup_ms > 0)
        api_buffer_print(out, "%-14s%s of that\n", "Start-up",
                         fp_show_duration(plan->startup_ms).text);
    write_time(out, "Device clock", plan->device_clock.total_ms);
    write_run(out, plan, &spec->training);
    write_neighbours(out, plan, spec->scaling_workers != NULL);
    if (plan->flower)
        api_buffer_print(out, "%-14s%s\n", "Flower", plan->flower->federation_config);
    if (spec->pilot)
        write_pilot(out, spec->pilot);
    write_remarks(out, "Warning", context->warnings);
    write_remarks(out, "Note", context->notes);
}

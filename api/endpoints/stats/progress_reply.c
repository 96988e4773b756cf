#include "progress_reply.h"

#include "endpoints/run/fit_reply.h"

#include <fedplan/duration.h>

#include <inttypes.h>

void api_write_progress_json(api_buffer *out, const fp_remaining *progress)
{
    if (progress->rounds > 0)
        api_write_count(out, "rounds", progress->rounds);
    else
        api_write_text(out, "rounds", NULL);
    api_write_count(out, "rounds_done", progress->rounds_done);
    api_write_real(out, "elapsed_ms", progress->elapsed_ms);
    if (progress->known)
        api_write_spread(out, "remaining_ms", progress->remaining_ms);
    else
        api_write_text(out, "remaining_ms", NULL);
    api_write_count(out, "jobs_sent", progress->jobs.sent);
    api_write_count(out, "jobs_missing", progress->jobs.missing);
}

void api_write_progress_text(api_buffer *out, const fp_remaining *progress,
                             const fp_context *context)
{
    const fp_spread *left_ms = &progress->remaining_ms;
    api_buffer_print(out, "%" PRId64 " of %" PRId64 " rounds done in %s.\n", progress->rounds_done,
                     progress->rounds, fp_show_duration(progress->elapsed_ms).text);
    if (!progress->known)
        api_buffer_add_text(out, "The time that remains is not known until a round after the "
                                 "warm-up has ended.\n");
    else if (left_ms->p95 == 0)
        api_buffer_add_text(out, "No time remains.\n");
    else
        api_buffer_print(out, "Remaining: %s (p05 %s, p95 %s).\n",
                         fp_show_duration(left_ms->p50).text, fp_show_duration(left_ms->p05).text,
                         fp_show_duration(left_ms->p95).text);
    for (const fp_warning *warning = context->warnings; warning; warning = warning->next)
        api_buffer_print(out, "Warning: %s\n", warning->message);
}

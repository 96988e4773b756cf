/* How far a run has come, as /stats/forecast and /v1/run-progress both tell it. */
#ifndef API_PROGRESS_REPLY_H
#define API_PROGRESS_REPLY_H

#include <api/write.h>
#include <fedplan/pilot.h>

/* Members of an object that is open. */
void api_write_progress_json(api_buffer *out, const fp_remaining *progress);

/* With the context's warnings. */
void api_write_progress_text(api_buffer *out, const fp_remaining *progress,
                             const fp_context *context);

#endif

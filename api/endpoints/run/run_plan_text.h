/* A forecast in a few lines for a person. */
#ifndef API_RUN_PLAN_TEXT_H
#define API_RUN_PLAN_TEXT_H

#include <api/buffer.h>
#include <fedplan/run.h>

void api_write_run_text(api_buffer *out, const fp_run_plan *plan, const fp_run_spec *spec,
                        const fp_context *context);

#endif

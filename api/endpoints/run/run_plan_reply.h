/* The reply of POST /v1/run-plan. */
#ifndef API_RUN_PLAN_REPLY_H
#define API_RUN_PLAN_REPLY_H

#include "run_request.h"

void api_write_run_json(api_buffer *out, const fp_run_plan *plan, const api_run_request *request);
void api_write_run_csv(api_buffer *out, const fp_run_plan *plan, const fp_run_spec *spec);

#endif

/* The member "workload" of a reply. */
#ifndef API_WORKLOAD_REPLY_H
#define API_WORKLOAD_REPLY_H

#include <api/buffer.h>
#include <fedplan/workload.h>

void api_write_workload(api_buffer *out, const fp_workload *workload);

#endif

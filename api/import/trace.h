/* A trace, as JSON Lines or as a list of records. What is decoded here has been checked. */
#ifndef API_IMPORT_TRACE_H
#define API_IMPORT_TRACE_H

#include "read/decode.h"

#include <fedplan/trace.h>

API_DECLARE_SCHEMA(api_trace_job_schema, fp_trace_job);
API_DECLARE_SCHEMA(api_trace_phase_schema, fp_trace_phase);

/* Neither looks at its field. */
api_decoder api_decode_trace;       /* into a `const fp_trace *` */
api_decoder api_decode_trace_phase; /* one record, into an fp_trace_phase */

#define API_TRACE(key, type, member, ...)                                                  \
    API_TYPED(key, type, member, const fp_trace *, api_decode_trace, .refuses_null = true, \
              .in_pieces = true, __VA_ARGS__)

/* JSON Lines. It may hold no record, and a last line that is cut short or broken is left out. */
fp_status api_read_trace_text(fp_trace *trace, api_span text, fp_context *context);

/* The text of a list in a body. An error points at its record, and no broken one is left out. */
fp_status api_read_trace_list(fp_trace *trace, api_span list, fp_context *context);

#endif

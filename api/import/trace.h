/* A trace, as JSON Lines or as a list of records. What is decoded here has been checked. */
#ifndef API_IMPORT_TRACE_H
#define API_IMPORT_TRACE_H

#include "read/decode.h"

#include <fedplan/trace.h>

/* Neither looks at its field. */
api_decoder api_decode_trace;       /* into a `const fp_trace *` */
api_decoder api_decode_trace_phase; /* one record, into an fp_trace_phase */

#define API_TRACE(key, type, member, ...)                                                  \
    API_TYPED(key, type, member, const fp_trace *, api_decode_trace, .refuses_null = true, \
              __VA_ARGS__)

/* JSON Lines. It may hold no record, and a last line that is cut short is left out. */
fp_status api_read_trace_text(fp_trace *trace, const char *text, size_t text_bytes,
                              fp_context *context);

#endif

/* A run's first and latest phases in one block of text, by the rule at API_TRACE_BYTES. */
#ifndef SERVICE_STORE_MEMORY_TRACE_H
#define SERVICE_STORE_MEMORY_TRACE_H

#include <api/stats_store.h>

typedef struct kept_trace {
    char *text; /* the first part and then the latest. The caller allocates it. */
    size_t capacity_bytes;
    size_t bytes;
    size_t first_bytes;
} kept_trace;

/* The capacity that `trace` must have before the report is added. It is never less than now. */
size_t kept_trace_capacity_for(const kept_trace *trace, const api_stats_report *report);

void kept_trace_add(kept_trace *trace, const api_stats_report *report);

#endif

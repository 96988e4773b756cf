/* The lines that a store keeps for the phases of a report. */
#ifndef API_PHASE_LINES_H
#define API_PHASE_LINES_H

#include "endpoint.h"

/*
 * Adds the report's `first` lines to `out`, and then its `latest`. It fills in their sizes and the
 * counts, and leaves the pointers to the caller, since `out` may still move. `phases` is a list of
 * records that have been checked.
 */
fp_status api_write_phase_lines(api_buffer *out, api_stats_report *report, json_t *phases,
                                fp_context *context);

typedef struct api_line_counts {
    size_t all;
    size_t first; /* in the trace's first part */
} api_line_counts;

/* Cuts each stored line down to what a forecast reads: its times, and its jobs as a count. */
api_line_counts api_shorten_phase_lines(api_buffer *lines);

#endif

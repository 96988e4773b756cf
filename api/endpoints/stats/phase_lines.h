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

/* Cuts each stored line down to a record of its round, phase, start_ms and end_ms. */
void api_cut_phases_to_times(api_buffer *lines);

#endif

#include "store_memory_trace.h"

#include <string.h>
#include <sys/param.h>

size_t kept_trace_capacity_for(const kept_trace *trace, const api_stats_report *report)
{
    const size_t most_bytes = trace->bytes + report->first.bytes + report->latest.bytes;
    if (most_bytes <= trace->capacity_bytes)
        return trace->capacity_bytes;
    return MIN(MAX(most_bytes, trace->capacity_bytes * 3 / 2), API_TRACE_BYTES);
}

static api_lines without_first_line(api_lines lines)
{
    const char *next = (const char *)memchr(lines.text, '\n', lines.bytes) + 1;
    return (api_lines){next, lines.bytes - (size_t)(next - lines.text)};
}

static api_lines last_lines_within(api_lines lines, size_t room_bytes)
{
    while (lines.bytes > room_bytes)
        lines = without_first_line(lines);
    return lines;
}

static void append(kept_trace *trace, api_lines lines)
{
    if (lines.bytes > 0)
        memmove(trace->text + trace->bytes, lines.text, lines.bytes);
    trace->bytes += lines.bytes;
}

/* Returns how many of the phases it took. */
static size_t add_to_first_part(kept_trace *trace, api_lines lines)
{
    size_t count = 0;
    for (; lines.bytes > 0; count++) {
        const api_lines rest = without_first_line(lines);
        const api_lines line = {lines.text, lines.bytes - rest.bytes};
        if (trace->bytes + line.bytes > API_FIRST_PHASES_BYTES)
            break;
        append(trace, line);
        lines = rest;
    }
    trace->first_bytes = trace->bytes;
    return count;
}

static void add_to_latest_part(kept_trace *trace, api_lines lines)
{
    const size_t room_bytes = API_TRACE_BYTES - trace->first_bytes;
    const api_lines older = {trace->text + trace->first_bytes, trace->bytes - trace->first_bytes};
    trace->bytes = trace->first_bytes;
    if (lines.bytes < room_bytes)
        append(trace, last_lines_within(older, room_bytes - lines.bytes));
    append(trace, last_lines_within(lines, room_bytes));
}

void kept_trace_add(kept_trace *trace, const api_stats_report *report)
{
    if (report->phase_count == 0)
        return;
    const bool first_part_is_open = trace->bytes == trace->first_bytes;
    const size_t taken = first_part_is_open ? add_to_first_part(trace, report->first) : 0;
    api_lines rest = report->latest;
    for (size_t phase = report->latest_left_out; phase < taken; phase++)
        rest = without_first_line(rest);
    add_to_latest_part(trace, rest);
}

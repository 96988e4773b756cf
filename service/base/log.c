#include "log.h"

#include <api/write.h>

#include <stdio.h>
#include <string.h>
#include <time.h>

const char *const log_level_names[] = {"debug", "info", "warn", "error"};
log_level log_threshold = LOG_INFO;

static bool needs_quotes(const char *value)
{
    for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
        if (*at <= ' ' || *at > '~' || strchr("\"=\\", *at))
            return true;
    }
    return !*value;
}

void log_line(log_level level, const char *const *keys_and_values)
{
    if (level < log_threshold)
        return;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct tm utc;
    char second[32];
    strftime(second, sizeof second, "%FT%T", gmtime_r(&now.tv_sec, &utc));

    api_buffer line = {0};
    api_buffer_print(&line, "time=%s.%03ldZ level=%s", second, now.tv_nsec / 1000000,
                     log_level_names[level]);
    for (const char *const *pair = keys_and_values; *pair; pair += 2) {
        api_buffer_print(&line, " %s=", pair[0]);
        if (needs_quotes(pair[1]))
            api_write_quoted(&line, pair[1]);
        else
            api_buffer_add_text(&line, pair[1]);
    }
    api_buffer_add_text(&line, "\n");
    if (!line.failed)
        fwrite(line.bytes, 1, line.used_bytes, stderr);
    api_buffer_release(&line);
}

/* logfmt lines on standard error. */
#ifndef SERVICE_LOG_H
#define SERVICE_LOG_H

#include <stdbool.h>
#include <stddef.h>

typedef enum log_level {
    LOG_DEBUG,
    LOG_INFO,
    LOG_WARN,
    LOG_ERROR,
} log_level;

extern const char *const log_level_names[LOG_ERROR + 1];

/* Set it before any thread starts. */
extern log_level log_threshold;

/* LOG(LOG_INFO, "listening", "url", url): a message, then keys of ours and values of anyone's. */
#define LOG(level, ...) log_line(level, (const char *const[]){"msg", __VA_ARGS__, NULL})
void log_line(log_level level, const char *const *keys_and_values);

#endif

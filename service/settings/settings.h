/* The flags, and the environment variables that stand for them. */
#ifndef SERVICE_SETTINGS_H
#define SERVICE_SETTINGS_H

#include "base/log.h"
#include "stats/store.h"

#include <fedplan/context.h>

#include <stdio.h>

typedef struct origin {
    const char *name;
    const struct origin *next;
} origin;

typedef struct settings {
    const char *host;
    unsigned port;
    unsigned threads;
    unsigned plan_threads; /* --workers */
    unsigned queue_length;
    unsigned max_connections;
    size_t memory_budget_bytes;
    size_t max_body_bytes;
    int64_t max_plan_us;
    int64_t timeout_us;
    int64_t drain_delay_us;
    int64_t grace_us;
    const char *token; /* or NULL */
    const origin *cors_origins;
    const redis_address *redis; /* NULL keeps /stats in memory */
    log_level log_level;

    bool wants_help;
    bool wants_version;
    char **operands; /* the arguments that are no flags, ending with NULL */
} settings;

/* The settings point into the context's arena. An error's pointer is empty. */
fp_status settings_read(settings *out, int argc, char **argv, fp_context *context);

void settings_print_help(FILE *out);

#endif

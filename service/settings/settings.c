#include "settings.h"

#include "setting_values.h"

#include <ctype.h>
#include <getopt.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct flag {
    const char *name;
    const char *value_name;
    setting_reader *read;
    size_t offset;
    const char *default_text; /* NULL when there is none, or it is worked out */
    const char *help;
} flag;

#define AT(member) offsetof(settings, member)

static const flag flags[] = {
    {"host", "ADDRESS", read_text, AT(host), "127.0.0.1", "where to listen; :: is everywhere"},
    {"port", "PORT", read_port, AT(port), "8080", "0 picks a free one"},
    {"threads", "N", read_count, AT(threads), NULL,
     "for connections and small plans (default: the CPUs, at most 8)"},
    {"workers", "N", read_count, AT(plan_threads), NULL,
     "threads for heavy plans (default: the CPUs, from 2 to 16)"},
    {"queue", "N", read_count, AT(queue_length), "64", "heavy plans that may wait"},
    {"max-plan-seconds", "N", read_timeout_us, AT(max_plan_us), "120", "that one plan may run"},
    {"memory-budget", "SIZE", read_size_bytes, AT(memory_budget_bytes), "1Gi",
     "for all bodies, plans and replies"},
    {"max-body", "SIZE", read_size_bytes, AT(max_body_bytes), "32Mi", "of one request"},
    {"max-connections", "N", read_count, AT(max_connections), NULL,
     "past it the stalest is closed (default: 4 for each MiB of budget)"},
    {"timeout", "SECONDS", read_timeout_us, AT(timeout_us), "30",
     "for a client that is idle, stalls or drips"},
    {"drain-delay", "SECONDS", read_duration_us, AT(drain_delay_us), "0",
     "to go on taking requests after SIGTERM"},
    {"grace", "SECONDS", read_duration_us, AT(grace_us), "20",
     "for accepted requests to finish after that"},
    {"token", "TOKEN", read_token, AT(token), NULL, "the bearer token that callers need"},
    {"token-file", "FILE", read_token_file, AT(token), NULL, "the same, kept out of `ps`"},
    {"cors-origin", "ORIGIN,...", read_origins, AT(cors_origins), NULL,
     "sites whose pages may call, or *"},
    {"stats-store", "URL", read_store, AT(redis), "memory",
     "or redis://[:PASSWORD@]HOST:PORT[/DB]"},
    {"log-level", "LEVEL", read_log_level, AT(log_level), "info",
     "debug logs each request; or warn, error"},
};

enum {
    FLAG_COUNT = FP_COUNT_OF(flags),
    LEAST_BUDGET_MIB = 16,
    MOST_THREADS = 1024,
};

void settings_print_help(FILE *out)
{
    fputs("Plans federated-learning and parameter-server runs.\n\n"
          "Usage: fedplan [FLAG...]                     serve the API and the dashboard\n"
          "       fedplan call PATH [FLAG...] <REQUEST  answer one request, with no server\n\n",
          out);
    for (const flag *row = flags; row < flags + FLAG_COUNT; row++) {
        const int width = fprintf(out, "  --%s %s", row->name, row->value_name);
        fprintf(out, "%*s%s", 28 - width, "", row->help);
        if (row->default_text)
            fprintf(out, " (default: %s)", row->default_text);
        fputc('\n', out);
    }
    fputs("  --help, --version\n\n"
          "Each flag is also an environment variable: --max-body is FEDPLAN_MAX_BODY.\n",
          out);
}

static fp_status apply(settings *out, const flag *row, const char *prefix, const char *name,
                       const char *text, fp_context *context)
{
    const fp_status status = row->read((char *)out + row->offset, text, context);
    if (status != FP_INVALID)
        return status;
    const fp_error error = context->error;
    return fp_fail(context, status, FP_HERE, "%s%s %s", prefix, name, error.message);
}

static fp_status apply_environment(settings *out, const flag *row, fp_context *context)
{
    char name[32];
    snprintf(name, sizeof name, "FEDPLAN_%s", row->name);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper(*at));
    const char *text = getenv(name);
    /* An empty token is refused, since a failed substitution must not open the server. */
    if (!text || (!*text && row->read != read_token))
        return FP_OK;
    /* Kubernetes puts this into each pod near a Service named fedplan. */
    if (row->read == read_port && strncmp(text, "tcp://", strlen("tcp://")) == 0)
        return FP_OK;
    return apply(out, row, "", name, text, context);
}

/* `given` marks the offsets of the members that a flag set. */
static fp_status apply_arguments(settings *out, bool *given, int argc, char **argv,
                                 fp_context *context)
{
    struct option options[FLAG_COUNT + 3] = {[FLAG_COUNT] = {"help", no_argument, NULL, 'h'},
                                             {"version", no_argument, NULL, 'V'}};
    for (int i = 0; i < FLAG_COUNT; i++)
        options[i] = (struct option){flags[i].name, required_argument, NULL, 256 + i};
    for (int found; (found = getopt_long(argc, argv, ":hV", options, NULL)) != -1;) {
        const char *typed = argv[optind - 1];
        if (found == '?' || found == ':')
            return fp_fail(context, FP_INVALID, FP_HERE, "%.*s %s: see --help",
                           (int)strcspn(typed, "="), typed,
                           found == ':' ? "needs a value" : "is no flag");
        out->wants_help |= found == 'h';
        out->wants_version |= found == 'V';
        if (found >= 256) {
            const flag *row = &flags[found - 256];
            given[row->offset] = true;
            FP_TRY(apply(out, row, "--", row->name, optarg, context));
        }
    }
    out->operands = argv + optind;
    return FP_OK;
}

static fp_status complete(settings *out, fp_context *context)
{
    if (out->memory_budget_bytes < (size_t)LEAST_BUDGET_MIB << 20)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "--memory-budget is %zu bytes, and must be at least %dMi",
                       out->memory_budget_bytes, LEAST_BUDGET_MIB);
    if (out->threads > MOST_THREADS || out->plan_threads > MOST_THREADS)
        return fp_fail(context, FP_INVALID, FP_HERE, "--threads and --workers go up to %d",
                       MOST_THREADS);
    cpu_set_t allowed;
    const unsigned cpus =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 16;
    if (!out->threads)
        out->threads = MIN(cpus, 8);
    if (!out->plan_threads)
        out->plan_threads = MIN(MAX(cpus, 2), 16);
    /* Connections' buffers then come to under a tenth of the budget, on top of it. */
    if (!out->max_connections)
        out->max_connections = (unsigned)MIN(out->memory_budget_bytes / (256 << 10), 1000000);
    return FP_OK;
}

fp_status settings_read(settings *out, int argc, char **argv, fp_context *context)
{
    *out = (settings){0};
    for (const flag *row = flags; row < flags + FLAG_COUNT; row++) {
        if (row->default_text)
            FP_TRY(apply(out, row, "--", row->name, row->default_text, context));
    }
    bool given[sizeof(settings)] = {false};
    FP_TRY(apply_arguments(out, given, argc, argv, context));
    for (const flag *row = flags; row < flags + FLAG_COUNT && !out->wants_help; row++) {
        if (!given[row->offset])
            FP_TRY(apply_environment(out, row, context));
    }
    return complete(out, context);
}

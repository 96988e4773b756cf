#include "metrics.h"

#include <inttypes.h>
#include <stdlib.h>

static const int64_t bucket_ends_us[] = {100,    500,    1000,    5000,    10000,   50000,
                                         100000, 500000, 1000000, 5000000, 30000000};
/* The last one also stands for any other. */
static const unsigned statuses[] = {200, 204, 400, 401, 403, 404, 405, 413, 422, 431, 503, 500};

typedef struct route_metrics {
    _Atomic int64_t by_status[FP_COUNT_OF(statuses)];
    _Atomic int64_t by_bucket[FP_COUNT_OF(bucket_ends_us) + 1];
    _Atomic int64_t time_us;
} route_metrics;

/* The last entry is for requests with no route, so that no caller can make up a label. */
route_metrics *metrics_create(void)
{
    return calloc(api_route_count + 1, sizeof(route_metrics));
}

void metrics_count(server *self, const api_route *route, const api_reply *reply, int64_t time_us)
{
    route_metrics *counts = &self->routes[route ? (size_t)(route - api_routes) : api_route_count];
    size_t status = 0;
    while (status + 1 < FP_COUNT_OF(statuses) && statuses[status] != reply->status)
        status++;
    size_t bucket = 0;
    while (bucket < FP_COUNT_OF(bucket_ends_us) && time_us > bucket_ends_us[bucket])
        bucket++;
    counts->by_status[status]++;
    counts->by_bucket[bucket]++;
    counts->time_us += time_us;
}

api_route_tally metrics_tally(const api_host *host, const api_route *route)
{
    const route_metrics *counts = &((const server *)host)->routes[route - api_routes];
    api_route_tally tally = {.time_us = counts->time_us};
    for (size_t i = 0; i < FP_COUNT_OF(statuses); i++) {
        const int64_t count = counts->by_status[i];
        tally.requests += count;
        tally.errors += statuses[i] >= 400 ? count : 0;
    }
    return tally;
}

static void write_heading(api_buffer *out, const char *name, const char *type, const char *help)
{
    api_buffer_print(out, "# HELP fedplan_%s %s\n# TYPE fedplan_%s %s\n", name, help, name, type);
}

/* Writes the name and the route's labels. The caller may add labels, and closes the brace. */
static void write_series(api_buffer *out, const char *name, size_t route)
{
    const bool routed = route < api_route_count;
    api_buffer_print(out, "fedplan_%s{method=\"%s\",path=\"%s\"", name,
                     routed ? api_routes[route].method : "other",
                     routed ? api_routes[route].path : "other");
}

static void write_requests(api_buffer *out, const route_metrics *routes)
{
    write_heading(out, "requests_total", "counter", "Requests answered.");
    for (size_t route = 0; route <= api_route_count; route++) {
        for (size_t i = 0; i < FP_COUNT_OF(statuses); i++) {
            const int64_t count = routes[route].by_status[i];
            if (count == 0 && i > 0)
                continue;
            write_series(out, "requests_total", route);
            api_buffer_print(out, ",status=\"%u\"} %" PRId64 "\n", statuses[i], count);
        }
    }
}

static void write_durations(api_buffer *out, const route_metrics *counts, size_t route)
{
    int64_t count = 0;
    for (size_t i = 0; i < FP_COUNT_OF(counts->by_bucket); i++) {
        count += counts->by_bucket[i];
        write_series(out, "request_duration_seconds_bucket", route);
        if (i < FP_COUNT_OF(bucket_ends_us))
            api_buffer_print(out, ",le=\"%g\"} %" PRId64 "\n", (double)bucket_ends_us[i] / 1e6,
                             count);
        else
            api_buffer_print(out, ",le=\"+Inf\"} %" PRId64 "\n", count);
    }
    write_series(out, "request_duration_seconds_sum", route);
    api_buffer_print(out, "} %.6f\n", (double)counts->time_us / 1e6);
    write_series(out, "request_duration_seconds_count", route);
    api_buffer_print(out, "} %" PRId64 "\n", count);
}

static void write_single(api_buffer *out, const char *name, const char *type, int64_t value,
                         const char *help)
{
    write_heading(out, name, type, help);
    api_buffer_print(out, "fedplan_%s %" PRId64 "\n", name, value);
}

void metrics_write(const api_host *host, api_buffer *out)
{
    const server *self = (const server *)host;
    write_requests(out, self->routes);
    write_heading(out, "request_duration_seconds", "histogram",
                  "Time from a request's first line until its reply is ready.");
    for (size_t route = 0; route <= api_route_count; route++)
        write_durations(out, &self->routes[route], route);

    write_single(out, "memory_budget_bytes", "gauge", (int64_t)self->budget.limit_bytes,
                 "The memory that all requests together may hold.");
    write_single(out, "memory_used_bytes", "gauge", (int64_t)self->budget.used_bytes,
                 "The part of the budget that is held.");
    write_single(out, "requests_in_flight", "gauge", self->accepted_count,
                 "Requests being received, planned or sent.");
    write_single(out, "heavy_plans", "gauge", self->heavy.queue.plan_count,
                 "Heavy plans that run or wait for a thread.");
    write_single(out, "plans_abandoned_total", "counter", self->abandoned_count,
                 "Plans stopped because their callers had closed the connection.");
    write_single(out, "plans_timed_out_total", "counter", self->timed_out_count,
                 "Plans stopped at --max-plan-seconds.");
    write_single(out, "connections", "gauge", self->watchdog.open_count, "Open connections.");
    write_single(out, "connections_too_slow_total", "counter", self->watchdog.timed_out_count,
                 "Connections closed for missing a deadline.");
    write_single(out, "connections_evicted_total", "counter", self->watchdog.evicted_count,
                 "Connections closed to make room for new ones.");
}

#include "routes.h"

#include "endpoint.h"
#include "suggest.h"

#include <stdio.h>
#include <string.h>

extern const api_endpoint api_pool_size, api_flower_settings, api_get_topology, api_post_topology,
    api_cpu_pinning, api_delay_schedule, api_partition_balance, api_partition_split,
    api_allocation_plan, api_client_schedule, api_run_plan;
extern const api_endpoint api_get_stats, api_post_stats, api_delete_stats, api_stats_runs;
extern const api_endpoint api_healthz, api_readyz, api_metrics, api_version, api_static_file;

const api_route api_routes[] = {
    {"POST", "/v1/pool-size", &api_pool_size, API_ACCESS_READ},
    {"POST", "/v1/flower-settings", &api_flower_settings, API_ACCESS_READ},
    {"GET", "/v1/topology", &api_get_topology, API_ACCESS_READ},
    {"POST", "/v1/topology", &api_post_topology, API_ACCESS_READ},
    {"POST", "/v1/cpu-pinning", &api_cpu_pinning, API_ACCESS_READ},
    {"POST", "/v1/delay-schedule", &api_delay_schedule, API_ACCESS_READ},
    {"POST", "/v1/partition-balance", &api_partition_balance, API_ACCESS_READ},
    {"POST", "/v1/partition-split", &api_partition_split, API_ACCESS_READ},
    {"POST", "/v1/allocation-plan", &api_allocation_plan, API_ACCESS_READ},
    {"POST", "/v1/client-schedule", &api_client_schedule, API_ACCESS_READ},
    {"POST", "/v1/run-plan", &api_run_plan, API_ACCESS_READ},
    {"GET", "/stats", &api_get_stats, API_ACCESS_READ},
    {"POST", "/stats", &api_post_stats, API_ACCESS_WRITE},
    {"DELETE", "/stats", &api_delete_stats, API_ACCESS_WRITE},
    {"GET", "/stats/runs", &api_stats_runs, API_ACCESS_READ},
    {"GET", "/healthz", &api_healthz, API_ACCESS_PROBE},
    {"GET", "/readyz", &api_readyz, API_ACCESS_PROBE},
    {"GET", "/metrics", &api_metrics, API_ACCESS_READ},
    {"GET", "/version", &api_version, API_ACCESS_READ},
    {"GET", "/openapi.yaml", &api_static_file, API_ACCESS_READ},
    {"GET", "/", &api_static_file, API_ACCESS_PAGE},
    {"GET", "/dashboard/{file}", &api_static_file, API_ACCESS_PAGE},
};
const size_t api_route_count = FP_COUNT_OF(api_routes);

static bool has_path(const api_route *route, const char *target)
{
    const char *path = route->path;
    for (; *path && *path != '{' && *path == *target; path++)
        target++;
    return *path == '{' || (*path == '\0' && (*target == '\0' || *target == '?'));
}

const api_route *api_find_route(const char *method, const char *target)
{
    if (strcmp(method, "HEAD") == 0)
        method = "GET";
    for (const api_route *route = api_routes; route < api_routes + api_route_count; route++) {
        if (has_path(route, target) && strcmp(route->method, method) == 0)
            return route;
    }
    return NULL;
}

static void refuse_path(api_reply *reply, const char *target)
{
    char path[64];
    snprintf(path, sizeof path, "%.*s", (int)strcspn(target, "?"), target);
    api_suggester suggester = {.typed = path};
    for (size_t i = 0; i < api_route_count; i++) {
        if (api_routes[i].access != API_ACCESS_PAGE)
            api_offer_name(&suggester, api_routes[i].path);
    }
    char detail[192];
    if (suggester.nearest)
        snprintf(detail, sizeof detail, "there is no %s: did you mean %s?", path,
                 suggester.nearest);
    else
        snprintf(detail, sizeof detail, "there is no %s: /openapi.yaml lists the paths", path);
    api_refuse(reply, API_NOT_FOUND, detail);
}

void api_answer_unrouted(api_reply *reply, const char *method, const char *target)
{
    char allow[sizeof reply->allow] = "";
    for (const api_route *route = api_routes; route < api_routes + api_route_count; route++) {
        if (!has_path(route, target))
            continue;
        const size_t used_bytes = strlen(allow);
        snprintf(allow + used_bytes, sizeof allow - used_bytes, "%s%s%s", used_bytes ? ", " : "",
                 route->method, strcmp(route->method, "GET") == 0 ? ", HEAD" : "");
    }
    if (!allow[0]) {
        refuse_path(reply, target);
    } else if (strcmp(method, "OPTIONS") == 0) {
        reply->status = 204;
    } else {
        char detail[128];
        snprintf(detail, sizeof detail, "this path takes %s, not %.20s", allow, method);
        api_refuse(reply, API_METHOD_NOT_ALLOWED, detail);
    }
    memcpy(reply->allow, allow, sizeof allow);
}

/* Each route of the API. */
#include "endpoint.h"

extern const api_endpoint api_pool_size, api_flower_settings, api_get_topology, api_post_topology,
    api_cpu_pinning, api_delay_schedule, api_partition_balance, api_partition_split,
    api_allocation_plan, api_client_schedule, api_run_plan, api_run_progress, api_cluster_plan;
extern const api_endpoint api_get_stats, api_post_stats, api_delete_stats, api_stats_runs,
    api_stats_trace, api_stats_forecast;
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
    {"POST", "/v1/run-progress", &api_run_progress, API_ACCESS_READ},
    {"POST", "/v1/cluster-plan", &api_cluster_plan, API_ACCESS_READ},
    {"GET", "/stats", &api_get_stats, API_ACCESS_READ},
    {"POST", "/stats", &api_post_stats, API_ACCESS_WRITE},
    {"DELETE", "/stats", &api_delete_stats, API_ACCESS_WRITE},
    {"GET", "/stats/runs", &api_stats_runs, API_ACCESS_READ},
    {"GET", "/stats/trace", &api_stats_trace, API_ACCESS_READ},
    {"GET", "/stats/forecast", &api_stats_forecast, API_ACCESS_READ},
    {"GET", "/healthz", &api_healthz, API_ACCESS_PROBE},
    {"GET", "/readyz", &api_readyz, API_ACCESS_PROBE},
    {"GET", "/metrics", &api_metrics, API_ACCESS_READ},
    {"GET", "/version", &api_version, API_ACCESS_READ},
    {"GET", "/openapi.yaml", &api_static_file, API_ACCESS_READ},
    {"GET", "/", &api_static_file, API_ACCESS_PAGE},
    {"GET", "/dashboard/{file}", &api_static_file, API_ACCESS_PAGE},
};
const size_t api_route_count = FP_COUNT_OF(api_routes);

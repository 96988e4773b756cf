/* From a request's `nodes`, `ray` or `kubernetes`, or from this machine, to an fp_pool_spec. */
#ifndef API_CLUSTER_H
#define API_CLUSTER_H

#include "endpoint.h"

#include <fedplan/pool.h>

typedef struct api_cluster_request {
    fp_node *nodes;
    size_t node_count;
    json_t *ray;
    struct api_kubernetes_listings *kubernetes;
    json_t *gpu_memory;
    fp_amounts client;
    bool has_client;
    fp_amounts reserve;
} api_cluster_request;

extern const api_schema api_node_schema, api_client_schema, api_reserve_schema,
    api_kubernetes_schema;

/* For the table of a request that is, or begins with, an api_cluster_request. */
#define API_CLUSTER_FIELDS                                                                 \
    API_OBJECTS("nodes", api_cluster_request, nodes, node_count, &api_node_schema,         \
                .refuses_null = true),                                                     \
        API_OBJECT("client", api_cluster_request, client, &api_client_schema,              \
                   .given = API_GIVEN(api_cluster_request, has_client)),                   \
        API_OBJECT("reserve", api_cluster_request, reserve, &api_reserve_schema),          \
        API_JSON("ray", api_cluster_request, ray, .refuses_null = true),                   \
        API_POINTER("kubernetes", api_cluster_request, kubernetes, &api_kubernetes_schema, \
                    .refuses_null = true),                                                 \
        API_JSON("gpu_memory", api_cluster_request, gpu_memory)

typedef struct api_cluster {
    fp_pool_spec spec;
    const char *source;      /* "nodes", "ray", "kubernetes" or "this-machine" */
    fp_node *nodes;          /* the spec's, for an importer to fill */
    const char **gpu_models; /* for each node, where a listing names it; may be NULL */
    const char *nodes_at;    /* the path of an imported list of nodes, if it is a list */
    bool client_is_pod;
} api_cluster;

fp_status api_load_cluster(api_cluster *cluster, const api_cluster_request *request,
                           api_call *call);

/* Passes a planner's status on, and moves its error from the spec to the request's own fields. */
fp_status api_trace_error(fp_status status, const api_cluster *cluster, fp_context *context);

/* The importers. Each finds the request's client in the spec, and fills in the nodes. */
fp_status api_import_ray(api_cluster *cluster, json_t *listing, fp_context *context);
fp_status api_import_kubernetes(api_cluster *cluster, const api_cluster_request *request,
                                fp_context *context);

#endif

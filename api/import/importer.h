/* What a cluster format is: the request that it reads, and the nodes that it gives. */
#ifndef API_IMPORTER_H
#define API_IMPORTER_H

#include "endpoint.h"

#include <fedplan/pool.h>

typedef struct api_client {
    fp_amounts amounts;
    bool has_memory; /* so that a typed 0 wins over a pilot */
    bool has_gpu_memory;
    bool has_num_gpus;
} api_client;

/* Each member that a user types is an amount or a percentage. See fp_pool_spec. */
typedef struct api_reserve {
    fp_amounts amounts;
    fp_amounts percent;
    const fp_gpu_reserve *gpus;
    size_t gpu_count;
} api_reserve;

/* Each format's member is a pointer, which is NULL when the request does not use that format. */
typedef struct api_cluster_request {
    fp_node *nodes;
    size_t node_count;
    json_t *ray;
    struct api_kubernetes_listings *kubernetes;
    struct api_slurm_listings *slurm;
    json_t *kuberay;
    json_t *gpu_memory;
    const char *nvidia_smi; /* of this machine */
    api_client client;
    bool has_client;
    api_reserve reserve;
    bool clients_are_actors; /* set by the endpoint: Ray places them, whatever runs Ray */
} api_cluster_request;

typedef struct api_importer api_importer;

typedef struct api_cluster {
    fp_pool_spec spec;
    const api_importer *importer;
    fp_node *nodes;          /* the spec's, for an importer to fill */
    const char **gpu_models; /* for each node, where a listing names it; may be NULL */
    /* May be NULL. For each node, NULL or the model of each of its GPUs, which may be NULL. */
    const char *const **mixed_gpu_models;
    const char *nodes_at;  /* the path of the list or text that the nodes came from, or NULL */
    const char *client_at; /* the path of what stands in for `client`, or NULL */
    void *details;         /* the importer's own */
} api_cluster;

struct api_importer {
    const char *key; /* of its member in a request, and the reply's `cluster` */
    /* Finds the request's client in cluster->spec, and fills in the nodes. */
    fp_status (*import)(api_cluster *cluster, const api_cluster_request *request, api_call *call);
    /* Optional. Runs last, once cluster->spec has its GPU memory and its reserve. */
    fp_status (*finish)(api_cluster *cluster, const api_cluster_request *request, api_call *call);
    /* The path that node `index` came from. NULL if a planner's own paths fit the request. */
    fp_path (*place_of)(const api_cluster *cluster, size_t index);
    /* Optional, for a format that is text: the line, from 1, on which node `index` starts. */
    size_t (*line_of)(const api_cluster *cluster, size_t index);
    bool runs_ray; /* Ray has started there already, so Flower cannot pass it init-args */
};

/* A place_of for nodes that are the entries of the list at nodes_at. */
static inline fp_path api_place_in_list(const api_cluster *cluster, size_t index)
{
    return fp_at("%s/%zu", cluster->nodes_at, index);
}

#endif

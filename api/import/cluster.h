/* From a request's cluster, in any format, or from this machine, to an fp_pool_spec. */
#ifndef API_CLUSTER_H
#define API_CLUSTER_H

#include "importer.h"
#include "kubernetes/listings.h"
#include "reserve.h"
#include "slurm/listings.h"
#include "typed.h"

/* For the table of a request that is, or begins with, an api_cluster_request. */
#define API_CLUSTER_FIELDS                                                                        \
    API_LIST("nodes", api_cluster_request, nodes, node_count, fp_node, api_decode_node,           \
             .schema = &api_node_schema, .refuses_null = true),                                   \
        API_OBJECT("client", api_cluster_request, client, api_client_schema,                      \
                   .given = API_GIVEN(api_cluster_request, has_client)),                          \
        API_OBJECT("reserve", api_cluster_request, reserve, api_reserve_schema),                  \
        API_JSON("ray", api_cluster_request, ray, .refuses_null = true),                          \
        API_FIELD("kubernetes", api_cluster_request, kubernetes, api_decode_kubernetes,           \
                  .schema = &api_kubernetes_schema, .refuses_null = true),                        \
        API_POINTER("slurm", api_cluster_request, slurm, api_slurm_schema, .refuses_null = true), \
        API_JSON("kuberay", api_cluster_request, kuberay, .refuses_null = true),                  \
        API_TEXT("nvidia_smi", api_cluster_request, nvidia_smi, .refuses_null = true),            \
        API_JSON("gpu_memory", api_cluster_request, gpu_memory)

fp_status api_load_cluster(api_cluster *cluster, const api_cluster_request *request,
                           api_call *call);

/* fp_check_pool_units for a cluster, with `spec` in place of its own. api_load_cluster calls it. */
fp_status api_check_units(const fp_pool_spec *spec, const api_cluster *cluster,
                          const api_cluster_request *request, fp_context *context);

/* Passes a planner's status on, and moves its error from the spec to the request's own fields. */
fp_status api_place_error(fp_status status, const api_cluster *cluster, fp_context *context);

/*
 * The same for a planner's remarks since `mark`: those about a listing's node point at the listing.
 * `parent` is the path that they stand under by now, such as "flower", or "".
 */
void api_place_remarks(const api_cluster *cluster, size_t mark, const char *parent,
                       fp_context *context);

#endif

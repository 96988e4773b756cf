#include "cluster.h"

#include "gpus/gpu_memory.h"
#include "kuberay/manifest.h"
#include "machine.h"
#include "ray.h"

#include <stdlib.h>
#include <string.h>

/* A format is a row here, and a field in API_CLUSTER_FIELDS. */
static const struct format {
    const api_importer *importer;
    size_t member_offset;
} formats[] = {
    {&api_nodes_importer, offsetof(api_cluster_request, nodes)},
    {&api_ray_importer, offsetof(api_cluster_request, ray)},
    {&api_kubernetes_importer, offsetof(api_cluster_request, kubernetes)},
    {&api_slurm_importer, offsetof(api_cluster_request, slurm)},
    {&api_kuberay_importer, offsetof(api_cluster_request, kuberay)},
};

static bool is_given(const struct format *format, const api_cluster_request *request)
{
    const void *member;
    memcpy(&member, (const char *)request + format->member_offset, sizeof member);
    return member != NULL;
}

static fp_status choose_importer(const api_importer **importer, const api_cluster_request *request,
                                 fp_context *context)
{
    *importer = &api_this_machine_importer;
    size_t given = 0;
    for (size_t i = 0; i < FP_COUNT_OF(formats); i++) {
        if (is_given(&formats[i], request)) {
            *importer = formats[i].importer;
            given++;
        }
    }
    if (given <= 1)
        return FP_OK;
    return fp_fail(context, FP_INVALID, fp_at("%s", (*importer)->key),
                   "is a second cluster: give one of \"nodes\", \"ray\", \"kubernetes\", \"slurm\" "
                   "and \"kuberay\"");
}

fp_status api_check_units(const fp_pool_spec *spec, const api_cluster *cluster,
                          const api_cluster_request *request, fp_context *context)
{
    /* No tool lists a GPU of under 1 MiB, so such an amount was typed. */
    const fp_typed_amounts typed = {.client = !cluster->client_at,
                                    .node_memory = request->nodes != NULL,
                                    .node_gpu_memory = true};
    return api_place_error(fp_check_pool_units(spec, typed, context), cluster, context);
}

static fp_status add_gpu_memory(api_cluster *cluster, const api_cluster_request *request,
                                fp_context *context)
{
    FP_TRY_IN(context, fp_at("gpu_memory"), api_add_gpu_memory(cluster, request, context));
    const fp_status status = api_check_units(&cluster->spec, cluster, request, context);
    /* The nodes passed this check before, so an amount that fails it now came from beside them. */
    if (status == FP_AMBIGUOUS_UNIT && fp_unnest_error(context, "nodes")) {
        context->error.pointer[0] = '\0';
        fp_nest_error(context, fp_at("gpu_memory"));
    }
    return status;
}

fp_status api_load_cluster(api_cluster *cluster, const api_cluster_request *request, api_call *call)
{
    fp_context *context = call->context;
    const api_client *client = request->has_client ? &request->client : &api_default_client;
    *cluster = (api_cluster){.spec.client = client->amounts};
    FP_TRY(choose_importer(&cluster->importer, request, context));
    if (request->nvidia_smi && cluster->importer != &api_this_machine_importer)
        return fp_fail(context, FP_INVALID, fp_at("nvidia_smi"),
                       "describes the machine that fedplan runs on, so it cannot stand beside "
                       "\"%s\": put it on a node of \"nodes\", or give \"gpu_memory\"",
                       cluster->importer->key);
    FP_TRY(cluster->importer->import(cluster, request, call));
    cluster->spec.nodes = cluster->nodes;
    FP_TRY(api_apply_gpu_models(cluster, context));
    if (request->clients_are_actors)
        cluster->spec.scheduler = FP_SCHEDULER_RAY;
    FP_TRY(api_apply_reserve(&cluster->spec, &request->reserve, context));
    FP_TRY(api_check_units(&cluster->spec, cluster, request, context));
    if (request->gpu_memory)
        FP_TRY(add_gpu_memory(cluster, request, context));
    if (!cluster->importer->finish)
        return FP_OK;
    return api_place_error(cluster->importer->finish(cluster, request, call), cluster, context);
}

/* A listing has other names for a node's members, so the pointer stops at the node. */
static void place_at_node(const api_cluster *cluster, fp_context *context)
{
    const fp_error error = context->error;
    const api_importer *importer = cluster->importer;
    context->error.pointer[0] = '\0';
    if (strstr(error.pointer, "/gpu_memory")) {
        fp_nest_error(context, fp_at("gpu_memory"));
    } else if (!error.pointer[0]) {
        fp_nest_error(context, fp_at("%s", cluster->nodes_at ? cluster->nodes_at : ""));
    } else {
        const size_t index = strtoul(error.pointer + 1, NULL, 10);
        if (importer->line_of)
            fp_set_error(context, FP_HERE, "line %zu: %s", importer->line_of(cluster, index),
                         error.message);
        fp_nest_error(context, importer->place_of(cluster, index));
    }
}

fp_status api_place_error(fp_status status, const api_cluster *cluster, fp_context *context)
{
    if (status == FP_OK || !cluster->importer->place_of)
        return status;
    if (cluster->client_at && fp_unnest_error(context, "client")) {
        context->error.pointer[0] = '\0';
        fp_nest_error(context, fp_at("%s", cluster->client_at));
    } else if (fp_unnest_error(context, "nodes")) {
        place_at_node(cluster, context);
    }
    return status;
}

void api_place_remarks(const api_cluster *cluster, size_t mark, const char *parent,
                       fp_context *context)
{
    const char *slash = parent[0] ? "/" : "";
    if (cluster->client_at)
        fp_point_remarks(context, mark, fp_at("%s%sclient", parent, slash).text,
                         fp_at("%s%s%s", parent, slash, cluster->client_at));
    if (cluster->importer->place_of)
        fp_point_remarks(context, mark, fp_at("%s%snodes", parent, slash).text,
                         cluster->nodes_at ? fp_at("%s%s%s", parent, slash, cluster->nodes_at)
                                           : fp_at("%s", parent));
}

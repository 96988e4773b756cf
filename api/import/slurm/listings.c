#include "listings.h"

#include "read/suggest.h"

#include <inttypes.h>
#include <string.h>

static const api_field listing_fields[] = {
    API_TEXT("nodes", api_slurm_listings, nodes, .required = true),
    API_TEXT("partitions", api_slurm_listings, partitions, .refuses_null = true),
    API_TEXT("partition", api_slurm_listings, partition),
    API_TEXT("qos", api_slurm_listings, qos),
    API_TEXT("associations", api_slurm_listings, associations),
    API_TEXT("user", api_slurm_listings, user),
    API_TEXT("cluster", api_slurm_listings, cluster),
    API_TEXT("account", api_slurm_listings, account),
    API_TEXT("use_qos", api_slurm_listings, use_qos),
};
API_SCHEMA(api_slurm_schema, "Slurm", api_slurm_listings, listing_fields);

static fp_status choose_partition(api_slurm_cluster *slurm, const char *name, fp_context *context)
{
    /* sinfo puts a star after the default partition, and people copy it. */
    const size_t name_bytes = strcspn(name, "*");
    api_suggester suggester = {.typed = name};
    for (size_t i = 0; i < slurm->partition_count; i++) {
        const char *listed = slurm->partitions[i].limits.name;
        if (strncmp(listed, name, name_bytes) == 0 && listed[name_bytes] == '\0' &&
            strlen(name) <= name_bytes + 1) {
            slurm->chosen = &slurm->partitions[i];
            return FP_OK;
        }
        api_offer_name(&suggester, listed);
    }
    if (slurm->partition_count == 0)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "cannot be found, since no node lists its Partitions=: add the output of "
                       "`scontrol show partitions` as \"partitions\"");
    return fp_fail(context, FP_INVALID, FP_HERE, "cannot be \"%.60s\": the partitions are %s", name,
                   suggester.names);
}

static fp_status read_listings(api_slurm_cluster *slurm, size_t *node_count,
                               const api_slurm_listings *listings, fp_context *context)
{
    FP_TRY_IN(context, fp_at("nodes"),
              api_read_slurm_nodes(&slurm->nodes, node_count, listings->nodes, context));
    if (listings->partitions)
        FP_TRY_IN(context, fp_at("partitions"),
                  api_read_slurm_partitions(&slurm->partitions, &slurm->partition_count,
                                            listings->partitions, context));
    else
        FP_TRY_IN(context, fp_at("nodes"),
                  api_gather_slurm_partitions(&slurm->partitions, &slurm->partition_count,
                                              slurm->nodes, *node_count, context));
    if (listings->partition)
        FP_TRY_IN(context, fp_at("partition"),
                  choose_partition(slurm, listings->partition, context));
    return FP_OK;
}

static fp_status name_gpu_models(api_cluster *cluster, size_t index, const api_slurm_node *listed,
                                 fp_context *context)
{
    if (listed->layout.gpu_type_count == 1)
        cluster->gpu_models[index] = listed->layout.gpus[0].type;
    if (listed->layout.gpu_type_count <= 1)
        return FP_OK;
    const char **models;
    FP_TRY(FP_ALLOC(context, models, listed->node.num_gpus));
    cluster->mixed_gpu_models[index] = models;
    for (size_t type = 0; type < listed->layout.gpu_type_count; type++) {
        for (int64_t i = 0; i < listed->layout.gpus[type].count; i++)
            *models++ = listed->layout.gpus[type].type;
    }
    return FP_OK;
}

/* Where some nodes list their partitions, a node that lists none is in none. */
static void exclude_unassigned(api_cluster *cluster, const api_slurm_cluster *slurm)
{
    size_t assigned = 0;
    for (size_t i = 0; i < cluster->spec.node_count; i++)
        assigned += slurm->nodes[i].partitions != NULL;
    for (size_t i = 0; assigned > 0 && i < cluster->spec.node_count; i++) {
        if (!slurm->nodes[i].partitions && !cluster->nodes[i].excluded)
            cluster->nodes[i].excluded = "partition: it is in none";
    }
}

static fp_status keep_to_partition(api_cluster *cluster, const api_slurm_cluster *slurm,
                                   fp_context *context)
{
    const fp_slurm_partition *limits = &slurm->chosen->limits;
    const char *outside;
    FP_TRY(fp_format(&outside, context, "partition: it is not in \"%s\"", limits->name));
    for (size_t i = 0; i < cluster->spec.node_count; i++) {
        fp_node *node = &cluster->nodes[i];
        bool inside;
        FP_TRY(api_slurm_partition_has(&inside, slurm->chosen, &slurm->nodes[i], context));
        if (!inside)
            node->excluded = outside;
        else if (!node->excluded)
            node->excluded = limits->closed;
        fp_slurm_limit_node(node, limits);
    }
    return FP_OK;
}

static fp_status import_slurm(api_cluster *cluster, const api_cluster_request *request,
                              api_call *call)
{
    fp_context *context = call->context;
    api_slurm_cluster *slurm;
    size_t count;
    FP_TRY(FP_ALLOC(context, slurm, 1));
    FP_TRY_IN(context, fp_at("slurm"), read_listings(slurm, &count, request->slurm, context));
    cluster->details = slurm;
    cluster->nodes_at = "slurm/nodes";
    cluster->spec.node_count = count;
    FP_TRY(FP_ALLOC(context, cluster->nodes, count));
    FP_TRY(FP_ALLOC(context, cluster->gpu_models, count));
    FP_TRY(FP_ALLOC(context, cluster->mixed_gpu_models, count));
    for (size_t i = 0; i < count; i++) {
        cluster->nodes[i] = slurm->nodes[i].node;
        FP_TRY(name_gpu_models(cluster, i, &slurm->nodes[i], context));
    }
    if (slurm->chosen)
        return keep_to_partition(cluster, slurm, context);
    exclude_unassigned(cluster, slurm);
    return FP_OK;
}

static fp_status warn_of_limits(api_cluster *cluster, const api_cluster_request *request,
                                api_call *call)
{
    const api_slurm_cluster *slurm = cluster->details;
    if (request->slurm->keeps_to_limits)
        return FP_OK;
    const api_slurm_listings *listings = request->slurm;
    if (listings->qos || listings->associations || listings->user || listings->cluster ||
        listings->account || listings->use_qos)
        FP_TRY(fp_warn_at(call->context, fp_at("slurm"), FP_CODE(ignored_field),
                          "This counts whole nodes, whatever your account and QOS allow. Only "
                          "/v1/cluster-plan reads their limits."));
    if (!slurm->chosen && listings->partitions)
        return fp_warn_at(
            call->context, fp_at("slurm/partitions"), FP_CODE(ignored_field),
            "\"partitions\" has no effect without \"partition\", so this counts all "
            "nodes with no partition's limits. Name the one that the job will run in.");
    if (!slurm->chosen)
        return FP_OK;
    const fp_slurm_partition *limits = &slurm->chosen->limits;
    int64_t usable = 0;
    for (size_t i = 0; i < cluster->spec.node_count; i++)
        usable += !cluster->nodes[i].excluded;
    if (limits->max_nodes == 0 || usable <= limits->max_nodes)
        return FP_OK;
    return fp_warn_at(call->context, fp_at("slurm/partition"), FP_CODE(partition_node_limit),
                      "This counts %" PRId64 " nodes, but one job in \"%s\" may have only %" PRId64
                      " (MaxNodes). /v1/cluster-plan keeps to that limit, and writes the script.",
                      usable, limits->name, limits->max_nodes);
}

static fp_path place_of_node(const api_cluster *cluster, size_t index)
{
    (void)index;
    return fp_at("%s", cluster->nodes_at);
}

static size_t line_of_node(const api_cluster *cluster, size_t index)
{
    const api_slurm_cluster *slurm = cluster->details;
    return slurm->nodes[index].line;
}

const api_importer api_slurm_importer = {.key = "slurm",
                                         .import = import_slurm,
                                         .finish = warn_of_limits,
                                         .place_of = place_of_node,
                                         .line_of = line_of_node};

#include "manifest.h"

#include "document.h"
#include "group.h"

#include <fedplan/decimal.h>
#include <fedplan/limits.h>

typedef struct cluster_spec {
    json_t *head;
    json_t *workers;
    bool autoscales;
    bool suspended;
} cluster_spec;

static const api_field spec_fields[] = {
    API_JSON("headGroupSpec", cluster_spec, head, .required = true),
    API_JSON("workerGroupSpecs", cluster_spec, workers),
    API_FLAG("enableInTreeAutoscaling", cluster_spec, autoscales),
    API_FLAG("suspend", cluster_spec, suspended),
};
static API_SCHEMA(spec_schema, NULL, cluster_spec, spec_fields, .open = true);

/* The first group that each warning applies to. */
typedef struct doubts {
    api_kuberay_group growing, rounded, unlimited, self_started, overwritten, claiming, tiny;
} doubts;

static fp_path group_at(size_t index)
{
    return index == 0 ? fp_at("headGroupSpec") : fp_at("workerGroupSpecs/%zu", index - 1);
}

static void keep_first(api_kuberay_group *first, const api_kuberay_group *group, bool applies)
{
    if (applies && !first->node.name)
        *first = *group;
}

static void gather_doubts(doubts *found, const api_kuberay_group *group, const cluster_spec *spec,
                          const fp_amounts *client)
{
    const fp_node *node = &group->node;
    const bool takes_clients = node->count > 0 && node->num_cpus > 0;
    keep_first(&found->growing, group, spec->autoscales && group->can_grow);
    keep_first(&found->rounded, group, takes_clients && group->fractional_cpus > 0);
    keep_first(&found->unlimited, group,
               takes_clients && client->memory > 0 && !group->lists_memory);
    keep_first(&found->self_started, group, node->count > 0 && group->starts_ray_itself);
    keep_first(&found->overwritten, group,
               node->count > 0 && group->overwrites_command && !group->starts_ray_itself);
    keep_first(&found->claiming, group,
               takes_clients && group->claims_devices && node->num_gpus == 0);
    keep_first(&found->tiny, group, takes_clients && group->lists_memory && node->memory < 0x1p20);
}

static fp_status warn_of(const doubts *found, fp_context *context)
{
    if (found->growing.node.name)
        FP_TRY(fp_warn(context, FP_CODE(autoscaling),
                       "The autoscaler may add pods to group \"%.100s\", but Flower sizes its pool "
                       "once, from the pods that run when it starts. Set replicas and minReplicas "
                       "to the number that you want.",
                       found->growing.node.name));
    if (found->rounded.node.name)
        FP_TRY(fp_warn(context, FP_CODE(cpu_rounded_up),
                       "Group \"%.100s\" has %s CPUs for each pod, which KubeRay tells Ray are %s, "
                       "so its clients get less than they ask for. Set cpu to a whole number.",
                       found->rounded.node.name, fp_show_real(found->rounded.fractional_cpus).text,
                       fp_show_real(found->rounded.node.num_cpus).text));
    if (found->unlimited.node.name)
        FP_TRY(fp_warn(context, FP_CODE(memory_not_counted),
                       "Group \"%.100s\" has no memory limit, so it counts as holding no client, "
                       "though Ray may put some there. Set resources.limits.memory; KubeRay does "
                       "not read the request.",
                       found->unlimited.node.name));
    if (found->tiny.node.name)
        FP_TRY(fp_warn(context, FP_CODE(ambiguous_unit),
                       "Group \"%.100s\" has under 1 MiB of memory beside its object store. Check "
                       "the unit: a bare number is bytes, and \"m\" is a thousandth of a byte.",
                       found->tiny.node.name));
    if (found->self_started.node.name)
        FP_TRY(fp_warn(context, FP_CODE(constraint_not_applied),
                       "Group \"%.100s\" runs a `ray start` of its own, whose flags are not read. "
                       "If they set resources, give the running cluster's listing as \"ray\".",
                       found->self_started.node.name));
    if (found->overwritten.node.name)
        FP_TRY(
            fp_warn(context, FP_CODE(constraint_not_applied),
                    "With ray.io/overwrite-container-cmd, group \"%.100s\" starts Ray by its own "
                    "command, which may give it other resources than were counted. Give the "
                    "running cluster's listing as \"ray\".",
                    found->overwritten.node.name));
    if (found->claiming.node.name)
        FP_TRY(fp_warn(context, FP_CODE(constraint_not_applied),
                       "Group \"%.100s\" gets devices by resource claims, so it counts as having "
                       "no GPU. If they are GPUs, set num-gpus in its rayStartParams.",
                       found->claiming.node.name));
    return FP_OK;
}

static fp_status decode_spec(cluster_spec *spec, json_t *value, fp_context *context)
{
    if (!value)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "is required. For a job that selects a running cluster, give that "
                       "RayCluster");
    FP_TRY(api_decode_object(spec, value, &spec_schema, context));
    if (spec->workers && !json_is_array(spec->workers))
        FP_TRY_IN(context, fp_at("workerGroupSpecs"),
                  api_wrong_type(context, spec->workers, "a list of groups"));
    if (json_array_size(spec->workers) >= FP_MAX_NODES)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("workerGroupSpecs"),
                       "passes the limit of %d groups", FP_MAX_NODES);
    return FP_OK;
}

/* A refusal has no warnings, so it must itself say why claimed GPUs were not counted. */
static void explain_missing_gpus(api_cluster *cluster)
{
    const fp_amounts *client = &cluster->spec.client;
    double gpus = 0;
    for (size_t i = 0; i < cluster->spec.node_count; i++)
        gpus += (double)cluster->nodes[i].count * cluster->nodes[i].num_gpus;
    if (gpus == 0 && client->num_gpus + client->gpu_memory > 0)
        cluster->spec.why_empty = "needs a GPU, and the pods get devices only by resource claims, "
                                  "which name no count: set num-gpus in their rayStartParams";
}

static fp_status read_groups(api_cluster *cluster, const api_kuberay_document *document,
                             fp_context *context)
{
    cluster_spec spec;
    FP_TRY(decode_spec(&spec, document->spec, context));
    const size_t count = cluster->spec.node_count = 1 + json_array_size(spec.workers);
    FP_TRY(FP_ALLOC(context, cluster->nodes, count));
    FP_TRY(FP_ALLOC(context, cluster->gpu_models, count));
    doubts found = {0};
    for (size_t i = 0; i < count; i++) {
        api_kuberay_group group;
        FP_TRY(fp_check_stop(context));
        FP_TRY_IN(context, group_at(i),
                  api_read_kuberay_group(&group,
                                         i ? json_array_get(spec.workers, i - 1) : spec.head,
                                         i == 0, &cluster->spec.client.resources, context));
        group.overwrites_command |= api_kuberay_overwrites_command(document->manifest);
        if (spec.suspended)
            group.node.excluded = "suspended: the cluster has suspend set to true";
        cluster->nodes[i] = group.node;
        cluster->gpu_models[i] = group.gpu_model;
        gather_doubts(&found, &group, &spec, &cluster->spec.client);
    }
    if (found.claiming.node.name)
        explain_missing_gpus(cluster);
    return warn_of(&found, context);
}

static fp_path group_in_document(const api_cluster *cluster, size_t index)
{
    const api_kuberay_document *document = cluster->details;
    return fp_at("/%.100s/%.60s", document->spec_at.text, group_at(index).text);
}

static fp_path place_in_json(const api_cluster *cluster, size_t index)
{
    return fp_at("kuberay%.170s", group_in_document(cluster, index).text);
}

static fp_path place_in_yaml(const api_cluster *cluster, size_t index)
{
    (void)index;
    return fp_at("%s", cluster->nodes_at);
}

static size_t line_in_yaml(const api_cluster *cluster, size_t index)
{
    const api_kuberay_document *document = cluster->details;
    return api_yaml_line(&document->yaml, document->root, group_in_document(cluster, index).text);
}

/* Takes the importer's place once the manifest turns out to be text, so that errors name lines. */
static const api_importer yaml_importer = {
    .key = "kuberay", .place_of = place_in_yaml, .line_of = line_in_yaml, .runs_ray = true};

static fp_status read_manifest(api_cluster *cluster, json_t *given, fp_context *context)
{
    api_kuberay_document *document;
    FP_TRY(FP_ALLOC(context, document, 1));
    FP_TRY(api_find_kuberay_document(document, given, context));
    cluster->details = document;
    cluster->nodes_at = "kuberay";
    if (document->yaml.documents)
        cluster->importer = &yaml_importer;
    const fp_status status = read_groups(cluster, document, context);
    if (status != FP_OK)
        fp_nest_error(context, document->spec_at);
    return api_place_yaml_error(status, &document->yaml, document->root, context);
}

static fp_status import_kuberay(api_cluster *cluster, const api_cluster_request *request,
                                api_call *call)
{
    FP_TRY_IN(call->context, fp_at("kuberay"),
              read_manifest(cluster, request->kuberay, call->context));
    return FP_OK;
}

const api_importer api_kuberay_importer = {
    .key = "kuberay", .import = import_kuberay, .place_of = place_in_json, .runs_ray = true};

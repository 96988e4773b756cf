#include "listings.h"

#include "objects.h"
#include "read/json_heap.h"

#include <fedplan/quantity.h>

#include <string.h>

static const api_field listing_fields[] = {
    API_JSON("nodes", api_kubernetes_listings, nodes, .required = true, .refuses_null = true),
    API_JSON("pods", api_kubernetes_listings, pods),
    API_JSON("pod", api_kubernetes_listings, pod),
};
API_SCHEMA(api_kubernetes_schema, "Kubernetes", api_kubernetes_listings, listing_fields);

static fp_status wrap_in_list(void *object)
{
    *(json_t **)object = json_pack("[O]", *(json_t **)object);
    return FP_OK;
}

/* kubectl prints a List, or the object itself when it is asked for one by name. */
static fp_status find_items(json_t **items, json_t *listing)
{
    *items = json_object_get(listing, "items");
    if (*items)
        return FP_OK;
    *items = listing;
    return json_object_get(listing, "metadata") ? api_build_json(wrap_in_list, items) : FP_OK;
}

/* Moves an error from "/nodes/3/..." to where that item stands in the listing. */
static void trace_to_listing(const char *name, const json_t *listing, fp_context *context)
{
    if (!fp_unnest_error(context, name))
        return;
    if (json_object_get(listing, "items"))
        fp_nest_error(context, fp_at("items"));
    else if (json_is_object(listing))
        fp_unnest_error(context, "0");
    fp_nest_error(context, fp_at("kubernetes/%s", name));
}

static fp_status read_listing(fp_kubernetes_spec *spec, json_t *listing, const api_field *list,
                              fp_context *context)
{
    json_t *items;
    FP_TRY(find_items(&items, listing));
    if (!json_is_array(items))
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "must be the output of `kubectl get %s -o json`, as JSON and not as text",
                       list->name);
    FP_TRY(api_decode_list((char *)spec + list->offset, items, list, context));
    if (json_string_length(json_object_get(json_object_get(listing, "metadata"), "continue")) == 0)
        return FP_OK;
    return fp_warn(
        context, FP_CODE(listing_truncated),
        "This is one page of a longer listing, so the count may be wrong. `kubectl get %s "
        "-o json` joins the pages.",
        list->name);
}

/* A bare spec, a Pod, or a workload with a template. `at` becomes the path to the spec. */
static json_t *find_pod_spec(fp_path *at, json_t *pod)
{
    static const char *const wrappers[] = {"spec", "jobTemplate", "spec", "template", "spec"};
    *at = fp_at("kubernetes/pod");
    for (size_t i = 0; i < FP_COUNT_OF(wrappers) && !json_object_get(pod, "containers"); i++) {
        if (json_object_get(pod, wrappers[i])) {
            pod = json_object_get(pod, wrappers[i]);
            *at = fp_at("%.100s/%s", at->text, wrappers[i]);
        }
    }
    return pod;
}

static fp_status warn_of_running_pods(const fp_kubernetes_spec *spec, json_t *pods,
                                      fp_context *context)
{
    json_t *items;
    FP_TRY(find_items(&items, pods));
    for (size_t i = 0; i < spec->pod_count; i++) {
        if (!spec->pods[i].finished && api_pod_repels_others(json_array_get(items, i)))
            return fp_warn(context, FP_CODE(constraint_not_applied),
                           "The count leaves out the anti-affinity of running pods. If it selects "
                           "your clients, fewer may fit.");
    }
    return FP_OK;
}

static fp_status build_pool(api_cluster *cluster, fp_kubernetes_spec *spec,
                            const api_kubernetes_listings *given, fp_context *context)
{
    static const api_field nodes = API_LIST("nodes", fp_kubernetes_spec, nodes, node_count,
                                            fp_kubernetes_node, api_decode_kubernetes_node);
    static const api_field pods =
        API_LIST("pods -A", fp_kubernetes_spec, pods, pod_count, fp_pod, api_decode_pod);
    FP_TRY_IN(context, fp_at("nodes"), read_listing(spec, given->nodes, &nodes, context));
    if (given->pods) {
        FP_TRY_IN(context, fp_at("pods"), read_listing(spec, given->pods, &pods, context));
        FP_TRY(warn_of_running_pods(spec, given->pods, context));
    }
    if (given->pod) {
        json_t *pod_spec = find_pod_spec(&(fp_path){""}, given->pod);
        fp_pod *pod;
        FP_TRY(FP_ALLOC(context, pod, 1));
        FP_TRY_IN(context, fp_at("pod"), api_decode_pod_spec(pod, pod_spec, NULL, context));
        FP_TRY(api_warn_of_constraints(pod_spec, context));
        spec->pod = pod;
    }
    return fp_kubernetes_pool(&cluster->spec, &cluster->nodes, spec, context);
}

/* NVIDIA's feature discovery sets these labels, with the memory in MiB. */
static fp_status read_gpu_labels(api_cluster *cluster, const fp_kubernetes_spec *spec,
                                 fp_context *context)
{
    FP_TRY(FP_ALLOC(context, cluster->gpu_models, spec->node_count));
    for (size_t i = 0; i < spec->node_count; i++) {
        const fp_labels *labels = &spec->nodes[i].labels;
        cluster->gpu_models[i] = fp_label_value(labels, "nvidia.com/gpu.product");
        const char *memory = fp_label_value(labels, "nvidia.com/gpu.memory");
        double mebibytes;
        if (memory && !memory[strspn(memory, "0123456789")] &&
            fp_parse_amount(&mebibytes, memory, context) == FP_OK)
            cluster->nodes[i].gpu_memory.each = mebibytes * (1 << 20);
    }
    return FP_OK;
}

static fp_status import_kubernetes(api_cluster *cluster, const api_cluster_request *request,
                                   api_call *call)
{
    fp_context *context = call->context;
    const api_kubernetes_listings *given = request->kubernetes;
    if (given->pod && request->has_client)
        return fp_fail(
            context, FP_INVALID, fp_at("client"),
            "cannot be given with \"kubernetes/pod\", which stands in for it: give one of them");
    fp_kubernetes_spec spec = {.client = cluster->spec.client};
    const fp_status status = build_pool(cluster, &spec, given, context);
    if (status != FP_OK) {
        trace_to_listing("nodes", given->nodes, context);
        trace_to_listing("pods", given->pods, context);
        fp_path pod_at;
        find_pod_spec(&pod_at, given->pod);
        if (fp_unnest_error(context, "pod"))
            fp_nest_error(context, pod_at);
        return status;
    }
    cluster->nodes_at =
        json_object_get(given->nodes, "items") ? "kubernetes/nodes/items" : "kubernetes/nodes";
    cluster->client_at = given->pod ? "kubernetes/pod" : NULL;
    return read_gpu_labels(cluster, &spec, context);
}

const api_importer api_kubernetes_importer = {
    .key = "kubernetes", .import = import_kubernetes, .place_of = api_place_in_list};

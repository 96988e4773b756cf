#include "listings.h"

#include "client_pod.h"
#include "gaps.h"
#include "gpu_labels.h"
#include "objects.h"
#include "read/json_heap.h"

static const api_field listing_fields[] = {
    API_JSON("nodes", api_kubernetes_listings, nodes, .required = true, .refuses_null = true),
    API_JSON("pods", api_kubernetes_listings, pods),
    API_JSON("pod", api_kubernetes_listings, pod),
    API_JSON("quotas", api_kubernetes_listings, quotas),
    API_JSON("namespaces", api_kubernetes_listings, namespaces),
};
API_SCHEMA(api_kubernetes_schema, "Kubernetes", api_kubernetes_listings, listing_fields);

fp_status api_decode_kubernetes(void *member, json_t *value, const api_field *field,
                                fp_context *context)
{
    FP_TRY(api_decode_pointer(member, value, field, context));
    (*(api_kubernetes_listings **)member)->whole = value;
    return FP_OK;
}

/* What was read, which is kept as the cluster's details. */
typedef struct documents {
    fp_kubernetes_spec spec;
    api_client_pod client;
} documents;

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
static void place_in_listing(const char *name, const json_t *listing, fp_context *context)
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
    if (!listing)
        return FP_OK;
    json_t *items;
    FP_TRY(find_items(&items, listing));
    if (!json_is_array(items))
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "must be the output of `kubectl get %s -o json`, as JSON and not as text",
                       list->name);
    FP_TRY(api_decode_list((char *)spec + list->offset, items, list, context));
    const json_t *metadata = json_object_get(listing, "metadata");
    if (json_string_length(json_object_get(metadata, "continue")) == 0 &&
        json_string_length(json_object_get(metadata, "_continue")) == 0) /* the Python client's */
        return FP_OK;
    return fp_warn(
        context, FP_CODE(listing_truncated),
        "This is one page of a longer listing, so the count may be wrong. `kubectl get %s "
        "-o json` joins the pages.",
        list->name);
}

static fp_status read_listings(fp_kubernetes_spec *spec, const api_kubernetes_listings *given,
                               fp_context *context)
{
    static const api_field nodes = API_LIST("nodes", fp_kubernetes_spec, nodes, node_count,
                                            fp_kubernetes_node, api_decode_kubernetes_node);
    static const api_field pods =
        API_LIST("pods -A", fp_kubernetes_spec, pods, pod_count, fp_pod, api_decode_pod);
    static const api_field quotas = API_LIST("resourcequota", fp_kubernetes_spec, quotas,
                                             quota_count, fp_resource_quota, api_decode_quota);
    static const api_field namespaces =
        API_LIST("namespaces", fp_kubernetes_spec, namespaces, namespace_count,
                 fp_kubernetes_namespace, api_decode_namespace);
    FP_TRY_IN(context, fp_at("nodes"), read_listing(spec, given->nodes, &nodes, context));
    FP_TRY_IN(context, fp_at("pods"), read_listing(spec, given->pods, &pods, context));
    FP_TRY_IN(context, fp_at("quotas"), read_listing(spec, given->quotas, &quotas, context));
    FP_TRY_IN(context, fp_at("namespaces"),
              read_listing(spec, given->namespaces, &namespaces, context));
    return FP_OK;
}

/* Moves an error from the library's spec to the request. */
static fp_status place_error(fp_status status, const documents *read,
                             const api_kubernetes_listings *given, fp_context *context)
{
    if (status == FP_OK)
        return FP_OK;
    place_in_listing("nodes", given->nodes, context);
    place_in_listing("pods", given->pods, context);
    place_in_listing("quotas", given->quotas, context);
    place_in_listing("namespaces", given->namespaces, context);
    if (fp_unnest_error(context, "pod"))
        FP_TRY_IN(context, fp_at("kubernetes/pod"),
                  api_place_pod_error(status, &read->client, context));
    return status;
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
    documents *read;
    FP_TRY(FP_ALLOC(context, read, 1));
    fp_kubernetes_spec *spec = &read->spec;
    spec->client = cluster->spec.client;
    const size_t mark = fp_mark_remarks(context);
    FP_TRY(place_error(read_listings(spec, given, context), read, given, context));
    fp_nest_remarks(context, mark, fp_at("kubernetes"));
    if (given->pod) {
        FP_TRY_IN(context, fp_at("kubernetes/pod"),
                  api_read_client_pod(&read->client, given->pod, context));
        spec->pod = &read->client.pod;
    }
    FP_TRY(place_error(fp_kubernetes_pool(&cluster->spec, &cluster->nodes, spec, context), read,
                       given, context));
    fp_move_remarks(context, mark, "nodes", fp_at("kubernetes/nodes"));
    fp_move_remarks(context, mark, "pod", fp_at("kubernetes/pod"));
    cluster->details = spec;
    cluster->nodes_at =
        json_object_get(given->nodes, "items") ? "kubernetes/nodes/items" : "kubernetes/nodes";
    cluster->client_at = given->pod ? "kubernetes/pod" : NULL;
    json_t *pod_items;
    FP_TRY(find_items(&pod_items, given->pods));
    FP_TRY(api_warn_of_missing_listings(given->whole, request->has_client, context));
    FP_TRY(api_warn_of_partial_listings(spec, pod_items, context));
    return api_read_gpu_labels(cluster, spec, request->gpu_memory, context);
}

static fp_status finish_kubernetes(api_cluster *cluster, const api_cluster_request *request,
                                   api_call *call)
{
    (void)request;
    const fp_kubernetes_spec *spec = cluster->details;
    FP_TRY(api_share_sliced_gpus(cluster, spec, call->context));
    const size_t mark = fp_mark_remarks(call->context);
    FP_TRY(fp_kubernetes_constrain(&cluster->spec, cluster->nodes, spec, call->context));
    fp_nest_remarks(call->context, mark, fp_at("kubernetes%s", spec->pod ? "/pod" : ""));
    return FP_OK;
}

const api_importer api_kubernetes_importer = {.key = "kubernetes",
                                              .import = import_kubernetes,
                                              .finish = finish_kubernetes,
                                              .place_of = api_place_in_list};

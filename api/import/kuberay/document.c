#include "document.h"

#include "read/decode.h"

#include <string.h>

static const struct ray_kind {
    const char *name;
    const char *members[3]; /* that lead from the manifest to the cluster's spec */
} ray_kinds[] = {
    {"RayCluster", {"spec"}},
    {"RayJob", {"spec", "rayClusterSpec"}},
    {"RayService", {"spec", "rayClusterConfig"}},
    {"RayCronJob", {"spec", "jobTemplate", "rayClusterSpec"}},
};

#define KINDS "RayCluster, RayJob, RayCronJob or RayService"

static const char *kind_of(const json_t *manifest)
{
    return json_string_value(json_object_get(manifest, "kind"));
}

static const struct ray_kind *ray_kind_of(const json_t *manifest)
{
    const char *kind = kind_of(manifest);
    for (size_t i = 0; kind && i < FP_COUNT_OF(ray_kinds); i++) {
        if (strcmp(kind, ray_kinds[i].name) == 0)
            return &ray_kinds[i];
    }
    return NULL;
}

/* `manifest_at` is its path in `root`, with a slash after it unless it is empty. */
static fp_status consider(api_kuberay_document *document, json_t *root, json_t *manifest,
                          fp_path manifest_at, fp_context *context)
{
    const struct ray_kind *kind = ray_kind_of(manifest);
    if (!kind)
        return FP_OK;
    if (document->root)
        return api_place_yaml_error(
            fp_fail(
                context, FP_INVALID, fp_at("%skind", manifest_at.text),
                "is %s, which makes a second Ray cluster: give only the one that Flower runs on",
                kind->name),
            &document->yaml, root, context);
    document->root = root;
    document->manifest = document->spec = manifest;
    document->spec_at = manifest_at;
    for (size_t i = 0; i < FP_COUNT_OF(kind->members) && kind->members[i]; i++) {
        document->spec = json_object_get(document->spec, kind->members[i]);
        document->spec_at =
            fp_at("%.150s%s%.20s", document->spec_at.text, i ? "/" : "", kind->members[i]);
    }
    return FP_OK;
}

/* `kubectl get` with no name wraps what it finds in a List. */
static fp_status search(api_kuberay_document *document, json_t *root, fp_context *context)
{
    const json_t *items = json_object_get(root, "items");
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *item = json_array_get(items, i);
        if (ray_kind_of(item))
            FP_TRY(consider(document, root, item, fp_at("items/%zu/", i), context));
    }
    return consider(document, root, root, FP_HERE, context);
}

static fp_status refuse_other(const json_t *first, fp_context *context)
{
    fp_path advice = fp_at("give one, as YAML text or as JSON");
    if (json_is_string(first))
        advice = fp_at("give the file's text, and not its name");
    else if (json_object_get(first, "head") && json_object_get(first, "worker"))
        advice = fp_at("for a Helm chart's values, give the output of `helm template`");
    else if (kind_of(first))
        advice = fp_at("the first has the kind \"%.60s\". `kubectl get raycluster NAME -o yaml` "
                       "prints one",
                       kind_of(first));
    return fp_fail(context, FP_INVALID, FP_HERE, "has no document whose kind is " KINDS ": %s",
                   advice.text);
}

fp_status api_find_kuberay_document(api_kuberay_document *document, json_t *given,
                                    fp_context *context)
{
    *document = (api_kuberay_document){0};
    if (json_is_object(given)) {
        FP_TRY(search(document, given, context));
        return document->root ? FP_OK : refuse_other(given, context);
    }
    if (!json_is_string(given))
        return api_wrong_type(context, given, "a " KINDS ", as an object or as YAML text");
    FP_TRY(api_read_yaml(&document->yaml, json_string_value(given), context));
    const json_t *documents = document->yaml.documents;
    for (size_t i = 0; i < json_array_size(documents); i++)
        FP_TRY(search(document, json_array_get(documents, i), context));
    return document->root ? FP_OK : refuse_other(json_array_get(documents, 0), context);
}

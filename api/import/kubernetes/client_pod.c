#include "client_pod.h"

#include "objects.h"
#include "pod_rules.h"
#include "unread.h"

#include <string.h>

/* Where a pod's spec stands in a document. */
typedef struct pod_place {
    json_t *holder; /* the Pod or the template, which has the labels; NULL for a bare spec */
    json_t *spec;
    fp_path at;
} pod_place;

static pod_place find_spec(json_t *document)
{
    static const char *const wrappers[] = {"spec", "jobTemplate", "spec", "template", "spec"};
    pod_place place = {.spec = document};
    for (size_t i = 0; i < FP_COUNT_OF(wrappers) && !json_object_get(place.spec, "containers");
         i++) {
        json_t *inner = json_object_get(place.spec, wrappers[i]);
        if (inner)
            place = (pod_place){
                place.spec, inner,
                fp_at("%.100s%s%s", place.at.text, place.holder ? "/" : "", wrappers[i])};
    }
    return place;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static bool has_pod(json_t *document)
{
    return json_object_get(find_spec(document).spec, "containers") != NULL;
}

/* Says what to send in place of an object that has several pods. FP_OK if it is none of those. */
static fp_status refuse_many_pods(json_t *document, fp_context *context)
{
    json_t *spec = json_object_get(document, "spec");
    const char *kind = text_at(document, "kind");
    if (strncmp(kind, "Ray", 3) == 0 || json_object_get(spec, "headGroupSpec"))
        return fp_fail(
            context, FP_INVALID, FP_HERE,
            "is a %.40s, which has a pod for each group. To count the clients that it "
            "runs, send it as \"kuberay\", in place of \"kubernetes\". To count how many "
            "of its workers fit, send one group's workerGroupSpecs[N].template here",
            kind[0] ? kind : "RayCluster");
    for (void *at = json_object_iter(spec); at; at = json_object_iter_next(spec, at)) {
        if (strstr(json_object_iter_key(at), "ReplicaSpecs"))
            return fp_fail(context, FP_INVALID, FP_HERE,
                           "is a %.40s, which has a pod for each role: send the template of the "
                           "clients' role, such as .spec.%.60s.Worker.template",
                           kind[0] ? kind : "training job", json_object_iter_key(at));
    }
    if (json_object_get(document, "items"))
        return fp_fail(context, FP_INVALID, FP_HERE, "is a list: send one of its items");
    if (json_object_get(spec, "job_template"))
        return api_refuse_python_names(spec, context);
    return FP_OK;
}

/* A manifest often has a Service or a ConfigMap beside the one workload. */
static fp_status choose_document(api_client_pod *client, fp_context *context)
{
    const json_t *documents = client->yaml.documents;
    for (size_t i = 0; i < json_array_size(documents); i++) {
        json_t *document = json_array_get(documents, i);
        if (!has_pod(document))
            continue;
        if (client->document)
            return fp_fail(context, FP_INVALID, FP_HERE,
                           "has two documents with a pod, at lines %zu and %zu: send only the "
                           "clients'",
                           api_yaml_line(&client->yaml, client->document, ""),
                           api_yaml_line(&client->yaml, document, ""));
        client->document = document;
    }
    if (client->document)
        return FP_OK;
    for (size_t i = 0; i < json_array_size(documents); i++)
        FP_TRY(refuse_many_pods(json_array_get(documents, i), context));
    return fp_fail(context, FP_INVALID, FP_HERE,
                   "has no \"containers\": send the YAML text of a Pod, or of a workload with a "
                   "template, and not the name of its file");
}

/* The Job controller labels each pod with its Job's name, and selectors often go by that. */
static fp_status add_job_labels(fp_pod *pod, const char *job, fp_context *context)
{
    fp_label *labels;
    const size_t count = pod->labels.count;
    FP_TRY(FP_ALLOC(context, labels, count + 2));
    for (size_t i = 0; i < count; i++)
        labels[i] = pod->labels.items[i];
    labels[count] = (fp_label){"job-name", job};
    labels[count + 1] = (fp_label){"batch.kubernetes.io/job-name", job};
    pod->labels = (fp_labels){labels, count + 2};
    return FP_OK;
}

static fp_status read_metadata(fp_pod *pod, const json_t *document, const json_t *holder,
                               fp_context *context)
{
    const json_t *outer = json_object_get(document, "metadata");
    pod->labels_unknown = !holder;
    FP_TRY(api_read_pod_metadata(pod, json_object_get(holder, "metadata"), context));
    if (text_at(outer, "namespace")[0])
        pod->namespace_name = text_at(outer, "namespace");
    if (strcmp(text_at(document, "kind"), "Job") == 0 && text_at(outer, "name")[0])
        return add_job_labels(pod, text_at(outer, "name"), context);
    return FP_OK;
}

/* A dry run has a phase too, but is not stored. Its nodeName is then one that the user chose. */
static bool was_scheduled(const json_t *document)
{
    const json_t *status = json_object_get(document, "status");
    const char *phase = text_at(status, "phase");
    return (phase[0] && strcmp(phase, "Pending") != 0) ||
           json_array_size(json_object_get(status, "conditions")) > 0 ||
           text_at(json_object_get(document, "metadata"), "resourceVersion")[0];
}

/* The API server gives each pod that it admits a phase, a priority and a preemptionPolicy. */
static bool was_admitted(const json_t *holder, const json_t *spec)
{
    return text_at(json_object_get(holder, "status"), "phase")[0] ||
           (json_object_get(spec, "priority") && json_object_get(spec, "preemptionPolicy"));
}

fp_status api_read_client_pod(api_client_pod *client, json_t *value, fp_context *context)
{
    *client = (api_client_pod){0};
    if (json_is_string(value)) {
        FP_TRY(api_read_yaml(&client->yaml, json_string_value(value), context));
        FP_TRY(choose_document(client, context));
    } else {
        client->document = value;
        if (!has_pod(value))
            FP_TRY(refuse_many_pods(value, context));
    }
    const pod_place place = find_spec(client->document);
    fp_pod *pod = &client->pod;
    client->spec_at = place.at;
    FP_TRY(api_place_pod_error(api_decode_client_spec(pod, place.spec, context), client, context));
    FP_TRY(read_metadata(pod, client->document, place.holder, context));
    /* A running Pod is a sample of the clients, and they are not bound to its node. */
    if (was_scheduled(place.holder))
        pod->node_name = NULL;
    FP_TRY(api_warn_of_slips(place.spec, context));
    return api_warn_of_constraints(place.spec, was_admitted(place.holder, place.spec), context);
}

fp_status api_place_pod_error(fp_status status, const api_client_pod *client, fp_context *context)
{
    if (status != FP_INVALID && status != FP_OVER_LIMIT)
        return status;
    if (client->spec_at.text[0])
        fp_nest_error(context, client->spec_at);
    return api_place_yaml_error(status, &client->yaml, client->document, context);
}

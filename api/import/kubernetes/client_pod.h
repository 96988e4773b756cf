/* A request's `kubernetes.pod`: a pod's spec, a Pod or a workload, as JSON or as YAML text. */
#ifndef API_KUBERNETES_CLIENT_POD_H
#define API_KUBERNETES_CLIENT_POD_H

#include "import/yaml.h"

#include <fedplan/kubernetes.h>

typedef struct api_client_pod {
    fp_pod pod;
    api_yaml yaml;    /* zeroed if it came as JSON */
    json_t *document; /* the whole object */
    fp_path spec_at;  /* the path from there to the pod's spec */
} api_client_pod;

/* An error's pointer is relative to `value`. */
fp_status api_read_client_pod(api_client_pod *client, json_t *value, fp_context *context);

/* Moves an error's pointer from the pod's spec to the `value` that was read. */
fp_status api_place_pod_error(fp_status status, const api_client_pod *client, fp_context *context);

#endif

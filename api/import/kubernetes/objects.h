/* Kubernetes' objects, into the library's structs. */
#ifndef API_KUBERNETES_OBJECTS_H
#define API_KUBERNETES_OBJECTS_H

#include "read/decode.h"

#include <fedplan/kubernetes.h>

/* None looks at its field. */
api_decoder api_decode_kubernetes_node; /* into an fp_kubernetes_node */
api_decoder api_decode_pod;             /* a listed one, into an fp_pod */
api_decoder api_decode_quota;           /* into an fp_resource_quota */
api_decoder api_decode_namespace;       /* into an fp_kubernetes_namespace */

/* Adds the spec of the client's pod, with its rules for nodes, to what *pod holds. */
fp_status api_decode_client_spec(fp_pod *pod, json_t *spec, fp_context *context);

#endif

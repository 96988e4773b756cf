/* Kubernetes' Node and Pod objects, into the library's structs. */
#ifndef API_KUBERNETES_OBJECTS_H
#define API_KUBERNETES_OBJECTS_H

#include "read/decode.h"

#include <fedplan/kubernetes.h>

/* None looks at its field. */
api_decoder api_decode_kubernetes_node; /* into an fp_kubernetes_node */
api_decoder api_decode_pod;             /* into an fp_pod */
api_decoder api_decode_pod_spec;        /* the same from a pod's `spec`, with its rules for nodes */

/* Warns of each constraint in the client's pod spec that the count leaves out. */
fp_status api_warn_of_constraints(const json_t *spec, fp_context *context);

/* Whether a pod that is running may keep others off its node. */
bool api_pod_repels_others(const json_t *pod);

#endif

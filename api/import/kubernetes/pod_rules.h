/* Labels, selectors, affinities, spreads and ports, into the library's structs. */
#ifndef API_KUBERNETES_POD_RULES_H
#define API_KUBERNETES_POD_RULES_H

#include "read/decode.h"

#include <fedplan/kubernetes.h>

#define API_OPEN_SCHEMA(name, type, table) API_SCHEMA(name, NULL, type, table, .open = true)

api_decoder api_decode_labels;         /* into an fp_labels */
api_decoder api_decode_texts;          /* into an fp_texts */
api_decoder api_decode_scope_selector; /* a quota's, into an fp_matches */

/* Sets a bool if the text is one of the field's choices. Kubernetes minds letter case. */
api_decoder api_decode_is_one_of;
#define API_IS_ONE_OF(key, type, member, names) \
    API_TYPED(key, type, member, bool, api_decode_is_one_of, .choices = (names))

/*
 * What these cannot read they leave out with a warning, since the count is still an upper bound
 * without it. Each takes a JSON value that may be NULL.
 */
fp_status api_read_pod_metadata(fp_pod *pod, json_t *metadata, fp_context *context);
fp_status api_read_pod_rules(fp_pod *pod, const json_t *spec, bool is_client, fp_context *context);
fp_status api_read_ports(fp_container *container, json_t *ports, fp_context *context);

#endif

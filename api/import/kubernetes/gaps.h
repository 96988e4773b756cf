/* Warnings of what the listings lack. */
#ifndef API_KUBERNETES_GAPS_H
#define API_KUBERNETES_GAPS_H

#include <fedplan/kubernetes.h>

#include <jansson.h>

/* `given` is the request's `kubernetes`. */
fp_status api_warn_of_missing_listings(const json_t *given, bool has_client, fp_context *context);

/* `pods` is the list that the spec's pods were decoded from, or NULL. */
fp_status api_warn_of_partial_listings(const fp_kubernetes_spec *spec, const json_t *pods,
                                       fp_context *context);

#endif

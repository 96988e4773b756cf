/* A request's `kubernetes`: kubectl's listings, and the client's pod. */
#ifndef API_KUBERNETES_LISTINGS_H
#define API_KUBERNETES_LISTINGS_H

#include "import/importer.h"

typedef struct api_kubernetes_listings {
    json_t *nodes;
    json_t *pods;
    json_t *pod;
    json_t *quotas;
    json_t *namespaces;
    const json_t *whole; /* the object with these members, which shows those that are null */
} api_kubernetes_listings;

API_DECLARE_SCHEMA(api_kubernetes_schema, api_kubernetes_listings);

/* Into a pointer to an api_kubernetes_listings. The field's schema is the one above. */
api_decoder api_decode_kubernetes;

extern const api_importer api_kubernetes_importer;

#endif

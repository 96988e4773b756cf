/* A request's `kubernetes`: kubectl's listings, and the client's pod. */
#ifndef API_KUBERNETES_LISTINGS_H
#define API_KUBERNETES_LISTINGS_H

#include "import/importer.h"

typedef struct api_kubernetes_listings {
    json_t *nodes;
    json_t *pods;
    json_t *pod;
} api_kubernetes_listings;

API_DECLARE_SCHEMA(api_kubernetes_schema, api_kubernetes_listings);

extern const api_importer api_kubernetes_importer;

#endif

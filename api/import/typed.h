/* The nodes and the client as a user types them. */
#ifndef API_IMPORT_TYPED_H
#define API_IMPORT_TYPED_H

#include "importer.h"

/* Into an fp_node. Its field has api_node_schema, which describes what it reads. */
api_decoder api_decode_node;
extern const api_schema api_node_schema;

API_DECLARE_SCHEMA(api_client_schema, api_client);

extern const api_client api_default_client;
extern const api_importer api_nodes_importer;

#endif

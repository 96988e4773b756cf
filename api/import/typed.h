/* The nodes and the client as a user types them. */
#ifndef API_IMPORT_TYPED_H
#define API_IMPORT_TYPED_H

#include "importer.h"

API_DECLARE_SCHEMA(api_node_schema, fp_node);
API_DECLARE_SCHEMA(api_client_schema, api_client);

extern const api_client api_default_client;
extern const api_importer api_nodes_importer;

#endif

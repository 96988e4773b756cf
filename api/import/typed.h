/* The nodes, the client and the reserve as a user types them. */
#ifndef API_IMPORT_TYPED_H
#define API_IMPORT_TYPED_H

#include "importer.h"

API_DECLARE_SCHEMA(api_node_schema, fp_node);
API_DECLARE_SCHEMA(api_client_schema, fp_amounts);
API_DECLARE_SCHEMA(api_reserve_schema, fp_amounts);

extern const fp_amounts api_default_client;
extern const api_importer api_nodes_importer;

#endif

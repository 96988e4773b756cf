#ifndef API_QUERY_H
#define API_QUERY_H

#include "endpoint.h"

/* Decodes what follows "?" in `target`, by the same tables as a body. `schema` may be NULL. */
fp_status api_decode_query(api_query *query, const char *target, const api_schema *schema,
                           fp_context *context);

#endif

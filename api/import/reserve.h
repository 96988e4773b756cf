/* The `reserve` of a request, whose amounts may be percentages. */
#ifndef API_IMPORT_RESERVE_H
#define API_IMPORT_RESERVE_H

#include "importer.h"

API_DECLARE_SCHEMA(api_reserve_schema, api_reserve);

/* The spec has its client already. */
fp_status api_apply_reserve(fp_pool_spec *spec, const api_reserve *reserve, fp_context *context);

#endif

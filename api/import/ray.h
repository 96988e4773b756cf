/* Ray's listings: ray.nodes(), `ray list nodes --format json` and the dashboard's /api/v0/nodes. */
#ifndef API_IMPORT_RAY_H
#define API_IMPORT_RAY_H

#include "importer.h"

extern const api_importer api_ray_importer;

#endif

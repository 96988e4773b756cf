/* A body that was sent to a route that reads none. */
#ifndef API_STRAY_BODY_H
#define API_STRAY_BODY_H

#include "endpoint.h"

/*
 * Refuses the body, unless it is as good as none, and says where its value belongs. `tree` is NULL
 * if the body is not JSON. Were it ignored, DELETE /stats with {"run": "a"} would wipe another run.
 */
fp_status api_check_stray_body(const api_route *route, const api_request *request, json_t *tree,
                               fp_context *context);

#endif

/* Who may call what: the bearer token, and browsers' origins. */
#ifndef SERVICE_ACCESS_H
#define SERVICE_ACCESS_H

#include "settings/settings.h"

#include <api/api.h>

#include <microhttpd.h>

/* Puts a 401 or 403 into *reply if the caller may not do this. `route` may be NULL. */
void access_check(api_reply *reply, struct MHD_Connection *connection, const char *method,
                  const api_route *route, const settings *chosen);

void access_add_cors_headers(struct MHD_Response *response, struct MHD_Connection *connection,
                             const api_reply *reply, const settings *chosen);

#endif

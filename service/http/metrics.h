/* Counts and times for each route, and their Prometheus text. */
#ifndef SERVICE_METRICS_H
#define SERVICE_METRICS_H

#include "server.h"

/* The caller frees it. */
struct route_metrics *metrics_create(void);

/* `route` is NULL for a request that has none. */
void metrics_count(server *self, const api_route *route, const api_reply *reply, int64_t time_us);

api_route_tally metrics_tally(const api_host *host, const api_route *route);
void metrics_write(const api_host *host, api_buffer *out);

#endif

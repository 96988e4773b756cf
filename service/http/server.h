/* The state that the process's parts share. */
#ifndef SERVICE_SERVER_H
#define SERVICE_SERVER_H

#include "settings/settings.h"
#include "watchdog.h"
#include "workers.h"

#include <api/api.h>

typedef struct server {
    api_host host; /* first, so that its calls can find the rest */
    const settings *settings;
    api_budget budget;
    struct route_metrics *routes;
    watchdog watchdog;
    workers waiting;
    workers heavy;
    atomic_bool refusing;       /* new work, in the last part of a drain */
    atomic_uint accepted_count; /* requests that a drain waits for */
} server;

/* Makes what the API needs, and starts no thread. Call server_close even if it fails. */
bool server_open(server *self, const settings *chosen);
void server_close(server *self);

#endif

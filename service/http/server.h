/* The state that the process's parts share. */
#ifndef SERVICE_SERVER_H
#define SERVICE_SERVER_H

#include "settings/settings.h"
#include "threads/plan_pool.h"
#include "threads/thread_pool.h"
#include "watchdog.h"

#include <api/api.h>

typedef struct server {
    api_host host; /* first, so that its callbacks can find the server from it */
    const settings *settings;
    api_budget budget;
    struct route_metrics *routes;
    watchdog watchdog;
    thread_pool waiting;
    plan_pool heavy;
    _Atomic int64_t abandoned_count; /* of plans */
    _Atomic int64_t timed_out_count;
    atomic_bool refusing;       /* new work, in the last part of a drain */
    atomic_uint accepted_count; /* requests that a drain waits for */
} server;

/* Makes what the API needs, and starts no thread. Call server_close even if it fails. */
bool server_open(server *self, const settings *chosen);
void server_close(server *self);

#endif

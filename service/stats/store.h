/* The two places where /stats can keep its totals. Each returns NULL when memory is short. */
#ifndef SERVICE_STORE_H
#define SERVICE_STORE_H

#include <api/budget.h>
#include <api/stats_store.h>

typedef struct redis_address {
    const char *host;
    unsigned port;
    unsigned database;
    const char *user;     /* or NULL */
    const char *password; /* or NULL */
} redis_address;

api_stats_store *store_open_memory(api_budget *budget);

/* Connects when it is first used, and again after a failure. */
api_stats_store *store_open_redis(const redis_address *address);

#endif

/* Connections to Redis that come back by themselves, and fail at once while it is down. */
#ifndef SERVICE_REDIS_LINK_H
#define SERVICE_REDIS_LINK_H

#include "store.h"

#include <hiredis.h>
#include <pthread.h>

/* Set `address` and initialise `lock`; the rest starts zeroed. */
typedef struct redis_link {
    const redis_address *address;
    pthread_mutex_t lock;
    redisContext *idle[16];
    size_t idle_count;
    int64_t next_try_us; /* 0 while Redis answers */
} redis_link;

/*
 * The caller frees the reply. NULL if Redis refused the command or did not answer; in the second
 * case the command may still have run, so it is never sent twice.
 */
redisReply *redis_link_call(redis_link *link, const char **words, size_t word_count);

void redis_link_close(redis_link *link);

#endif

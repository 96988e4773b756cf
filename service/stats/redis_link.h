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
    int64_t next_try_us;          /* 0 while Redis answers */
    int64_t next_refusal_log_us;  /* a full Redis refuses each report, which would flood the log */
    api_store_outcome while_down; /* what callers get who are turned away */
} redis_link;

enum {
    REDIS_MAX_WORDS = 64
};

typedef struct redis_command {
    const char *words[REDIS_MAX_WORDS];
    size_t word_bytes[REDIS_MAX_WORDS];
    size_t word_count;
} redis_command;

/*
 * Sends the command at most once. With API_STORE_OK the caller frees *reply, and with any other
 * result *reply is NULL.
 */
api_store_outcome redis_link_call(redisReply **reply, redis_link *link, redis_command *command);

void redis_link_close(redis_link *link);

#endif

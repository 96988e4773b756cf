/*
 * Closes the connections of clients that idle, drip, never read or have gone. libmicrohttpd's own
 * timeout covers only silence, and at its connection limit it turns the probes away too.
 */
#ifndef SERVICE_WATCHDOG_H
#define SERVICE_WATCHDOG_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

/* The deadline of a connection whose client is waiting for us. */
#define WATCH_PAUSED INT64_MAX

typedef struct watch {
    LIST_ENTRY(watch) link;
    int socket;
    _Atomic int64_t deadline_us;
    uint64_t moved_bytes; /* at the last missed deadline */
    bool closed;
} watch;

typedef struct watchdog {
    pthread_mutex_t lock;
    LIST_HEAD(, watch) watches;
    unsigned limit;
    int64_t timeout_us;
    atomic_uint open_count;
    _Atomic int64_t timed_out_count;
    _Atomic int64_t evicted_count;
} watchdog;

/* Past the limit, this closes the connection that is nearest to its deadline. */
void watchdog_add(watchdog *dog, watch *added, int socket);
/* Call it before the socket is closed. */
void watchdog_remove(watchdog *dog, watch *removed);

/* Gives the client a whole timeout for its next step. */
static inline void watchdog_rearm(const watchdog *dog, watch *watched, int64_t now_us)
{
    atomic_store_explicit(&watched->deadline_us, now_us + dog->timeout_us, memory_order_relaxed);
}

static inline void watchdog_pause(watch *watched)
{
    atomic_store(&watched->deadline_us, WATCH_PAUSED);
}

/* Call it several times a second. */
void watchdog_patrol(watchdog *dog);

#endif

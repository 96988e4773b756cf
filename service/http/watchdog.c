#include "watchdog.h"

#include "base/clock.h"
#include "base/peer.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

/* A transfer that keeps this pace may take as long as it needs. */
#define LEAST_BYTES_PER_S 32768
/* A connection that took its last step longer ago is asked whether its client has closed. */
#define QUIET_US 50000

/* The connection's own thread then sees the end of the stream, and cleans up. */
static void close_watched(watchdog *dog, watch *watched, _Atomic int64_t *count)
{
    shutdown(watched->socket, SHUT_RDWR);
    watched->closed = true;
    dog->open_count--;
    ++*count;
}

static void evict_stalest(watchdog *dog)
{
    watch *stalest = NULL;
    int64_t earliest_us = WATCH_PAUSED;
    for (watch *each = LIST_FIRST(&dog->watches); each; each = LIST_NEXT(each, link)) {
        const int64_t deadline_us = each->deadline_us;
        if (!each->closed && deadline_us < earliest_us) {
            stalest = each;
            earliest_us = deadline_us;
        }
    }
    if (stalest)
        close_watched(dog, stalest, &dog->evicted_count);
}

void watchdog_add(watchdog *dog, watch *added, int socket)
{
    *added = (watch){.socket = socket, .deadline_us = monotonic_us() + dog->timeout_us};
    pthread_mutex_lock(&dog->lock);
    if (dog->open_count++ >= dog->limit)
        evict_stalest(dog);
    LIST_INSERT_HEAD(&dog->watches, added, link);
    pthread_mutex_unlock(&dog->lock);
}

void watchdog_remove(watchdog *dog, watch *removed)
{
    pthread_mutex_lock(&dog->lock);
    LIST_REMOVE(removed, link);
    dog->open_count -= !removed->closed;
    pthread_mutex_unlock(&dog->lock);
}

/* The kernel counts the bytes, so a request pays nothing for this. */
static bool keeps_pace(watch *watched, int64_t timeout_us)
{
    struct tcp_info info = {0};
    getsockopt(watched->socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    const uint64_t before_bytes = watched->moved_bytes;
    watched->moved_bytes = info.tcpi_bytes_received + info.tcpi_bytes_acked;
    return watched->moved_bytes > before_bytes + (uint64_t)timeout_us * LEAST_BYTES_PER_S / 1000000;
}

/*
 * libmicrohttpd 0.9.75 misses a close that arrives with the last bytes that it reads. Shutting our
 * reading side wakes it. What was received can still be read, and a reply can still be sent.
 */
static void wake_if_peer_closed(const watch *watched)
{
    if (peer_state_of(watched->socket) != PEER_OPEN)
        shutdown(watched->socket, SHUT_RD);
}

void watchdog_patrol(watchdog *dog)
{
    const int64_t now_us = monotonic_us();
    pthread_mutex_lock(&dog->lock);
    for (watch *each = LIST_FIRST(&dog->watches); each; each = LIST_NEXT(each, link)) {
        int64_t deadline_us = each->deadline_us;
        if (each->closed || deadline_us == WATCH_PAUSED)
            continue;
        if (now_us - (deadline_us - dog->timeout_us) > QUIET_US)
            wake_if_peer_closed(each);
        if (deadline_us > now_us)
            continue;
        const bool alive = keeps_pace(each, dog->timeout_us);
        /* If the deadline has moved meanwhile, the client has taken its step. */
        if (atomic_compare_exchange_strong(&each->deadline_us, &deadline_us,
                                           now_us + dog->timeout_us) &&
            !alive)
            close_watched(dog, each, &dog->timed_out_count);
    }
    pthread_mutex_unlock(&dog->lock);
}

/*
 * Each call borrows an idle connection, or opens one, and gives it back once Redis has answered.
 * A call that gets no answer marks Redis as down. From then on one caller at a time tries again,
 * after a short pause, and the others fail at once, so that threads do not queue up on timeouts.
 */
#include "redis_link.h"

#include "base/clock.h"
#include "base/log.h"

#include <poll.h>
#include <stdio.h>

enum {
    TIMEOUT_S = 1,
    RETRY_PAUSE_US = 200000, /* between tries while Redis is down */
};

typedef struct attempt {
    redisContext *connection;
    char failure[160];
} attempt;

static redisReply *checked(attempt *current, redisReply *reply)
{
    if (reply && reply->type != REDIS_REPLY_ERROR)
        return reply;
    snprintf(current->failure, sizeof current->failure, "%s",
             reply ? reply->str : current->connection->errstr);
    freeReplyObject(reply);
    return NULL;
}

static bool succeeds(attempt *current, redisReply *reply)
{
    reply = checked(current, reply);
    const bool answered = reply != NULL;
    freeReplyObject(reply);
    return answered;
}

static bool connect_to(attempt *current, const redis_address *address)
{
    const struct timeval timeout = {.tv_sec = TIMEOUT_S};
    redisContext *connection = redisConnectWithTimeout(address->host, (int)address->port, timeout);
    current->connection = connection;
    if (!connection)
        return false;
    if (connection->err || redisSetTimeout(connection, timeout) != REDIS_OK)
        return succeeds(current, NULL);
    if (address->password &&
        !succeeds(current,
                  redisCommand(connection, "AUTH %s %s", address->user ? address->user : "default",
                               address->password)))
        return false;
    return address->database == 0 ||
           succeeds(current, redisCommand(connection, "SELECT %u", address->database));
}

/* Redis sends nothing unasked, so an idle connection that can be read has been closed. */
static redisContext *take_idle(redis_link *link)
{
    while (link->idle_count > 0) {
        redisContext *connection = link->idle[--link->idle_count];
        if (poll(&(struct pollfd){.fd = connection->fd, .events = POLLIN}, 1, 0) == 0)
            return connection;
        redisFree(connection);
    }
    return NULL;
}

/* While Redis is down, one caller at a time waits for it and the others are turned away. */
static bool begin_attempt(attempt *current, redis_link *link)
{
    pthread_mutex_lock(&link->lock);
    const bool allowed = monotonic_us() >= link->next_try_us;
    if (allowed && link->next_try_us)
        link->next_try_us = INT64_MAX;
    current->connection = allowed ? take_idle(link) : NULL;
    pthread_mutex_unlock(&link->lock);
    return allowed;
}

static void end_attempt(const attempt *current, redis_link *link, bool answered)
{
    pthread_mutex_lock(&link->lock);
    const bool was_up = link->next_try_us == 0;
    link->next_try_us = answered ? 0 : monotonic_us() + RETRY_PAUSE_US;
    if (answered && link->idle_count < FP_COUNT_OF(link->idle))
        link->idle[link->idle_count++] = current->connection;
    else
        redisFree(current->connection);
    pthread_mutex_unlock(&link->lock);

    if (was_up && !answered)
        LOG(LOG_WARN, "the stats store is down", "host", link->address->host, "reason",
            current->failure);
    if (!was_up && answered)
        LOG(LOG_INFO, "the stats store is back", "host", link->address->host);
}

redisReply *redis_link_call(redis_link *link, const char **words, size_t word_count)
{
    attempt current = {0};
    if (!begin_attempt(&current, link))
        return NULL;
    redisReply *reply = NULL;
    if (current.connection || connect_to(&current, link->address))
        reply =
            checked(&current, redisCommandArgv(current.connection, (int)word_count, words, NULL));
    end_attempt(&current, link, reply != NULL);
    return reply;
}

void redis_link_close(redis_link *link)
{
    while (link->idle_count > 0)
        redisFree(link->idle[--link->idle_count]);
    pthread_mutex_destroy(&link->lock);
}

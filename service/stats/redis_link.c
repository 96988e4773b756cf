/*
 * Each call borrows an idle connection, or opens one, and gives it back once Redis has answered.
 * An error reply is an answer too: a full Redis refuses reports, and still reads and deletes.
 *
 * A call that gets no answer marks Redis as down. From then on one caller at a time tries again,
 * after a short pause, and the others fail at once, so that threads do not queue up on timeouts.
 */
#include "redis_link.h"

#include "base/clock.h"
#include "base/log.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

enum {
    TIMEOUT_S = 1,
    RETRY_PAUSE_US = 200000,
    REFUSAL_LOG_PAUSE_US = 10000000,
};

typedef struct attempt {
    redisContext *connection;
    api_store_outcome outcome;
} attempt;

static void fail(attempt *current, api_store_result result, const char *reason)
{
    /* Redis quotes an unknown command's arguments, which may be a password, and a script's hash. */
    static const char *const endings[] = {", with args", " script: "};
    char *kept = current->outcome.reason;
    snprintf(kept, sizeof current->outcome.reason, "%s", reason);
    for (size_t i = 0; i < FP_COUNT_OF(endings); i++) {
        char *ending = strstr(kept, endings[i]);
        if (ending)
            *ending = '\0';
    }
    current->outcome.result = result;
}

/* Call it straight after the hiredis call that failed, since it reads errno. */
static void fail_on_connection(attempt *current, api_store_result result)
{
    const redisContext *connection = current->connection;
    const bool timed_out = connection->err == REDIS_ERR_IO && errno == EAGAIN;
    fail(current, result, timed_out ? "no reply within a second" : connection->errstr);
}

/* For the commands that prepare a connection. Without them, the store is as good as down. */
static bool is_accepted(attempt *current, redisReply *reply)
{
    if (!reply)
        fail_on_connection(current, API_STORE_DOWN);
    else if (reply->type == REDIS_REPLY_ERROR)
        fail(current, API_STORE_DOWN, reply->str);
    freeReplyObject(reply);
    return current->outcome.result == API_STORE_OK;
}

static bool connect_to(attempt *current, const redis_address *address)
{
    const struct timeval timeout = {.tv_sec = TIMEOUT_S};
    redisContext *connection = redisConnectWithTimeout(address->host, (int)address->port, timeout);
    current->connection = connection;
    if (!connection || connection->err || redisSetTimeout(connection, timeout) != REDIS_OK) {
        fail(current, API_STORE_DOWN, connection ? connection->errstr : "out of memory");
        return false;
    }
    const char *user = address->user ? address->user : "default";
    if (address->password &&
        !is_accepted(current, redisCommand(connection, "AUTH %s %s", user, address->password)))
        return false;
    return address->database == 0 ||
           is_accepted(current, redisCommand(connection, "SELECT %u", address->database));
}

static redisReply *send_command(attempt *current, redis_command *command)
{
    redisReply *reply = redisCommandArgv(current->connection, (int)command->word_count,
                                         command->words, command->word_bytes);
    if (!reply) {
        fail_on_connection(current, API_STORE_SILENT);
    } else if (reply->type == REDIS_REPLY_ERROR) {
        fail(current, API_STORE_REFUSED, reply->str);
        freeReplyObject(reply);
        return NULL;
    }
    return reply;
}

static void drop_idle(redis_link *link)
{
    while (link->idle_count > 0)
        redisFree(link->idle[--link->idle_count]);
}

/* Redis sends nothing unasked, so an idle connection that can be read has been closed. */
static redisContext *take_idle(redis_link *link)
{
    if (link->idle_count == 0)
        return NULL;
    redisContext *newest = link->idle[link->idle_count - 1];
    if (poll(&(struct pollfd){.fd = newest->fd, .events = POLLIN}, 1, 0) != 0) {
        drop_idle(link);
        return NULL;
    }
    link->idle_count--;
    return newest;
}

/* False if this caller is turned away, because Redis is down and it is not the one to try. */
static bool begin_attempt(attempt *current, redis_link *link)
{
    pthread_mutex_lock(&link->lock);
    const bool allowed = monotonic_us() >= link->next_try_us;
    if (allowed && link->next_try_us)
        link->next_try_us = INT64_MAX;
    if (allowed)
        current->connection = take_idle(link);
    else
        current->outcome = link->while_down;
    pthread_mutex_unlock(&link->lock);
    return allowed;
}

static bool was_answered(const api_store_outcome *outcome)
{
    return outcome->result == API_STORE_OK || outcome->result == API_STORE_REFUSED;
}

/*
 * What ended one connection, such as a restart or a firewall, has most likely ended the idle ones,
 * and each would cost a caller a timeout. After a failover they all lead to a read-only replica.
 */
static void give_back(const attempt *current, redis_link *link)
{
    const bool usable =
        was_answered(&current->outcome) && !strstr(current->outcome.reason, "READONLY");
    if (!usable)
        drop_idle(link);
    if (usable && link->idle_count < FP_COUNT_OF(link->idle))
        link->idle[link->idle_count++] = current->connection;
    else
        redisFree(current->connection);
}

static void end_attempt(const attempt *current, redis_link *link)
{
    const api_store_outcome *outcome = &current->outcome;
    const bool answered = was_answered(outcome);
    const int64_t now_us = monotonic_us();

    pthread_mutex_lock(&link->lock);
    const bool was_up = link->next_try_us == 0;
    link->next_try_us = answered ? 0 : now_us + RETRY_PAUSE_US;
    if (!answered) {
        link->while_down = *outcome;
        link->while_down.result = API_STORE_DOWN;
    }
    const bool logs_refusal =
        outcome->result == API_STORE_REFUSED && now_us >= link->next_refusal_log_us;
    if (logs_refusal)
        link->next_refusal_log_us = now_us + REFUSAL_LOG_PAUSE_US;
    give_back(current, link);
    pthread_mutex_unlock(&link->lock);

    const char *host = link->address->host;
    if (was_up && !answered)
        LOG(LOG_WARN, "the stats store is down", "host", host, "reason", outcome->reason);
    if (!was_up && answered)
        LOG(LOG_INFO, "the stats store is back", "host", host);
    if (logs_refusal)
        LOG(LOG_WARN, "the stats store refused a command", "host", host, "reason", outcome->reason);
}

api_store_outcome redis_link_call(redisReply **reply, redis_link *link, redis_command *command)
{
    attempt current = {0};
    *reply = NULL;
    if (!begin_attempt(&current, link))
        return current.outcome;
    if (current.connection || connect_to(&current, link->address))
        *reply = send_command(&current, command);
    end_attempt(&current, link);
    return current.outcome;
}

void redis_link_close(redis_link *link)
{
    drop_idle(link);
    pthread_mutex_destroy(&link->lock);
}

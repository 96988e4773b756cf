/*
 * A request's life. libmicrohttpd calls each step below on the connection's thread, which serves
 * many other connections too, so no step may block.
 *
 *   1. on_request_line opens the request and its account with the memory budget.
 *   2. take_headers finds the route, and checks the headers, the access and the announced size.
 *   3. take_body gathers the body. If the request is refused already, it discards the body instead,
 *      since most clients read no reply until they have sent it all.
 *   4. answer calls the API. A small plan is done at once. For any other, lanes.c suspends the
 *      connection and calls the API again on another thread. On resuming, this step runs again.
 *   5. send_reply counts the request and queues the reply.
 *   6. end_request frees it all, once the reply has gone or the connection has broken.
 *
 * The watchdog closes a client that takes too long over a step. A drain waits for each request that
 * is between steps 1 and 6.
 */
#include "http.h"

#include "access.h"
#include "base/clock.h"
#include "headers.h"
#include "lanes.h"
#include "metrics.h"
#include "respond.h"

#include <fedplan/decimal.h>

#include <stdlib.h>
#include <string.h>

static void end_request(exchange *current)
{
    if (current->stage == STAGE_IDLE)
        return;
    free(current->target);
    api_buffer_release(&current->body);
    api_buffer_release(&current->request.carried);
    api_buffer_release(&current->reply.body);
    current->stage = STAGE_IDLE;
    if (current->accepted)
        current->server->accepted_count--;
    watchdog_rearm(&current->server->watchdog, &current->watch, monotonic_us());
}

/* A proxy may send the whole URL. */
static const char *path_of(const char *target)
{
    if (strncasecmp(target, "http://", strlen("http://")) != 0)
        return target;
    const char *path = strchr(target + strlen("http://"), '/');
    return path ? path : "/";
}

/* Only this callback sees the target undecoded, which keeps %00 and %2F apart from their bytes. */
static void *on_request_line(void *closure, const char *target, struct MHD_Connection *connection)
{
    server *self = closure;
    exchange *current =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!current || !target)
        return NULL;
    end_request(current);
    current->target = strdup(path_of(target));
    if (!current->target)
        return NULL;
    headers_skip_cookies(connection, target);
    /* Count it before reading `refusing`, so that a drain either waits for it or refuses it. */
    self->accepted_count++;
    current->accepted = !self->refusing;
    if (!current->accepted)
        self->accepted_count--;

    current->stage = STAGE_HEADERS;
    current->answered = false;
    current->received_bytes = 0;
    current->account = api_account_open(&self->budget);
    current->reply.problem = API_NO_PROBLEM;
    current->start_us = monotonic_us();
    watchdog_rearm(&self->watchdog, &current->watch, current->start_us);
    return current;
}

static void count_and_log(exchange *current)
{
    const api_reply *reply = &current->reply;
    const int64_t now_us = monotonic_us();
    const int64_t time_us = now_us - current->start_us;
    watchdog_rearm(&current->server->watchdog, &current->watch, now_us);
    metrics_count(current->server, current->route, reply, time_us);
    const log_level level = reply->problem == API_INTERNAL ? LOG_ERROR : LOG_DEBUG;
    if (level >= log_threshold)
        LOG(level, "request", "method", current->request.method, "target", current->target,
            "status", fp_show_real(reply->status).text, "code",
            reply->problem ? api_problem_code(reply->problem) : "ok", "time_ms",
            fp_show_real((double)time_us / 1000).text);
}

static enum MHD_Result send_reply(exchange *current)
{
    api_buffer_release(&current->body);
    count_and_log(current);
    return respond(current->connection, &current->reply, current->server);
}

static enum MHD_Result send_reply_and_close(exchange *current)
{
    count_and_log(current);
    respond_on_socket(current->watch.socket, &current->reply);
    return MHD_NO;
}

static bool is_past_discarding(const exchange *current, size_t body_bytes)
{
    return body_bytes > 2 * current->server->settings->max_body_bytes;
}

static void check_body_size(exchange *current, size_t body_bytes)
{
    const size_t limit_bytes = current->server->settings->max_body_bytes;
    if (!current->reply.problem && body_bytes > limit_bytes)
        api_refuse_body(&current->reply, current->route, "--max-body", limit_bytes);
}

static enum MHD_Result take_headers(exchange *current, const char *method)
{
    const api_route *route = api_find_route(method, current->target);
    current->stage = STAGE_BODY;
    current->route = route;
    current->request =
        (api_request){.method = method, .target = current->target, .account = &current->account};

    headers_check(&current->reply, current->connection);
    if (current->reply.problem)
        return send_reply_and_close(current);
    access_check(&current->reply, current->connection, method, route, current->server->settings);
    if (!current->accepted && !(route && route->access == API_ACCESS_PROBE))
        api_refuse(&current->reply, API_DRAINING, "this replica is stopping: try again");
    const char *length = header_of(current->connection, "Content-Length");
    const size_t body_bytes = length ? strtoull(length, NULL, 10) : 0;
    check_body_size(current, body_bytes);

    /* Most clients see only a broken pipe if a refusal comes before they have sent it all. */
    if (current->reply.problem &&
        (header_of(current->connection, "Expect") || is_past_discarding(current, body_bytes)))
        return send_reply(current);
    return MHD_YES;
}

static void keep_body(exchange *current, const char *bytes, size_t count)
{
    api_buffer_add(&current->body, bytes, count);
    if (current->body.failed && current->account.shortage == API_SHORTAGE_NEVER)
        api_refuse_body(&current->reply, current->route, "--memory-budget",
                        current->server->budget.limit_bytes);
    else if (current->body.failed)
        api_refuse_busy(&current->reply);
}

static enum MHD_Result take_body(exchange *current, const char *bytes, size_t count)
{
    current->received_bytes += count;
    check_body_size(current, current->received_bytes);
    if (!current->reply.problem)
        keep_body(current, bytes, count);
    if (current->reply.problem)
        api_buffer_release(&current->body);
    if (is_past_discarding(current, current->received_bytes))
        return send_reply_and_close(current);
    return MHD_YES;
}

static bool is_plan(const api_route *route)
{
    return route && strncmp(route->path, "/v1/", strlen("/v1/")) == 0;
}

static enum MHD_Result answer(exchange *current)
{
    api_request *request = &current->request;
    if (current->stage == STAGE_BODY) {
        current->stage = STAGE_ANSWER;
        current->answered = current->reply.problem != API_NO_PROBLEM;
        api_buffer_trim(&current->body);
        request->body = current->body.bytes;
        request->body_bytes = current->body.used_bytes;
    }
    if (!current->answered && request->lane == API_LANE_QUICK)
        current->answered = api_answer(&current->reply, request, &current->server->host);
    if (!current->answered) {
        lanes_submit(current);
        return MHD_YES;
    }
    if (request->lane != API_LANE_HEAVY && is_plan(current->route))
        plan_pool_note_small_plan(&current->server->heavy);
    return send_reply(current);
}

static enum MHD_Result on_request(void *closure, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_bytes, void **state)
{
    (void)closure, (void)connection, (void)path, (void)version;
    exchange *current = *state;
    if (!current)
        return MHD_NO;
    if (current->stage == STAGE_HEADERS)
        return take_headers(current, method);
    const size_t count = *upload_bytes;
    *upload_bytes = 0;
    return count > 0 ? take_body(current, upload, count) : answer(current);
}

static void on_request_end(void *closure, struct MHD_Connection *connection, void **state,
                           enum MHD_RequestTerminationCode reason)
{
    (void)closure, (void)connection, (void)reason;
    if (*state)
        end_request(*state);
    *state = NULL;
}

static void on_connection(void *closure, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event)
{
    server *self = closure;
    exchange *current = event == MHD_CONNECTION_NOTIFY_STARTED ? malloc(sizeof *current) : *state;
    if (!current)
        return;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *current = (exchange){
            .server = self, .connection = connection, .body.meter = &current->account.meter};
        watchdog_add(
            &self->watchdog, &current->watch,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
        *state = current;
    } else {
        end_request(current);
        watchdog_remove(&self->watchdog, &current->watch);
        free(current);
    }
}

struct MHD_Daemon *http_start(server *self, int listener)
{
    const unsigned threads = self->settings->threads;
    const unsigned silence_s = (unsigned)((self->settings->timeout_us + 999999) / 1000000);
    // clang-format off
    return MHD_start_daemon(
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_TURBO | MHD_ALLOW_SUSPEND_RESUME,
        0, NULL, NULL, on_request, NULL,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_THREAD_POOL_SIZE, threads > 1 ? threads : 0,
        MHD_OPTION_CONNECTION_LIMIT, self->watchdog.limit + HTTP_SPARE_CONNECTIONS + threads,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADERS_BUFFER_BYTES,
        MHD_OPTION_CONNECTION_TIMEOUT, silence_s,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, self,
        MHD_OPTION_URI_LOG_CALLBACK, on_request_line, self,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, NULL,
        MHD_OPTION_END);
    // clang-format on
}

void http_stop(struct MHD_Daemon *daemon)
{
    MHD_stop_daemon(daemon);
}

/* `fedplan call`: one request from standard input, answered with no server. */
#include "commands.h"
#include "complain.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 64 << 10,
    SILENT_WAIT_MS = 1000, /* for a body that may never come */
    STRAY_WAIT_MS = 100,   /* for a body that should not come */
};

static int out_of_time;

static bool input_comes_within(int wait_ms)
{
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, wait_ms) != 0;
}

/* Stops once the body is past the limit. */
static void read_body(api_buffer *body, size_t limit_bytes)
{
    while (body->used_bytes <= limit_bytes && !feof(stdin) && !ferror(stdin)) {
        char *room = api_buffer_room(body, BLOCK_BYTES);
        if (!room)
            return;
        api_buffer_keep(body, room + fread(room, 1, BLOCK_BYTES, stdin));
    }
    api_buffer_trim(body);
}

/* `method` is NULL if none was typed. It may wait, and then says what for. */
static bool expects_body(const char *method, const char *target)
{
    const bool is_terminal = isatty(STDIN_FILENO);
    /* A run's name that is piped in must be refused, or the default run would be wiped. */
    if (method && strcmp(method, "DELETE") == 0)
        return !strchr(target, '?') && !is_terminal && input_comes_within(STRAY_WAIT_MS);
    if (method)
        return strcmp(method, "POST") == 0;
    if (!api_find_route("POST", target))
        return false;
    const bool may_get = api_find_route("GET", target) != NULL;
    if (may_get && is_terminal)
        return false;
    if (may_get && !input_comes_within(SILENT_WAIT_MS))
        fprintf(
            stderr,
            "fedplan: waiting for a body on standard input. \"fedplan call GET %s\" reads none\n",
            target);
    else if (is_terminal)
        fputs("fedplan: type the request's body, and end it with Ctrl-D\n", stderr);
    return true;
}

/* Of a path that takes both, such as /stats, a body means POST. */
static const char *method_for(const char *target, const api_buffer *body)
{
    const bool gets = api_find_route("GET", target) != NULL;
    return gets && body->used_bytes == 0 ? "GET" : "POST";
}

static void on_alarm(int number)
{
    (void)number;
    __atomic_store_n(&out_of_time, 1, __ATOMIC_RELAXED);
}

static void answer_in_time(api_reply *reply, api_request *request, const server *self)
{
    const int64_t limit_us = self->settings->max_plan_us;
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL,
              &(struct itimerval){.it_value = {limit_us / 1000000, limit_us % 1000000}}, NULL);
    request->stop_flag = &out_of_time;
    /* This thread stands for each lane, and starts as the one that allows the most. */
    request->lane = API_LANE_HEAVY;
    while (!api_answer(reply, request, &self->host)) {
        if (__atomic_load_n(&out_of_time, __ATOMIC_RELAXED)) {
            api_refuse_slow_plan(reply, api_find_route(request->method, request->target), limit_us);
            api_buffer_release(&request->carried);
            return;
        }
    }
}

static int print_reply(const api_reply *reply)
{
    if (reply->warning_codes[0])
        fprintf(stderr, "fedplan: warnings: %s\n", reply->warning_codes);
    if (reply->note_codes[0])
        fprintf(stderr, "fedplan: notes: %s\n", reply->note_codes);
    if (reply->body.used_bytes > 0)
        fwrite(reply->body.bytes, 1, reply->body.used_bytes, stdout);
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain(EXIT_FAILURE, strerror(errno));
    if (!reply->problem)
        return EXIT_SUCCESS;
    /* Standard output may be going to a file, where nobody would see the refusal. */
    fprintf(stderr, "fedplan: refused with %u %s\n", reply->status,
            api_problem_code(reply->problem));
    return EXIT_FAILURE;
}

int call(server *self, const char *method, const char *target)
{
    const settings *chosen = self->settings;
    api_account account = api_account_open(&self->budget);
    api_buffer body = {.meter = &account.meter};
    if (expects_body(method, target))
        read_body(&body, chosen->max_body_bytes);

    api_request request = {.method = method ? method : method_for(target, &body),
                           .target = target,
                           .body = body.bytes,
                           .body_bytes = body.used_bytes,
                           .account = &account};
    const api_route *route = api_find_route(request.method, target);
    if (route && route->access == API_ACCESS_WRITE && !chosen->redis) {
        api_buffer_release(&body);
        return complain(EXIT_USAGE, "with no server, /stats would forget this: give --stats-store");
    }

    api_reply reply = {0};
    if (body.used_bytes > chosen->max_body_bytes)
        api_refuse_body(&reply, route, "--max-body", chosen->max_body_bytes);
    else if (body.failed)
        api_refuse_body(&reply, route, "--memory-budget", chosen->memory_budget_bytes);
    else
        answer_in_time(&reply, &request, self);
    const int exit_status = print_reply(&reply);
    api_buffer_release(&reply.body);
    api_buffer_release(&body);
    return exit_status;
}

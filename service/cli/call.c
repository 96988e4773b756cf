#include "commands.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Stops once the body is past the limit. */
static void read_body(api_buffer *body, size_t limit_bytes)
{
    enum {
        BLOCK_BYTES = 64 << 10
    };
    for (char *room; body->used_bytes <= limit_bytes && !feof(stdin) && !ferror(stdin) &&
                     (room = api_buffer_room(body, BLOCK_BYTES));)
        api_buffer_keep(body, room + fread(room, 1, BLOCK_BYTES, stdin));
}

/* Of a path that takes both, such as /stats, a body means POST. */
static const char *method_for(const char *target, const api_buffer *body)
{
    const bool gets = api_find_route("GET", target) != NULL;
    return gets && body->used_bytes == 0 ? "GET" : "POST";
}

static int print_reply(const api_reply *reply)
{
    if (reply->warning_codes[0])
        fprintf(stderr, "fedplan: warnings: %s\n", reply->warning_codes);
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
    const bool may_post = method ? strcmp(method, "POST") == 0 : !!api_find_route("POST", target);
    const bool may_get = !method && api_find_route("GET", target);
    if (may_post && !(may_get && isatty(STDIN_FILENO)))
        read_body(&body, chosen->max_body_bytes);

    api_request request = {.method = method ? method : method_for(target, &body),
                           .target = target,
                           .body = body.bytes,
                           .body_bytes = body.used_bytes,
                           .lane = API_LANE_HEAVY,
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
    while (!reply.problem && !api_answer(&reply, &request, &self->host))
        request.lane = API_LANE_HEAVY;
    const int exit_status = print_reply(&reply);
    api_buffer_release(&reply.body);
    api_buffer_release(&body);
    return exit_status;
}

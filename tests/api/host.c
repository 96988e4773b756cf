#include "host.h"

#include "read/json_heap.h"
#include "stats/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* hwloc must never see a stranger's topology outside the child process. */
static fp_status load_known_topology(fp_topology *topology, const fp_topology_source *source,
                                     fp_context *context)
{
    (void)source;
    return fp_load_topology(
        topology, &(fp_topology_source){.synthetic = "pack:2 numa:1 core:3 pu:2"}, context);
}

static api_route_tally no_tally(const api_host *host, const api_route *route)
{
    (void)host, (void)route;
    return (api_route_tally){0};
}

static void no_metrics(const api_host *host, api_buffer *out)
{
    (void)host, (void)out;
}

static void require(bool holds, const char *what, const api_reply *reply)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %.*s\n", what, (int)reply->body.used_bytes,
            reply->body.bytes ? reply->body.bytes : "");
    abort();
}

void test_host_open(test_host *self)
{
    static const api_file no_files[] = {{0}};
    api_start();
    *self = (test_host){.host = {.files = no_files,
                                 .load_topology = load_known_topology,
                                 .tally = no_tally,
                                 .write_metrics = no_metrics},
                        .budget.limit_bytes = 256 << 20,
                        .last_lane = API_LANE_HEAVY};
    self->account = api_account_open(&self->budget);
    self->host.store = store_open_memory(&self->budget);
}

void test_host_close(test_host *self)
{
    api_buffer_release(&self->reply.body);
    self->host.store->close(self->host.store);
    require(self->budget.used_bytes == 0, "the budget is still in use", &self->reply);
}

const api_reply *test_ask(test_host *self, const char *method, const char *target, const char *body,
                          size_t body_bytes)
{
    api_buffer_release(&self->reply.body);
    api_request request = {.method = method,
                           .target = target,
                           .body = body,
                           .body_bytes = body_bytes,
                           .account = &self->account,
                           .unpooled = self->unpooled};
    while (!api_answer(&self->reply, &request, &self->host)) {
        if (request.lane > self->last_lane) {
            self->reply.status = 0;
            api_buffer_release(&request.carried);
            break;
        }
    }
    if (self->reply.body.bytes)
        self->reply.body.bytes[self->reply.body.used_bytes] = '\0';
    return &self->reply;
}

static void take_word(char *word, size_t room_bytes, const char **at, const char *end)
{
    size_t count = 0;
    while (*at < end && **at != ' ' && count + 1 < room_bytes)
        word[count++] = *(*at)++;
    word[count] = '\0';
    *at += *at < end;
}

const api_reply *test_ask_line(test_host *self, const char *line, size_t line_bytes)
{
    const char *end = line + line_bytes;
    char method[16], target[512];
    take_word(method, sizeof method, &line, end);
    take_word(target, sizeof target, &line, end);
    return test_ask(self, method, target, line, (size_t)(end - line));
}

static fp_status check_json(void *job)
{
    const api_reply *reply = *(const api_reply **)job;
    const json_t *tree = json_loadb(reply->body.bytes, reply->body.used_bytes,
                                    JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, NULL);
    require(json_is_object(tree), "the reply is no JSON object", reply);
    require(reply->status == 200 || json_string_length(json_object_get(tree, "detail")) > 0,
            "the refusal has no detail", reply);
    return FP_OK;
}

void test_check_reply(const api_reply *reply)
{
    require(reply->status < 500, "the server failed", reply);
    const char *json = reply->content_type ? strstr(reply->content_type, "json") : NULL;
    if (reply->status == 0 || !json || strcmp(json, "jsonl") == 0)
        return;
    api_json_heap heap;
    api_json_heap_open(&heap, (fp_arena){0});
    require(api_build_json(check_json, &reply) == FP_OK, "the reply cannot be parsed", reply);
    api_json_heap_close(&heap);
}

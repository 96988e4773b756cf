/*
 * Asks each request twice: as the server reads it, and with jansson reading all of it. The linker
 * sends the search for lists of numbers here, where it can be turned off. Include it only once.
 */
#ifndef TESTS_API_TWO_READERS_H
#define TESTS_API_TWO_READERS_H

#include "host.h"
#include "read/number_lists.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool jansson_reads_all;
static long requests_with_lists;

api_number_list *__real_api_find_number_lists(const char *body, size_t body_bytes,
                                              const api_schema *schema, fp_context *context);

api_number_list *__wrap_api_find_number_lists(const char *body, size_t body_bytes,
                                              const api_schema *schema, fp_context *context)
{
    if (jansson_reads_all)
        return NULL;
    api_number_list *lists = __real_api_find_number_lists(body, body_bytes, schema, context);
    requests_with_lists += lists != NULL;
    return lists;
}

/* Aborts if the replies differ. Returns their status, or 0 for a plan too heavy to compare. */
static unsigned compare_readers(const char *target, const char *text, size_t body_bytes)
{
    /* With no NUL after it, so that a sanitizer sees any read past its end. */
    char *body = malloc(body_bytes ? body_bytes : 1);
    if (!body)
        abort();
    memcpy(body, text, body_bytes);
    test_host hosts[2];
    for (int i = 0; i < 2; i++) {
        test_host_open(&hosts[i]);
        hosts[i].unpooled = true;
        hosts[i].last_lane = API_LANE_WAITING;
        jansson_reads_all = i == 1;
        test_ask(&hosts[i], "POST", target, body, body_bytes);
    }
    const api_reply *ours = &hosts[0].reply, *janssons = &hosts[1].reply;
    const unsigned status = janssons->status ? ours->status : 0;
    if (status &&
        (status != janssons->status || strcmp(ours->body.bytes, janssons->body.bytes) != 0 ||
         strcmp(ours->warning_codes, janssons->warning_codes) != 0)) {
        fprintf(stderr, "POST %s %.*s\ngave %s\nand through jansson alone %s\n", target,
                (int)body_bytes, body, ours->body.bytes, janssons->body.bytes);
        abort();
    }
    test_host_close(&hosts[0]);
    test_host_close(&hosts[1]);
    free(body);
    return status;
}

/* Requests with a list of each kind of number. The reply shows each entry, or sums them exactly. */
static const struct list_frame {
    const char *target;
    const char *before;
    const char *after;
} list_frames[] = {
    {"/v1/client-schedule", "{\"workers\": 40, \"effort\": 0, \"costs\": [", "]}"},
    {"/v1/delay-schedule", "{\"type\": \"list\", \"samples_ms\":[", "], \"clients\": 3}"},
    {"/v1/partition-balance", "\xef\xbb\xbf{\n\t\"rows\" : [", "]\r\n}\n"},
    {"/v1/partition-split", "{\"clients\":2,\"indices\":true,\"labels\":[", "]}"},
    {"/v1/partition-split?format=csv", "{\"scheme\":\"contiguous\",\"labels\":[",
     "],\"clients\":1}"},
    {"/v1/partition-split", "{\"scheme\":\"sizes\",\"weights\":[1,2.5],\"class_counts\":[",
     "],\"clients\":2}"},
    {"/v1/run-plan",
     "{\"workers\":2,\"trials\":1,\"cost\":{\"per_row_ms\":1},\"training\":{\"rounds\":1},"
     "\"delays\":{\"type\":\"trace\",\"samples_ms\":[4,5]},\"split\":{\"clients\":2,\"labels\":[",
     "]}}"},
};

#endif

/* The API with a store in memory and no server, for tests and fuzzers. */
#ifndef TESTS_API_HOST_H
#define TESTS_API_HOST_H

#include <api/api.h>

typedef struct test_host {
    api_host host;
    api_budget budget;
    api_account account;
    bool unpooled;
    api_lane last_lane; /* a request that needs a later one gets the status 0 */
    api_reply reply;    /* the last one, with a NUL after its body */
} test_host;

void test_host_open(test_host *self);
/* Aborts if any of the budget is still held. */
void test_host_close(test_host *self);

const api_reply *test_ask(test_host *self, const char *method, const char *target, const char *body,
                          size_t body_bytes);

/* For a line of requests.txt: the method, a space, the target, a space and the body. */
const api_reply *test_ask_line(test_host *self, const char *line, size_t line_bytes);

/* Aborts unless the reply is a plan or a refusal, and its JSON is well formed. */
void test_check_reply(const api_reply *reply);

#endif

/*
 * The `kubernetes` member of a request, for pool-size and for flower-settings, whose arithmetic
 * differs. It is seeded with the worked cases of tests/cases/kubernetes*.jsonl.
 */
#include "api/host.h"

#include <stdlib.h>
#include <string.h>

static void ask(const char *path, const char *opening, const uint8_t *bytes, size_t count)
{
    const size_t opening_bytes = strlen(opening);
    char *body = malloc(opening_bytes + count + 1);
    if (!body)
        abort();
    memcpy(stpcpy(body, opening), bytes, count);
    body[opening_bytes + count] = '}';
    test_host host;
    test_host_open(&host);
    test_check_reply(test_ask(&host, "POST", path, body, opening_bytes + count + 1));
    test_host_close(&host);
    free(body);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    ask("/v1/pool-size", "{\"kubernetes\":", bytes, count);
    ask("/v1/flower-settings", "{\"clients\":9,\"kubernetes\":", bytes, count);
    return 0;
}

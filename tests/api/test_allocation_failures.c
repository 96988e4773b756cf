/* The linker sends our own calls of malloc, calloc and realloc here. */
#include "suite.h"

#include "api/host.h"

#include <stdio.h>

static long allocations_until_failure = -1;

static bool fails(void)
{
    return allocations_until_failure >= 0 && allocations_until_failure-- == 0;
}

void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *block, size_t bytes);

void *__wrap_malloc(size_t bytes)
{
    return fails() ? NULL : __real_malloc(bytes);
}

void *__wrap_calloc(size_t count, size_t bytes)
{
    return fails() ? NULL : __real_calloc(count, bytes);
}

void *__wrap_realloc(void *block, size_t bytes)
{
    return fails() ? NULL : __real_realloc(block, bytes);
}

/* False once the request makes no more than `successes` allocations. */
static bool survives_failure(const char *line, long successes, const api_reply *expected)
{
    test_host host;
    test_host_open(&host);
    host.unpooled = true;
    allocations_until_failure = successes;
    const api_reply *reply = test_ask_line(&host, line, strlen(line));
    const bool failed = allocations_until_failure < 0;
    allocations_until_failure = -1;
    const bool refusal_lost_its_text =
        reply->status == expected->status && reply->problem && !reply->body.bytes;
    if (!failed || (reply->status != 503 && !refusal_lost_its_text))
        assert_string_equal(reply->body.bytes ? reply->body.bytes : "", expected->body.bytes);
    if (reply->status == 503) {
        const char *runs = test_ask(&host, "GET", "/stats/runs", NULL, 0)->body.bytes;
        assert_string_equal(runs, "{\"runs\":[]}\n");
    }
    test_host_close(&host);
    return failed;
}

TEST(a_failed_allocation_gives_a_503_that_changes_nothing_or_else_the_right_reply)
{
    FILE *requests = fopen(TESTS_FOLDER "/api/requests.txt", "r");
    assert_non_null(requests);
    long failures = 0;
    for (char line[4096]; fgets(line, sizeof line, requests);) {
        line[strcspn(line, "\n")] = '\0';
        test_host clean;
        test_host_open(&clean);
        const api_reply *expected = test_ask_line(&clean, line, strlen(line));
        test_check_reply(expected);
        for (long successes = 0; survives_failure(line, successes, expected); successes++)
            failures++;
        test_host_close(&clean);
    }
    fclose(requests);
    assert_true(failures > 1000);
}

SUITE(CASE(a_failed_allocation_gives_a_503_that_changes_nothing_or_else_the_right_reply))

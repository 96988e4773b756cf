/* What each cmocka suite starts from. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <fedplan/context.h>
#include <fedplan/random.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Emptied after each test. Unpooled, so that ASan guards each allocation. */
static fp_context suite_context = {.arena.unpooled = true};
static fp_context *const context = &suite_context;

static inline int release_context(void **state)
{
    (void)state;
    fp_context_release(context);
    suite_context = (fp_context){.arena.unpooled = true};
    return 0;
}

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_teardown(name, release_context)
#define SUITE(...)                                        \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest cases[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(cases, NULL, NULL); \
    }

/* cmocka does not declare that a failure never returns, which misleads analysers. */
#define FAIL(...)              \
    do {                       \
        fail_msg(__VA_ARGS__); \
        abort();               \
    } while (0)

#define assert_ok(call)                                                              \
    do {                                                                             \
        if ((call) != FP_OK)                                                         \
            FAIL("refused: %s: %s", context->error.pointer, context->error.message); \
    } while (0)

#define assert_refused(call, status, at)                 \
    do {                                                 \
        assert_int_equal(call, status);                  \
        assert_string_equal(context->error.pointer, at); \
    } while (0)

#define assert_near(got, want, tolerance)                              \
    do {                                                               \
        if (!(fabs((double)(got) - (double)(want)) <= (tolerance)))    \
            FAIL("%.17g is not %.17g", (double)(got), (double)(want)); \
    } while (0)

#define assert_contains(text, part)                  \
    do {                                             \
        if (!strstr(text, part))                     \
            FAIL("\"%s\" lacks \"%s\"", text, part); \
    } while (0)

static inline bool warned(const char *code)
{
    return fp_has_warned(context, code);
}

/* For property tests: the generator of one numbered case, and a draw with both ends included. */
static inline fp_random case_random(int number)
{
    return fp_random_stream(20261226, FP_STREAM_SCHEDULE, (uint64_t)number);
}

static inline int64_t between(fp_random *random, int64_t least, int64_t most)
{
    return least + (int64_t)fp_random_below(random, (uint64_t)(most - least + 1));
}

#endif

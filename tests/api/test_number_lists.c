/* Lists of numbers that skip jansson's tree must read just as jansson reads them. */
#include "suite.h"

#include "api/two_readers.h"

#include <inttypes.h>

enum {
    TEXT_BYTES = 8192
};

#define PICK(random, choices) (choices)[fp_random_below(random, FP_COUNT_OF(choices))]

static const char *const odd_entries[] = {
    "-0",
    "-0.0",
    "0e0",
    "1E2",
    "1e+2",
    "100e-2",
    "2.50",
    "-1",
    "01",
    "-01",
    "00",
    "1.",
    ".5",
    "+1",
    "-",
    "1e",
    "1e+",
    "0x10",
    "1_0",
    "1 2",
    "",
    "NaN",
    "null",
    "true",
    "\"7\"",
    "\"2s\"",
    "\"],\"",
    "[1]",
    "[]",
    "{}",
    "1e999",
    "1e-999",
    "1e00001",
    "4.9e-324",
    "9999999",
    "10000000",
    "2147483647",
    "2147483648",
    "-2147483648",
    "9007199254740991",
    "9007199254740992",
    "9007199254740993",
    "999999999999999999",
    "9223372036854775807",
    "9223372036854775808",
    "18446744073709551616",
    "9999999999999999999e0",
    "18446744073709551617e-3",
    "1\v",
    "1\xa0",
    "1\xff",
};

static char *add_digits(char *at, fp_random *random, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        *at++ = (char)('0' + between(random, i == 0, 9));
    return at;
}

static char *add_real(char *at, fp_random *random)
{
    const double real = ldexp(fp_random_unit(random), (int)between(random, -70, 39));
    switch (between(random, 0, 3)) {
    case 0:
        return at + sprintf(at, "%.*g", (int)between(random, 1, 21), real);
    case 1:
        return at + sprintf(at, "%.*f", (int)between(random, 0, 30), real);
    case 2: /* as near as it can be to half way between two doubles */
        return at + sprintf(at, "%.*Lg", (int)between(random, 17, 20),
                            ((long double)real + nextafter(real, INFINITY)) / 2);
    default:
        at = add_digits(at, random, between(random, 1, 19));
        return at + sprintf(at, "e%" PRId64, between(random, -30, 3));
    }
}

static char *add_entries(char *at, fp_random *random, int64_t count)
{
    static const char *const separators[] = {",", ",", ", ", ", ", " , ", ",\r\n\t", ",\n    "};
    const char *separator = PICK(random, separators);
    const int64_t most_digits = between(random, 1, 10), kind = between(random, 0, 3);
    for (int64_t i = 0; i < count; i++) {
        at = stpcpy(at, i > 0 ? separator : "");
        if (between(random, 0, 2 * count) == 0)
            at = stpcpy(at, PICK(random, odd_entries));
        else if (kind == 0)
            at = add_real(at, random);
        else
            at = add_digits(at, random, between(random, 1, most_digits));
    }
    return at;
}

/* Overwrites a byte, drops one, or cuts the text short. Returns its new size. */
static size_t damage(char *text, size_t bytes, fp_random *random)
{
    static const char marks[] = "[]{},:\"\\ 0-.e\n";
    const size_t at = fp_random_below(random, bytes);
    switch (between(random, 0, 2)) {
    case 0:
        text[at] = PICK(random, marks);
        return bytes;
    case 1:
        memmove(text + at, text + at + 1, bytes - at - 1);
        return bytes - 1;
    default:
        return at;
    }
}

TEST(random_requests_get_the_same_bytes_from_both_readers)
{
    int counts_by_status[600] = {0};
    for (int number = 0; number < 8000; number++) {
        fp_random random = case_random(number);
        const struct list_frame *frame = &PICK(&random, list_frames);
        char text[TEXT_BYTES];
        char *at = add_entries(stpcpy(text, frame->before), &random,
                               number % 2 ? 3 : between(&random, 0, 60));
        size_t bytes = (size_t)(stpcpy(at, frame->after) - text);
        if (number % 5 == 0)
            bytes = damage(text, bytes, &random);
        counts_by_status[compare_readers(frame->target, text, bytes)]++;
    }
    assert_true(counts_by_status[200] > 2000 && counts_by_status[400] > 1000 &&
                counts_by_status[422] > 1000);
    assert_true(requests_with_lists > 4000);
}

TEST(each_odd_entry_reads_the_same_at_each_place_in_each_kind_of_list)
{
    /* A long last entry puts the others where the list is read a block at a time. */
    static const char *const places[] = {"%s%s,1,%80d%s", "%s1,%s,%80d%s", "%s1, %s,%80d%s",
                                         "%s1,%s,%d%s", "%1$s1,%3$d,%2$s%4$s"};
    for (size_t i = 0; i < FP_COUNT_OF(odd_entries) * FP_COUNT_OF(places); i++) {
        for (size_t kind = 0; kind < FP_COUNT_OF(list_frames); kind++) {
            const struct list_frame *frame = &list_frames[kind];
            char text[TEXT_BYTES];
            const int bytes = sprintf(text, places[i % FP_COUNT_OF(places)], frame->before,
                                      odd_entries[i / FP_COUNT_OF(places)], 7, frame->after);
            assert_true(compare_readers(frame->target, text, (size_t)bytes) != 0);
        }
    }
}

TEST(a_list_that_is_as_long_as_one_of_single_digits_may_be_something_else)
{
    static const char *const lists[] = {"1,2,3", "1, 2, 3", "1,22,33", "1 ,2 ,3",
                                        "11,,3", "1,x,3",   "1,2,-",   "1,-2, 3",
                                        "7",     ":",       "1, 2,33", "1 2,,"};
    for (size_t i = 0; i < FP_COUNT_OF(lists); i++) {
        char text[TEXT_BYTES];
        const int bytes = sprintf(text, "{\"clients\":1,\"labels\":[%s]}", lists[i]);
        assert_true(compare_readers("/v1/partition-split", text, (size_t)bytes) != 0);
    }
}

TEST(a_list_is_taken_only_from_the_field_that_it_belongs_to)
{
    static const struct {
        const char *body;
        long lists_found;
    } cases[] = {
        {"{\"scheme\": \"keep\", \"ranges\": null, \"rows\": [1, 2]}", 1},
        {"{\"x\": [{\"y\": \"]}\\\"\\\\\"}], \"rows\": [1, 2]}", 1},
        {"{\"rows\": [1, 2], \"rows\": [3]}", 1},
        {"{\"rows\": [1, 2], \"r\\u006fws\": [3]}", 1},
        {"{\"rows\": [1, 2], \"seed\": 99999999999999999999}", 1},
        {"{\"rows\": [1,\n2], \"seed\": }", 1},
        {"{\"rows\": [1, 2]} {\"rows\": [3]}", 1},
        {"{\"r\\u006fws\": [1, 2]}", 0},
        {"{\"scheme\": \"\\\", \\\"rows\\\": [1, 2]\"}", 0},
        {"{\"ranges\": [{\"begin\": [0, 0], \"end\": [1, 2], \"rows\": [1, 2]}]}", 0},
        {"{\"seed\": {\"rows\": [1, 2]}}", 0},
        {"{\"rows\": [[1, 2]]}", 0},
        {"[{\"rows\": [1, 2]}]", 0},
    };
    for (size_t i = 0; i < FP_COUNT_OF(cases); i++) {
        requests_with_lists = 0;
        assert_true(compare_readers("/v1/partition-balance", cases[i].body, strlen(cases[i].body)));
        assert_int_equal(requests_with_lists, cases[i].lists_found);
    }
}

TEST(any_real_has_the_bits_that_strtod_gives)
{
    fp_random random = case_random(0);
    for (int i = 0; i < 200000; i++) {
        char text[TEXT_BYTES];
        char *close = add_real(text, &random);
        memcpy(close, "]", sizeof "]");
        api_numbers numbers = {.type = API_NUMBERS_DOUBLE};
        assert_true(api_read_numbers(&numbers, text, close, context));
        if (*(double *)numbers.items != strtod(text, NULL))
            FAIL("[%s reads as %.17g", text, *(double *)numbers.items);
        fp_context_release(context);
    }
}

TEST(a_long_list_needs_little_more_memory_than_its_numbers)
{
    enum {
        LABELS = 500000
    };
    static char body[2 * LABELS + 100];
    char *at = stpcpy(body, "{\"clients\":2,\"scheme\":\"stratified\",\"labels\":[7");
    for (int i = 1; i < LABELS; i++)
        at = stpcpy(at, i % 5 ? ",3" : ",7");
    at = stpcpy(at, "]}");
    test_host host;
    test_host_open(&host);
    host.budget.limit_bytes = (size_t)5 * LABELS;
    jansson_reads_all = false;
    const api_reply *reply =
        test_ask(&host, "POST", "/v1/partition-split", body, (size_t)(at - body));
    assert_contains(reply->body.bytes, "\"label_counts\":[[200000,50000],[200000,50000]]");
    test_host_close(&host);
}

SUITE(CASE(random_requests_get_the_same_bytes_from_both_readers),
      CASE(each_odd_entry_reads_the_same_at_each_place_in_each_kind_of_list),
      CASE(a_list_that_is_as_long_as_one_of_single_digits_may_be_something_else),
      CASE(a_list_is_taken_only_from_the_field_that_it_belongs_to),
      CASE(any_real_has_the_bits_that_strtod_gives),
      CASE(a_long_list_needs_little_more_memory_than_its_numbers))

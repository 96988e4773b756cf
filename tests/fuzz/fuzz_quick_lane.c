/*
 * Bounds the work of the quick lane, where other connections wait for each request. An input is a
 * line of tests/api/requests.txt. It fails if it takes many times the CPU of a request that uses
 * about the lane's whole allowance, which holds on any machine and under any sanitizer.
 *
 * Coverage alone would not lead to slow inputs. So each new level of time on a route counts as new
 * coverage, and half of the mutations make an input larger in the ways that real requests grow.
 */
#include "api/host.h"

#include <fedplan/random.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
    MOST_TIMES_THE_REFERENCE = 10,
    LEVELS_PER_REFERENCE = 3,
    MOST_ROUTES = 64,
    REPEATS = 5, /* of a measurement that matters, of which the least counts */
};

static const char reference[] = "POST /v1/partition-balance "
                                "{\"rows\":[50000],\"scheme\":\"shuffle\",\"indices\":true}";
static double reference_ms;

__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t
    levels[MOST_ROUTES][MOST_TIMES_THE_REFERENCE * LEVELS_PER_REFERENCE + 1];

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t count, size_t room);

static double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double least_time_ms(const char *line, size_t count, int runs)
{
    double least_ms = 1e300;
    for (int run = 0; run < runs; run++) {
        test_host host;
        test_host_open(&host);
        host.last_lane = API_LANE_QUICK;
        const double start_ms = cpu_ms();
        const api_reply *reply = test_ask_line(&host, line, count);
        const double time_ms = cpu_ms() - start_ms;
        least_ms = MIN(least_ms, time_ms);
        if (reply->status >= 500 || (line == reference && reply->status != 200))
            abort();
        test_host_close(&host);
    }
    return least_ms;
}

static size_t route_of(const char *line, size_t count)
{
    char method[16] = "", target[64] = "", start[80];
    snprintf(start, sizeof start, "%.*s", (int)count, line);
    const api_route *route =
        sscanf(start, "%15s %63s", method, target) == 2 ? api_find_route(method, target) : NULL;
    return route ? (size_t)(route - api_routes + 1) % MOST_ROUTES : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    const char *line = (const char *)bytes;
    if (reference_ms == 0)
        reference_ms = least_time_ms(reference, strlen(reference), REPEATS);
    double ratio = least_time_ms(line, count, 1) / reference_ms;
    if (ratio > MOST_TIMES_THE_REFERENCE)
        ratio = least_time_ms(line, count, REPEATS) /
                least_time_ms(reference, strlen(reference), REPEATS);
    if (ratio > MOST_TIMES_THE_REFERENCE) {
        fprintf(stderr, "the quick lane took %.0f times its allowance\n", ratio);
        abort();
    }
    levels[route_of(line, count)][(size_t)(ratio * LEVELS_PER_REFERENCE)] = 1;
    return 0;
}

typedef struct input {
    char *bytes;
    size_t count;
    size_t room;
    fp_random random;
} input;

static size_t below(input *self, size_t bound)
{
    return (size_t)fp_random_below(&self->random, bound);
}

/* The first place from a random one on that holds one of `wanted`, or the input's end. */
static size_t find_any(input *self, const char *wanted)
{
    size_t at = below(self, self->count);
    while (at < self->count && !strchr(wanted, self->bytes[at]))
        at++;
    return at;
}

/* Puts copies of the bytes from `start` to `end` after them, each after `separator` unless 0. */
static void repeat(input *self, size_t start, size_t end, char separator)
{
    const size_t separator_bytes = separator ? 1 : 0;
    const size_t copy_bytes = end - start + separator_bytes;
    if (end == start || end > self->count)
        return;
    const size_t copies = (self->room - self->count) / copy_bytes >> below(self, 5);
    char *at = self->bytes + end;
    memmove(at + copies * copy_bytes, at, self->count - end);
    for (size_t i = 0; i < copies; i++, at += copy_bytes) {
        *at = separator;
        memcpy(at + separator_bytes, self->bytes + start, end - start);
    }
    self->count += copies * copy_bytes;
}

static void lengthen_list(input *self)
{
    const size_t start = find_any(self, "[") + 1;
    size_t end = start;
    for (int depth = 0; end < self->count; end++) {
        const char byte = self->bytes[end];
        if (depth == 0 && (byte == ',' || byte == ']'))
            break;
        if (byte == '[' || byte == '{')
            depth++;
        if (byte == ']' || byte == '}')
            depth--;
    }
    repeat(self, start, end, ',');
}

static void lengthen_text(input *self)
{
    const size_t start = below(self, self->count);
    repeat(self, start, start + 1 + (below(self, 2) ? 0 : below(self, 80)), 0);
}

static void replace_number(input *self)
{
    static const char *const numbers[] = {
        "64",    "1024",   "20000",  "65536", "2000000", "9007199254740991",
        "1e300", "0.0001", "1e-300", "0.3",   "5e-324",  "1.234567890123456e-308"};
    const char *number = numbers[below(self, FP_COUNT_OF(numbers))];
    const size_t number_bytes = strlen(number);
    const size_t start = find_any(self, "0123456789");
    size_t end = start;
    while (end < self->count && (isdigit((uint8_t)self->bytes[end]) || self->bytes[end] == '.'))
        end++;
    if (end == start || self->count + number_bytes > self->room)
        return;
    memmove(self->bytes + start + number_bytes, self->bytes + end, self->count - end);
    memcpy(self->bytes + start, number, number_bytes);
    self->count = self->count + number_bytes - (end - start);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t count, size_t room, unsigned seed)
{
    static void (*const mutations[])(input *) = {lengthen_list, lengthen_text, replace_number};
    input self = {(char *)bytes, count, room, fp_random_stream(seed, FP_STREAM_SCHEDULE, 0)};
    if (count == 0 || count > room || below(&self, 2))
        return LLVMFuzzerMutate(bytes, count, room);
    mutations[below(&self, FP_COUNT_OF(mutations))](&self);
    return self.count;
}

/* Short requests for long work, and stopping while a request is read or its reply is written. */
#include "suite.h"

#include "api/host.h"

#include <stdio.h>

static unsigned status_on_quick_lane(const char *delay)
{
    char line[200];
    snprintf(line, sizeof line,
             "POST /v1/delay-schedule {\"clients\":10000,\"type\":\"delay-groups\","
             "\"groups\":[{\"fraction\":1,\"delay_ms\":%s}]}",
             delay);
    test_host host;
    test_host_open(&host);
    host.last_lane = API_LANE_QUICK;
    const unsigned status = test_ask_line(&host, line, strlen(line))->status;
    test_host_close(&host);
    return status;
}

TEST(delays_that_are_slow_to_print_leave_the_quick_lane)
{
    assert_int_equal(status_on_quick_lane("1.234567890123456"), 200);
    assert_int_equal(status_on_quick_lane("1.234567890123456e-308"), 0);
}

static int stop_flag;
static size_t bytes_until_stop, bytes_after_stop;
static fp_meter real_meter;

static bool charge_and_stop(fp_meter *meter, size_t bytes)
{
    if (stop_flag)
        bytes_after_stop += bytes;
    stop_flag |= bytes >= bytes_until_stop;
    bytes_until_stop -= stop_flag ? 0 : bytes;
    return real_meter.charge(meter, bytes);
}

/* Stops the request once it has asked for so much memory, after which it must take little more. */
static void assert_stops(const char *target, const char *body, size_t after_bytes)
{
    test_host host;
    test_host_open(&host);
    real_meter = host.account.meter;
    host.account.meter.charge = charge_and_stop;
    stop_flag = 0;
    bytes_until_stop = after_bytes;
    bytes_after_stop = 0;
    api_request request = {.method = "POST",
                           .target = target,
                           .body = body,
                           .body_bytes = strlen(body),
                           .lane = API_LANE_HEAVY,
                           .account = &host.account,
                           .unpooled = true,
                           .stop_flag = &stop_flag};
    assert_false(api_answer(&host.reply, &request, &host.host));
    assert_true(stop_flag && bytes_after_stop < 100000);
    test_host_close(&host);
}

TEST(a_long_reply_stops_part_way)
{
    const char *split =
        "{\"clients\":1,\"rows\":500000,\"indices\":true,\"scheme\":\"contiguous\"}";
    assert_stops("/v1/partition-split", split, 2200000);
    assert_stops("/v1/partition-split?format=csv", split, 2200000);
    assert_stops("/v1/partition-balance?format=csv", "{\"rows\":[500000],\"indices\":true}",
                 2200000);
    assert_stops("/v1/allocation-plan?format=csv",
                 "{\"cores\":60000,\"groups\":[{\"iterations\":1e15}]}", 3000000);
}

TEST(a_long_body_stops_part_way)
{
    static char body[30000];
    char *at = stpcpy(body, "{\"clients\":1,\"labels\":[");
    while (at + 10 < body + sizeof body)
        at = stpcpy(at, "\"a\",");
    memcpy(at, "1]}", sizeof "1]}");
    assert_stops("/v1/partition-split", body, 50000);
}

SUITE(CASE(delays_that_are_slow_to_print_leave_the_quick_lane), CASE(a_long_reply_stops_part_way),
      CASE(a_long_body_stops_part_way))

/*
 * Each planner stops when its flag is raised. No clock is read: the flag goes up at a chosen
 * allocation, counted from the start of the handler.
 */
#include "suite.h"

#include "api/host.h"

#include <api/buffer.h>

/* A body is `start`, then `item` printed for each number below `count`, then `end`. */
typedef struct long_plan {
    const char *path;
    const char *start;
    const char *item;
    int count;
    const char *end;
} long_plan;

static const long_plan long_plans[] = {
    {"/v1/pool-size", .start = "{\"client\":{\"num_gpus\":0.3},\"nodes\":[",
     "{\"num_cpus\":%d,\"num_gpus\":8},", 2000, "{}]}"},
    {"/v1/flower-settings", .start = "{\"clients\":9,\"client\":{\"memory\":\"3Gi\"},\"nodes\":[",
     "{\"num_cpus\":64,\"memory\":\"1%dGi\"},", 20, "{}]}"},
    {"/v1/cpu-pinning",
     .start = "{\"workers\":3,\"topology\":{\"synthetic\":\"pack:2 core:3 pu:2\"}}"},
    {"/v1/delay-schedule", .start = "{\"clients\":70000,\"type\":\"exponential\",\"mean_ms\":5}"},
    {"/v1/partition-balance",
     .start = "{\"rows\":[200000,9],\"scheme\":\"shuffle\",\"indices\":true}"},
    {"/v1/partition-split", .start = "{\"clients\":99,\"scheme\":\"dirichlet\",\"alpha\":0.3,"
                                     "\"class_counts\":[70000,70000],\"indices\":true}"},
    {"/v1/partition-split", .start = "{\"clients\":2,\"bins\":40,\"labels\":[", "%d.5,", 60,
     "0.5]}"},
    {"/v1/allocation-plan", .start = "{\"cores\":2,\"groups\":[",
     "{\"iterations\":%d,\"shares\":[0.2,0.5]},", 20, "{\"iterations\":1}]}"},
    {"/v1/client-schedule", .start = "{\"workers\":7,\"effort\":0.02,\"costs\":[", "1%d.37,", 40,
     "3]}"},
    {"/v1/run-plan",
     .start = "{\"workers\":3,\"rows\":[1,5,9,2],\"cost\":{\"per_row_ms\":1},\"trials\":3,"
              "\"training\":{\"rounds\":500,\"clients_per_round\":3}}"},
    {"/v1/run-plan",
     .start = "{\"workers\":3,\"rows\":[1,5,9,2],\"cost\":{\"per_row_ms\":1},\"trials\":3,"
              "\"training\":{\"mode\":\"async\",\"updates\":900,\"concurrency\":3}}"},
    {"/v1/run-progress",
     .start = "{\"trace\":[{\"round\":2,\"phase\":\"train\",\"start_ms\":0,\"end_ms\":9,\"jobs\":[",
     "{\"client\":%d,\"start_ms\":1,\"end_ms\":8},", 2000,
     "{\"client\":0,\"start_ms\":1,\"end_ms\":8}]}]}"},
    {"/v1/cluster-plan",
     .start = "{\"machines\":[{\"num_cpus\":2,\"max_count\":3}],\"run\":{\"rows\":[1,5,9,2],"
              "\"cost\":{\"per_row_ms\":1},\"trials\":3,\"training\":{\"rounds\":50}}}"},
    {"/v1/cluster-plan", .start = "{\"slurm\":{\"nodes\":\"",
     "NodeName=n%d CPUTot=2 RealMemory=9000 State=IDLE Partitions=p\\n", 3,
     "\"},\"run\":{\"clients\":4,\"cost\":{\"overhead_ms\":1},\"training\":{\"rounds\":5}}}"},
};

typedef struct stopper {
    api_account account; /* first, so that its meter can find the rest */
    bool (*charge)(fp_meter *meter, size_t bytes);
    api_reply reply;
    int charges_until_stop;
    int flag;
    bool was_writing; /* at any allocation */
} stopper;

static bool charge_and_count(fp_meter *meter, size_t bytes)
{
    stopper *self = (stopper *)meter;
    /* The reply gets its buffer just before the handler starts, and JSON opens with one byte. */
    if (self->reply.body.bytes && self->charges_until_stop-- == 0)
        self->flag = 1;
    self->was_writing |= self->reply.body.used_bytes > 1;
    return self->charge(meter, bytes);
}

/* False if the plan stopped. A negative `charges` never raises the flag. */
static bool answer(stopper *self, test_host *host, const long_plan *plan, int charges)
{
    api_buffer body = {0};
    api_buffer_add_text(&body, plan->start);
    for (int i = 0; i < plan->count; i++)
        api_buffer_print(&body, plan->item, i);
    api_buffer_add_text(&body, plan->end ? plan->end : "");

    *self = (stopper){.account = api_account_open(&host->budget), .charges_until_stop = charges};
    self->charge = self->account.meter.charge;
    self->account.meter.charge = charge_and_count;
    api_request request = {.method = "POST",
                           .target = plan->path,
                           .body = body.bytes,
                           .body_bytes = body.used_bytes,
                           .lane = API_LANE_HEAVY,
                           .account = &self->account,
                           .unpooled = true,
                           .stop_flag = &self->flag};
    const bool answered = api_answer(&self->reply, &request, &host->host);
    api_buffer_release(&body);
    return answered;
}

TEST(each_planner_stops_before_its_reply_is_written)
{
    test_host host;
    test_host_open(&host);
    int unstopped_count = 0;
    for (const long_plan *plan = long_plans; plan < long_plans + FP_COUNT_OF(long_plans); plan++) {
        stopper stopped;
        if (answer(&stopped, &host, plan, 0) || stopped.was_writing) {
            print_error("%s went on: %s\n", plan->path, plan->start);
            unstopped_count++;
        }
        api_buffer_release(&stopped.reply.body);
    }
    test_host_close(&host);
    assert_int_equal(unstopped_count, 0);
}

TEST(a_stop_at_any_point_gives_no_reply_or_the_whole_one)
{
    test_host host;
    test_host_open(&host);
    for (const long_plan *plan = long_plans; plan < long_plans + FP_COUNT_OF(long_plans); plan++) {
        stopper whole, stopped = {.flag = 1};
        assert_true(answer(&whole, &host, plan, -1));
        assert_int_equal(whole.reply.status, 200);
        for (int charges = 0; stopped.flag; charges += 1 + charges / 8) {
            if (!answer(&stopped, &host, plan, charges))
                continue;
            assert_int_equal(stopped.reply.body.used_bytes, whole.reply.body.used_bytes);
            assert_memory_equal(stopped.reply.body.bytes, whole.reply.body.bytes,
                                whole.reply.body.used_bytes);
            api_buffer_release(&stopped.reply.body);
        }
        api_buffer_release(&whole.reply.body);
    }
    test_host_close(&host);
}

/* A topology is loaded by the host, which stops its child process. */
TEST(each_planner_is_in_the_list)
{
    for (const api_route *route = api_routes; route < api_routes + api_route_count; route++) {
        bool listed = strncmp(route->path, "/v1/", strlen("/v1/")) != 0 ||
                      strcmp(route->path, "/v1/topology") == 0;
        for (size_t i = 0; i < FP_COUNT_OF(long_plans); i++)
            listed |= strcmp(long_plans[i].path, route->path) == 0;
        if (!listed)
            FAIL("long_plans lacks %s", route->path);
    }
}

SUITE(CASE(each_planner_stops_before_its_reply_is_written),
      CASE(a_stop_at_any_point_gives_no_reply_or_the_whole_one), CASE(each_planner_is_in_the_list))

/* What holds for each endpoint: decoding, refusals, lanes and users' text. */
#include "suite.h"

#include "api/host.h"

static test_host host;

static const char *post(const char *target, const char *body, unsigned status)
{
    if (!host.host.store)
        test_host_open(&host);
    const api_reply *reply = test_ask(&host, "POST", target, body, strlen(body));
    test_check_reply(reply);
    if (reply->status != status)
        FAIL("%s gave %u: %s", body, reply->status, reply->body.bytes);
    return reply->body.bytes;
}

TEST(spellings_of_one_request_give_the_same_bytes)
{
    static const char *const bodies[] = {
        "\xef\xbb\xbf{\"rows\": [100, 3], \"scheme\": \"balance-to-avg\"}\r\n",
        "{\"scheme\": \"BALANCE_TO_AVG\", \"rows\": [1e2, 3.0], \"seed\": null}",
        "{\"rows\": [100.0, 3], \"scheme\": \"Balance-To_Avg\", \"seed\": -0.0, \"indices\": "
        "false}",
    };
    char *first = strdup(post("/v1/partition-balance", bodies[0], 200));
    for (size_t i = 1; i < FP_COUNT_OF(bodies); i++)
        assert_string_equal(post("/v1/partition-balance?format=JSON", bodies[i], 200), first);
    free(first);
}

TEST(a_refusal_names_the_place_and_the_cause)
{
    static const struct {
        const char *body;
        unsigned status;
        const char *says;
    } refusals[] = {
        {"", 400, "the body is empty"},
        {"{\"rows\":\n [1,]}", 400, "\"line\":2,\"column\":5"},
        {"{\"rows\": [], \"rows\": []}", 400, "give each field once"},
        {"{'rows': []}", 400, "straight double quotes"},
        {"{'rows': [1], 'indices': True}", 400, "json.dumps()"},
        {"{\"indices\": True}", 400, "are true, false and null"},
        {"{\"indices\": False}", 400, "are true, false and null"},
        {"{\"rows\": [1, None]}", 400, "are true, false and null"},
        {"rows=1&rows=2&indices=True", 400, "is a form"},
        {"rows%5B0%5D=1", 400, "is a form"},
        {"--x\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n{}\r\n--x--", 400, "is a form"},
        {"request.json", 400, "put @ before"},
        {"2 nodes.JSON", 400, "put @ before"},
        {"C:\\plans\\a.json", 400, "put @ before"},
        {"/tmp/request", 400, "put @ before"},
        {"-", 400, "put @ before"},
        {"{\"rows\": a.json", 400, "invalid token"},
        {"{\"rows\": [NaN]}", 400, "must be finite"},
        {"\xff\xfe{", 400, "UTF-16"},
        {"```json\n{}\n```", 400, "Markdown fence"},
        {"{\"\xe9\": 1}", 400, "UTF-8"},
        {"[1, 2]", 422, "must be a JSON object"},
        {"{\"row\": [1]}", 422, "did you mean \\\"rows\\\""},
        {"{\"a/b~\": 1}", 422, "\"pointer\":\"/a~1b~0\""},
        {"{\"rows\": [1, \"2\"]}", 422,
         "/rows/1: must be a whole number, not the text \\\"2\\\": leave out the quotes"},
        {"{\"rows\": [1.5]}", 422, "not 1.5"},
        {"{\"rows\": [9007199254740992]}", 422, "over_limit"},
        {"{\"rows\": [99999999999999999999999]}", 422, "over_limit"},
        {"{\"rows\": [1], \"scheme\": \"shufle\"}", 422, "did you mean \\\"shuffle\\\""},
        {"{\"rows\": [20000001], \"indices\": true}", 422, "\"pointer\":\"/indices\""},
    };
    for (size_t i = 0; i < FP_COUNT_OF(refusals); i++)
        assert_contains(post("/v1/partition-balance", refusals[i].body, refusals[i].status),
                        refusals[i].says);
}

TEST(a_wrong_query_path_or_method_says_what_would_be_right)
{
    assert_contains(post("/v1/pool-size?format=xml", "{}", 422), "json, csv");
    assert_contains(post("/v1/pool-size?fromat=csv", "{}", 422), "did you mean");
    assert_contains(post("/stats?run=a%00", "{}", 422), "%00");
    assert_contains(post("/v1/pool_size", "{}", 404), "did you mean /v1/pool-size?");
    post("/healthz", "", 405);
    assert_string_equal(host.reply.allow, "GET, HEAD");
}

TEST(users_text_stays_text_in_json_and_csv)
{
    const char *body =
        "{\"clients\": 1, \"labels\": [\"=1+1\", \"a,\\\"b\\\"\\n\", -5, \"\\u0001\\u00e9\"]}";
    assert_contains(post("/v1/partition-split", body, 200),
                    "[\"\\u0001\xc3\xa9\",-5,\"=1+1\",\"a,\\\"b\\\"\\n\"]");
    assert_string_equal(post("/v1/partition-split?format=csv", body, 200),
                        "client,rows,\x01\xc3\xa9,-5,'=1+1,\"a,\"\"b\"\"\n\"\n0,4,1,1,1,1\n");
}

TEST(only_small_plans_are_made_on_the_quick_lane)
{
    post("/v1/pool-size", "{\"nodes\": [{\"num_cpus\": 1}]}", 200);
    host.last_lane = API_LANE_QUICK;
    post("/v1/partition-split", "{\"clients\": 9, \"rows\": 900, \"indices\": true}", 200);
    post("/v1/partition-split", "{\"clients\": 9, \"rows\": 900000, \"indices\": true}", 0);
    post("/v1/run-plan",
         "{\"workers\": 1, \"rows\": [1], \"cost\": {\"per_row_ms\": 1}, \"training\": "
         "{\"rounds\": 9000}}",
         0);
    post("/v1/pool-size", "{}", 0);
    host.last_lane = API_LANE_HEAVY;
}

static unsigned status_of(const char *target, const char *body)
{
    return test_ask(&host, "POST", target, body, strlen(body))->status;
}

TEST(the_budgets_last_sixteenth_is_kept_for_small_requests)
{
    post("/healthz", "", 405);
    api_account large = api_account_open(&host.budget);
    const size_t held_bytes = host.budget.limit_bytes / 16 * 15 - host.budget.used_bytes;
    assert_true(large.meter.charge(&large.meter, held_bytes));
    assert_false(large.meter.charge(&large.meter, 1));

    assert_int_equal(status_of("/v1/partition-balance", "{\"rows\": [9000], \"indices\": true}"),
                     200);
    assert_int_equal(status_of("/v1/partition-balance", "{\"rows\": [900000], \"indices\": true}"),
                     503);
    api_account upload = api_account_open(&host.budget);
    assert_true(upload.meter.charge(&upload.meter, API_SMALL_BODY_BYTES));
    assert_false(upload.meter.charge(&upload.meter, 1));

    upload.meter.refund(&upload.meter, API_SMALL_BODY_BYTES);
    large.meter.refund(&large.meter, held_bytes);
}

SUITE(CASE(spellings_of_one_request_give_the_same_bytes),
      CASE(a_refusal_names_the_place_and_the_cause),
      CASE(a_wrong_query_path_or_method_says_what_would_be_right),
      CASE(users_text_stays_text_in_json_and_csv),
      CASE(only_small_plans_are_made_on_the_quick_lane),
      CASE(the_budgets_last_sixteenth_is_kept_for_small_requests))

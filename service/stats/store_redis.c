/* /stats in Redis or Valkey. docs/stats.md gives the key layout, which users' data depends on. */
#include "redis_link.h"

#include <fedplan/limits.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEY_PREFIX "fedplan:v1:"
#define TEXT_OF(number) #number
#define LUA(number) TEXT_OF(number)

/* Each script is given a run's three keys and its name, and Redis runs it whole. */
#define SCRIPT_START "local totals, ids, runs, run = KEYS[1], KEYS[2], KEYS[3], ARGV[1]\n"

// clang-format off
/* Its other arguments are the id, the largest total, and pairs of a field and an amount. */
static const char add_script[] = SCRIPT_START
    "local id, largest = ARGV[2], tonumber(ARGV[3])\n"
    "if id ~= '' and redis.call('ZSCORE', ids, id) then return 'duplicate' end\n"
    "if run ~= '' and not redis.call('ZSCORE', runs, run)\n"
    "   and redis.call('ZCARD', runs) >= " LUA(API_MAX_RUNS) " then return 'runs' end\n"
    "for i = 4, #ARGV, 2 do\n"
    "  local total = redis.call('HGET', totals, ARGV[i]) or 0\n"
    "  if total + ARGV[i + 1] > largest then return 'overflow' end\n"
    "end\n"
    "redis.call('HSETNX', totals, 'since', redis.call('TIME')[1])\n"
    "for i = 4, #ARGV, 2 do redis.call('HINCRBY', totals, ARGV[i], ARGV[i + 1]) end\n"
    "if run ~= '' then redis.call('ZADD', runs, 0, run) end\n"
    "if id ~= '' then\n"
    "  redis.call('ZADD', ids, redis.call('HINCRBY', totals, 'ids_seen', 1), id)\n"
    "  redis.call('ZREMRANGEBYRANK', ids, 0, -1 - " LUA(API_REMEMBERED_IDS) ")\n"
    "end\n"
    "return 'added'";

/* Its other arguments are fields. The default run begins when it is first looked at. */
static const char read_script[] = SCRIPT_START
    "if run == '' then redis.pcall('HSETNX', totals, 'since', redis.call('TIME')[1]) end\n"
    "return redis.call('HMGET', totals, 'since', unpack(ARGV, 2))";

static const char reset_script[] = SCRIPT_START
    "redis.call('DEL', totals, ids)\n"
    "redis.call('ZREM', runs, run)\n"
    "if run == '' then redis.call('HSET', totals, 'since', redis.call('TIME')[1]) end\n"
    "return 'reset'";
// clang-format on

typedef struct redis_store {
    api_stats_store calls;
    redis_link link;
} redis_store;

typedef struct script_call {
    const char *words[9 + 2 * API_TOTAL_COUNT];
    size_t word_count;
    char totals_key[sizeof KEY_PREFIX "totals:" + API_MAX_NAME_BYTES];
    char ids_key[sizeof KEY_PREFIX "ids:" + API_MAX_NAME_BYTES];
    char numbers[1 + API_TOTAL_COUNT][24];
    size_t number_count;
} script_call;

static const char runs_key[] = KEY_PREFIX "runs";

static void begin_script(script_call *call, const char *script, const char *run)
{
    *call = (script_call){
        .words = {"EVAL", script, "3", call->totals_key, call->ids_key, runs_key, run},
        .word_count = 7};
    snprintf(call->totals_key, sizeof call->totals_key, KEY_PREFIX "totals:%s", run);
    snprintf(call->ids_key, sizeof call->ids_key, KEY_PREFIX "ids:%s", run);
}

static void pass_text(script_call *call, const char *text)
{
    call->words[call->word_count++] = text;
}

static void pass_number(script_call *call, int64_t number)
{
    char *text = call->numbers[call->number_count++];
    snprintf(text, sizeof call->numbers[0], "%" PRId64, number);
    pass_text(call, text);
}

static redisReply *run_script(api_stats_store *store, script_call *call)
{
    return redis_link_call(&((redis_store *)store)->link, call->words, call->word_count);
}

static api_store_result take_result(redisReply *reply)
{
    if (!reply)
        return API_STORE_DOWN;
    const char *word = reply->type == REDIS_REPLY_STRING ? reply->str : "";
    const api_store_result result = strcmp(word, "duplicate") == 0  ? API_STORE_DUPLICATE
                                    : strcmp(word, "runs") == 0     ? API_STORE_TOO_MANY_RUNS
                                    : strcmp(word, "overflow") == 0 ? API_STORE_OVERFLOW
                                                                    : API_STORE_OK;
    freeReplyObject(reply);
    return result;
}

static api_store_result add(api_stats_store *store, const char *run, const api_stats_report *report)
{
    script_call call;
    begin_script(&call, add_script, run);
    pass_text(&call, report->id ? report->id : "");
    pass_number(&call, FP_MAX_INTEGER);
    for (size_t i = 0; i < API_TOTAL_COUNT; i++) {
        if (report->amounts[i] > 0) {
            pass_text(&call, api_total_names[i]);
            pass_number(&call, report->amounts[i]);
        }
    }
    return take_result(run_script(store, &call));
}

static int64_t number_in(const redisReply *field)
{
    return field->type == REDIS_REPLY_STRING ? strtoll(field->str, NULL, 10) : 0;
}

static api_store_result read_run(api_stats_store *store, const char *run, api_stats *stats)
{
    script_call call;
    begin_script(&call, read_script, run);
    for (size_t i = 0; i < API_TOTAL_COUNT; i++)
        pass_text(&call, api_total_names[i]);
    redisReply *reply = run_script(store, &call);
    if (reply && reply->elements == 1 + API_TOTAL_COUNT) {
        stats->since_unix_s = number_in(reply->element[0]);
        for (size_t i = 0; i < API_TOTAL_COUNT; i++)
            stats->totals[i] = number_in(reply->element[1 + i]);
    }
    return take_result(reply);
}

static api_store_result reset(api_stats_store *store, const char *run)
{
    script_call call;
    begin_script(&call, reset_script, run);
    return take_result(run_script(store, &call));
}

static api_store_result list_runs(api_stats_store *store, api_run_visitor *visit, void *visitor)
{
    const char *words[] = {"ZRANGE", runs_key, "0", "-1"};
    redisReply *reply = redis_link_call(&((redis_store *)store)->link, words, FP_COUNT_OF(words));
    for (size_t i = 0; reply && i < reply->elements; i++)
        visit(visitor, reply->element[i]->str);
    return take_result(reply);
}

static void close_store(api_stats_store *store)
{
    redis_link_close(&((redis_store *)store)->link);
    free(store);
}

api_stats_store *store_open_redis(const redis_address *address)
{
    redis_store *store = calloc(1, sizeof *store);
    if (!store)
        return NULL;
    store->calls = (api_stats_store){true, add, read_run, reset, list_runs, close_store};
    store->link.address = address;
    pthread_mutex_init(&store->link.lock, NULL);
    return &store->calls;
}

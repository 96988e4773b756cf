/* /stats in Redis or Valkey. docs/redis.md gives the key layout, which users' data depends on. */
#include "redis_link.h"
#include "redis_scripts.h"

#include <fedplan/limits.h>

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEY_PREFIX "fedplan:v1:"

typedef struct redis_store {
    api_stats_store calls;
    redis_link link;
} redis_store;

/* A command, and the text of those of its words that have no other home. */
typedef struct store_call {
    redis_command command;
    char totals_key[sizeof KEY_PREFIX "totals:" + API_MAX_NAME_BYTES];
    char ids_key[sizeof KEY_PREFIX "ids:" + API_MAX_NAME_BYTES];
    char numbers[REDIS_MAX_WORDS][24];
} store_call;

static_assert(13 + 2 * API_TOTAL_COUNT <= REDIS_MAX_WORDS, "a report's words must fit a command");

static const char runs_key[] = KEY_PREFIX "runs";

static void pass_bytes(store_call *call, const char *bytes, size_t count)
{
    redis_command *command = &call->command;
    command->words[command->word_count] = count > 0 ? bytes : "";
    command->word_bytes[command->word_count++] = count;
}

static void pass_text(store_call *call, const char *text)
{
    pass_bytes(call, text, strlen(text));
}

static void pass_number(store_call *call, int64_t number)
{
    char *text = call->numbers[call->command.word_count];
    snprintf(text, sizeof call->numbers[0], "%" PRId64, number);
    pass_text(call, text);
}

static void begin_command(store_call *call, const char *const *words, size_t word_count)
{
    call->command.word_count = 0;
    for (size_t i = 0; i < word_count; i++)
        pass_text(call, words[i]);
}

static void begin_script(store_call *call, const char *script, const char *run)
{
    snprintf(call->totals_key, sizeof call->totals_key, KEY_PREFIX "totals:%s", run);
    snprintf(call->ids_key, sizeof call->ids_key, KEY_PREFIX "ids:%s", run);
    const char *words[] = {"EVAL", script, "3", call->totals_key, call->ids_key, runs_key, run};
    begin_command(call, words, FP_COUNT_OF(words));
}

static api_store_outcome send_call(redisReply **reply, api_stats_store *store, store_call *call)
{
    return redis_link_call(reply, &((redis_store *)store)->link, &call->command);
}

static api_store_result result_of_adding(const char *word)
{
    if (strcmp(word, "duplicate") == 0)
        return API_STORE_DUPLICATE;
    if (strcmp(word, "runs") == 0)
        return API_STORE_TOO_MANY_RUNS;
    return strcmp(word, "overflow") == 0 ? API_STORE_OVERFLOW : API_STORE_OK;
}

static api_store_outcome add(api_stats_store *store, const char *run,
                             const api_stats_report *report)
{
    store_call call;
    begin_script(&call, redis_add_script, run);
    pass_text(&call, report->id ? report->id : "");
    pass_number(&call, FP_MAX_INTEGER);
    pass_number(&call, (int64_t)report->phase_count);
    pass_bytes(&call, report->first.text, report->first.bytes);
    pass_bytes(&call, report->latest.text, report->latest.bytes);
    pass_number(&call, (int64_t)report->latest_left_out);
    for (size_t i = 0; i < API_TOTAL_COUNT; i++) {
        if (report->amounts[i] > 0) {
            pass_text(&call, api_total_names[i]);
            pass_number(&call, report->amounts[i]);
        }
    }
    redisReply *reply;
    api_store_outcome outcome = send_call(&reply, store, &call);
    if (reply && reply->type == REDIS_REPLY_STRING)
        outcome.result = result_of_adding(reply->str);
    freeReplyObject(reply);
    return outcome;
}

static int64_t number_in(const redisReply *field)
{
    return field->type == REDIS_REPLY_STRING ? strtoll(field->str, NULL, 10) : 0;
}

static api_store_outcome read_run(api_stats_store *store, const char *run, api_stats *stats)
{
    store_call call;
    begin_script(&call, redis_read_script, run);
    for (size_t i = 0; i < API_TOTAL_COUNT; i++)
        pass_text(&call, api_total_names[i]);
    redisReply *reply;
    const api_store_outcome outcome = send_call(&reply, store, &call);
    if (reply && reply->elements == 2 + API_TOTAL_COUNT) {
        stats->since_unix_s = number_in(reply->element[0]);
        stats->phase_count = number_in(reply->element[1]);
        for (size_t i = 0; i < API_TOTAL_COUNT; i++)
            stats->totals[i] = number_in(reply->element[2 + i]);
    }
    freeReplyObject(reply);
    return outcome;
}

static api_store_outcome read_trace(api_stats_store *store, const char *run, api_buffer *out)
{
    store_call call;
    begin_script(&call, redis_trace_script, run);
    redisReply *reply;
    const api_store_outcome outcome = send_call(&reply, store, &call);
    for (size_t i = 0; reply && i < reply->elements; i++)
        api_buffer_add(out, reply->element[i]->str, reply->element[i]->len);
    freeReplyObject(reply);
    return outcome;
}

static api_store_outcome reset(api_stats_store *store, const char *run)
{
    store_call call;
    begin_script(&call, redis_reset_script, run);
    redisReply *reply;
    const api_store_outcome outcome = send_call(&reply, store, &call);
    freeReplyObject(reply);
    return outcome;
}

static api_store_outcome list_runs(api_stats_store *store, api_run_visitor *visit, void *visitor)
{
    const char *words[] = {"ZRANGE", runs_key, "0", "-1"};
    store_call call;
    begin_command(&call, words, FP_COUNT_OF(words));
    redisReply *reply;
    const api_store_outcome outcome = send_call(&reply, store, &call);
    for (size_t i = 0; reply && i < reply->elements; i++)
        visit(visitor, reply->element[i]->str);
    freeReplyObject(reply);
    return outcome;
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
    store->calls =
        (api_stats_store){true, add, read_run, read_trace, reset, list_runs, close_store};
    store->link.address = address;
    pthread_mutex_init(&store->link.lock, NULL);
    return &store->calls;
}

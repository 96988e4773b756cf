/* /stats in this process, under one lock and charged to the memory budget. */
#include "store.h"
#include "store_memory_trace.h"

#include <fedplan/limits.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
    TRACE_SHARE_DIVISOR = 4
};

/* An id is kept as a 16-byte hash, so that the ids of 1,000 runs take 160 MB and not 2 GB. */
typedef __uint128_t fingerprint;

typedef struct run {
    char name[API_MAX_NAME_BYTES + 1];
    api_stats stats;
    fingerprint *ids; /* grows to API_REMEMBERED_IDS, and then the oldest is overwritten */
    size_t id_capacity;
    size_t ids_seen;
    kept_trace trace;
} run;

typedef struct memory_store {
    api_stats_store calls;
    pthread_mutex_t lock;
    api_account account;
    size_t trace_bytes; /* charged for all runs' traces */
    size_t run_count;
    run runs[1 + API_MAX_RUNS]; /* in byte order, so the default one is first */
} memory_store;

/* 128-bit FNV-1a. */
static fingerprint fingerprint_of(const char *id)
{
    const fingerprint prime = ((fingerprint)1 << 88) + 0x13b;
    fingerprint hash = (fingerprint)0x6c62272e07bb0142 << 64 | 0x62b821756295c58d;
    for (; *id; id++)
        hash = (hash ^ (unsigned char)*id) * prime;
    return hash;
}

static bool has_seen(const run *kept, fingerprint id)
{
    for (size_t i = 0; i < MIN(kept->ids_seen, kept->id_capacity); i++) {
        if (kept->ids[i] == id)
            return true;
    }
    return false;
}

/* realloc for a block that grows by `more_bytes`, which are charged to the meter. */
static void *grow(void *block, size_t bytes, size_t more_bytes, fp_meter *meter)
{
    if (!meter->charge(meter, more_bytes))
        return NULL;
    void *grown = realloc(block, bytes);
    if (!grown)
        meter->refund(meter, more_bytes);
    return grown;
}

static bool remember(run *kept, fingerprint id, fp_meter *meter)
{
    if (kept->ids_seen == kept->id_capacity && kept->id_capacity < API_REMEMBERED_IDS) {
        const size_t capacity = MIN(2 * kept->id_capacity + 16, API_REMEMBERED_IDS);
        const size_t more_bytes = (capacity - kept->id_capacity) * sizeof id;
        fingerprint *ids = grow(kept->ids, capacity * sizeof id, more_bytes, meter);
        if (!ids)
            return false;
        kept->ids = ids;
        kept->id_capacity = capacity;
    }
    kept->ids[kept->ids_seen++ % API_REMEMBERED_IDS] = id;
    return true;
}

static void forget(memory_store *store, const run *kept)
{
    fp_meter *meter = &store->account.meter;
    free(kept->ids);
    free(kept->trace.text);
    meter->refund(meter, kept->id_capacity * sizeof(fingerprint) + kept->trace.capacity_bytes);
    store->trace_bytes -= kept->trace.capacity_bytes;
}

/* Traces stay until they are deleted, so they get only a share of the budget that plans need. */
static api_store_result make_room(memory_store *store, kept_trace *trace,
                                  const api_stats_report *report)
{
    const size_t capacity_bytes = kept_trace_capacity_for(trace, report);
    const size_t more_bytes = capacity_bytes - trace->capacity_bytes;
    if (more_bytes == 0)
        return API_STORE_OK;
    if (store->trace_bytes + more_bytes > store->account.budget->limit_bytes / TRACE_SHARE_DIVISOR)
        return API_STORE_TRACES_FULL;
    char *text = grow(trace->text, capacity_bytes, more_bytes, &store->account.meter);
    if (!text)
        return API_STORE_FULL;
    trace->text = text;
    trace->capacity_bytes = capacity_bytes;
    store->trace_bytes += more_bytes;
    return API_STORE_OK;
}

/* All that can fail comes before the first change. */
static api_store_result add_to_run(memory_store *store, run *kept, const api_stats_report *report)
{
    const fingerprint id = report->id ? fingerprint_of(report->id) : 0;
    if (report->id && has_seen(kept, id))
        return API_STORE_DUPLICATE;
    for (size_t i = 0; i < API_TOTAL_COUNT; i++) {
        if (report->amounts[i] > FP_MAX_INTEGER - kept->stats.totals[i])
            return API_STORE_OVERFLOW;
    }
    const api_store_result room = make_room(store, &kept->trace, report);
    if (room != API_STORE_OK)
        return room;
    if (report->id && !remember(kept, id, &store->account.meter))
        return API_STORE_FULL;
    kept_trace_add(&kept->trace, report);
    kept->stats.phase_count += (int64_t)report->phase_count;
    for (size_t i = 0; i < API_TOTAL_COUNT; i++)
        kept->stats.totals[i] += report->amounts[i];
    return API_STORE_OK;
}

/* *place is where the run is, or where it would go. */
static bool find_run(run **place, memory_store *store, const char *name)
{
    run *end = store->runs + store->run_count;
    *place = store->runs;
    while (*place < end && strcmp((*place)->name, name) < 0)
        ++*place;
    return *place < end && strcmp((*place)->name, name) == 0;
}

static size_t bytes_from(const memory_store *store, const run *place)
{
    return (size_t)(store->runs + store->run_count - place) * sizeof(run);
}

static api_store_result begin_run(memory_store *store, run *place, const char *name,
                                  const api_stats_report *report)
{
    if (store->run_count == FP_COUNT_OF(store->runs))
        return API_STORE_TOO_MANY_RUNS;
    run begun = {.stats.since_unix_s = time(NULL)};
    memcpy(begun.name, name, strnlen(name, API_MAX_NAME_BYTES));
    const api_store_result result = add_to_run(store, &begun, report);
    if (result == API_STORE_OK) {
        memmove(place + 1, place, bytes_from(store, place));
        *place = begun;
        store->run_count++;
    } else {
        forget(store, &begun);
    }
    return result;
}

static memory_store *lock(api_stats_store *calls)
{
    memory_store *store = (memory_store *)calls;
    pthread_mutex_lock(&store->lock);
    return store;
}

static api_store_outcome unlock(memory_store *store, api_store_result result)
{
    pthread_mutex_unlock(&store->lock);
    return (api_store_outcome){.result = result};
}

static api_store_outcome add(api_stats_store *calls, const char *name,
                             const api_stats_report *report)
{
    memory_store *store = lock(calls);
    run *place;
    return unlock(store, find_run(&place, store, name) ? add_to_run(store, place, report)
                                                       : begin_run(store, place, name, report));
}

static api_store_outcome read_run(api_stats_store *calls, const char *name, api_stats *stats)
{
    memory_store *store = lock(calls);
    run *place;
    *stats = find_run(&place, store, name) ? place->stats : (api_stats){0};
    return unlock(store, API_STORE_OK);
}

static api_store_outcome read_trace(api_stats_store *calls, const char *name, api_buffer *out)
{
    memory_store *store = lock(calls);
    run *place;
    if (find_run(&place, store, name) && place->trace.bytes > 0)
        api_buffer_add(out, place->trace.text, place->trace.bytes);
    return unlock(store, API_STORE_OK);
}

static api_store_outcome reset(api_stats_store *calls, const char *name)
{
    memory_store *store = lock(calls);
    run *place;
    if (!find_run(&place, store, name))
        return unlock(store, API_STORE_OK);
    forget(store, place);
    if (*name) {
        memmove(place, place + 1, bytes_from(store, place + 1));
        store->run_count--;
    } else {
        *place = (run){.stats.since_unix_s = time(NULL)};
    }
    return unlock(store, API_STORE_OK);
}

static api_store_outcome list_runs(api_stats_store *calls, api_run_visitor *visit, void *visitor)
{
    memory_store *store = lock(calls);
    for (size_t i = 1; i < store->run_count; i++)
        visit(visitor, store->runs[i].name);
    return unlock(store, API_STORE_OK);
}

static void close_store(api_stats_store *calls)
{
    memory_store *store = (memory_store *)calls;
    for (size_t i = 0; i < store->run_count; i++)
        forget(store, &store->runs[i]);
    pthread_mutex_destroy(&store->lock);
    free(store);
}

api_stats_store *store_open_memory(api_budget *budget)
{
    memory_store *store = calloc(1, sizeof *store);
    if (!store)
        return NULL;
    store->calls =
        (api_stats_store){false, add, read_run, read_trace, reset, list_runs, close_store};
    pthread_mutex_init(&store->lock, NULL);
    store->account = api_account_open(budget);
    store->run_count = 1;
    store->runs[0].stats.since_unix_s = time(NULL);
    return &store->calls;
}

/* /stats in this process, under one lock and charged to the memory budget. */
#include "store.h"

#include <fedplan/limits.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

/* An id is kept as a 16-byte hash, so that the ids of 1,000 runs take 160 MB and not 2 GB. */
typedef __uint128_t fingerprint;

typedef struct run {
    char name[API_MAX_NAME_BYTES + 1];
    api_stats stats;
    fingerprint *ids; /* grows to API_REMEMBERED_IDS, and then the oldest is overwritten */
    size_t id_capacity;
    size_t ids_seen;
} run;

typedef struct memory_store {
    api_stats_store calls;
    pthread_mutex_t lock;
    api_account account;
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

static bool remember(run *kept, fingerprint id, fp_meter *meter)
{
    if (kept->ids_seen == kept->id_capacity && kept->id_capacity < API_REMEMBERED_IDS) {
        const size_t capacity = MIN(2 * kept->id_capacity + 16, API_REMEMBERED_IDS);
        const size_t more_bytes = (capacity - kept->id_capacity) * sizeof id;
        if (!meter->charge(meter, more_bytes))
            return false;
        fingerprint *ids = realloc(kept->ids, capacity * sizeof id);
        if (!ids) {
            meter->refund(meter, more_bytes);
            return false;
        }
        kept->ids = ids;
        kept->id_capacity = capacity;
    }
    kept->ids[kept->ids_seen++ % API_REMEMBERED_IDS] = id;
    return true;
}

static void forget_ids(const run *kept, fp_meter *meter)
{
    free(kept->ids);
    meter->refund(meter, kept->id_capacity * sizeof(fingerprint));
}

static api_store_result add_to_run(run *kept, const api_stats_report *report, fp_meter *meter)
{
    const fingerprint id = report->id ? fingerprint_of(report->id) : 0;
    if (report->id && has_seen(kept, id))
        return API_STORE_DUPLICATE;
    for (size_t i = 0; i < API_TOTAL_COUNT; i++) {
        if (report->amounts[i] > FP_MAX_INTEGER - kept->stats.totals[i])
            return API_STORE_OVERFLOW;
    }
    if (report->id && !remember(kept, id, meter))
        return API_STORE_FULL;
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
    const api_store_result result = add_to_run(&begun, report, &store->account.meter);
    if (result == API_STORE_OK) {
        memmove(place + 1, place, bytes_from(store, place));
        *place = begun;
        store->run_count++;
    }
    return result;
}

static memory_store *lock(api_stats_store *calls)
{
    memory_store *store = (memory_store *)calls;
    pthread_mutex_lock(&store->lock);
    return store;
}

static api_store_result unlock(memory_store *store, api_store_result result)
{
    pthread_mutex_unlock(&store->lock);
    return result;
}

static api_store_result add(api_stats_store *calls, const char *name,
                            const api_stats_report *report)
{
    memory_store *store = lock(calls);
    run *place;
    return unlock(store, find_run(&place, store, name)
                             ? add_to_run(place, report, &store->account.meter)
                             : begin_run(store, place, name, report));
}

static api_store_result read_run(api_stats_store *calls, const char *name, api_stats *stats)
{
    memory_store *store = lock(calls);
    run *place;
    *stats = find_run(&place, store, name) ? place->stats : (api_stats){0};
    return unlock(store, API_STORE_OK);
}

static api_store_result reset(api_stats_store *calls, const char *name)
{
    memory_store *store = lock(calls);
    run *place;
    if (!find_run(&place, store, name))
        return unlock(store, API_STORE_OK);
    forget_ids(place, &store->account.meter);
    if (*name) {
        memmove(place, place + 1, bytes_from(store, place + 1));
        store->run_count--;
    } else {
        *place = (run){.stats.since_unix_s = time(NULL)};
    }
    return unlock(store, API_STORE_OK);
}

static api_store_result list_runs(api_stats_store *calls, api_run_visitor *visit, void *visitor)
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
        forget_ids(&store->runs[i], &store->account.meter);
    pthread_mutex_destroy(&store->lock);
    free(store);
}

api_stats_store *store_open_memory(api_budget *budget)
{
    memory_store *store = calloc(1, sizeof *store);
    if (!store)
        return NULL;
    store->calls = (api_stats_store){false, add, read_run, reset, list_runs, close_store};
    pthread_mutex_init(&store->lock, NULL);
    store->account = api_account_open(budget);
    store->run_count = 1;
    store->runs[0].stats.since_unix_s = time(NULL);
    return &store->calls;
}

/* Where /stats keeps its totals. Each call is atomic, and safe from any thread. */
#ifndef API_STATS_STORE_H
#define API_STATS_STORE_H

#include <fedplan/context.h>

/* The names are also the fields of a stored run, so none may change. */
// clang-format off
#define API_TIMERS(X)                                                                         \
    X(execution) X(setup) X(gradient_compute) X(aggregation) X(local_model_update)            \
    X(model_broadcast) X(batch_indexing) X(rpc_request) X(validation)                         \
    X(fed_data_partitioning) X(fed_worker_computing) X(fed_gradient_weighting)                \
    X(fed_communication) X(fed_network) X(fed_aggregation) X(he_encryption)                   \
    X(he_accumulation) X(he_partial_decryption) X(he_decryption)
// clang-format on

/* What is added up: the workers, and each timer in microseconds. */
typedef enum api_total {
    API_TOTAL_workers,
#define API_TOTAL_OF(timer) API_TOTAL_##timer,
    API_TIMERS(API_TOTAL_OF)
#undef API_TOTAL_OF
    API_TOTAL_COUNT
} api_total;

extern const char *const api_total_names[API_TOTAL_COUNT];

#define API_MAX_RUNS 1000        /* besides the default one */
#define API_REMEMBERED_IDS 10000 /* for each run */
#define API_MAX_NAME_BYTES 200   /* of a run's name or a report's id */

typedef struct api_stats_report {
    const char *id; /* or NULL */
    int64_t amounts[API_TOTAL_COUNT];
} api_stats_report;

typedef struct api_stats {
    int64_t since_unix_s; /* 0 for a run that has not begun */
    int64_t totals[API_TOTAL_COUNT];
} api_stats;

typedef enum api_store_result {
    API_STORE_OK,
    API_STORE_DUPLICATE,
    API_STORE_TOO_MANY_RUNS,
    API_STORE_OVERFLOW, /* a total would pass FP_MAX_INTEGER */
    API_STORE_FULL,     /* of memory */
    API_STORE_DOWN,
} api_store_result;

typedef void api_run_visitor(void *visitor, const char *run);

/* The default run is named "". */
typedef struct api_stats_store api_stats_store;
struct api_stats_store {
    bool waits; /* on a network */
    api_store_result (*add)(api_stats_store *store, const char *run,
                            const api_stats_report *report);
    api_store_result (*read)(api_stats_store *store, const char *run, api_stats *stats);
    api_store_result (*reset)(api_stats_store *store, const char *run);
    /* Visits the named runs in byte order. */
    api_store_result (*list_runs)(api_stats_store *store, api_run_visitor *visit, void *visitor);
    void (*close)(api_stats_store *store);
};

#endif

/* Where /stats keeps each run's totals and trace. Each call is atomic, and safe from any thread. */
#ifndef API_STATS_STORE_H
#define API_STATS_STORE_H

#include <api/buffer.h>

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

/*
 * A run's trace has two parts. Phases go to the first part until one would take it past
 * API_FIRST_PHASES_BYTES. That phase and all after it go to the latest part, whose oldest phases
 * are dropped to keep both parts within API_TRACE_BYTES.
 */
#define API_TRACE_BYTES 2097152
#define API_FIRST_PHASES_BYTES 1048576
#define API_LATEST_PHASE_BYTES 262144 /* of one phase in the latest part */

/* JSON Lines: a phase on each line, and a newline after each. */
typedef struct api_lines {
    const char *text;
    size_t bytes;
} api_lines;

/*
 * Only the store knows which part a phase goes to, so a report offers its phases for both. It may
 * leave out of `first` and `latest` what could not stay in that part.
 */
typedef struct api_stats_report {
    const char *id; /* or NULL */
    int64_t amounts[API_TOTAL_COUNT];
    size_t phase_count;
    api_lines first;        /* from the report's first phase on */
    api_lines latest;       /* up to its last phase */
    size_t latest_left_out; /* the phases that come before `latest` */
} api_stats_report;

typedef struct api_stats {
    int64_t since_unix_s; /* 0 for a run that has not begun */
    int64_t phase_count;  /* with those that were dropped */
    int64_t totals[API_TOTAL_COUNT];
} api_stats;

/* A call has changed nothing, unless its result is the first or the last of these. */
typedef enum api_store_result {
    API_STORE_OK,
    API_STORE_DUPLICATE,
    API_STORE_TOO_MANY_RUNS,
    API_STORE_OVERFLOW,    /* a total would pass FP_MAX_INTEGER */
    API_STORE_FULL,        /* the budget has no memory left just now */
    API_STORE_TRACES_FULL, /* the traces hold all of their share of the budget */
    API_STORE_REFUSED,     /* the store answered with an error */
    API_STORE_DOWN,        /* the call was not sent */
    API_STORE_SILENT,      /* the call was sent and got no answer, so it may have been applied */
} api_store_result;

typedef struct api_store_outcome {
    api_store_result result;
    char reason[160]; /* for the last three results, in the store's or the system's words */
} api_store_outcome;

typedef void api_run_visitor(void *visitor, const char *run);

/* The default run is named "". */
typedef struct api_stats_store api_stats_store;
struct api_stats_store {
    bool waits; /* on a network */
    api_store_outcome (*add)(api_stats_store *store, const char *run,
                             const api_stats_report *report);
    api_store_outcome (*read)(api_stats_store *store, const char *run, api_stats *stats);
    /* Adds the kept phases to `out` as JSON Lines, in the order of their arrival. */
    api_store_outcome (*read_trace)(api_stats_store *store, const char *run, api_buffer *out);
    api_store_outcome (*reset)(api_stats_store *store, const char *run);
    /* Visits the named runs in byte order. */
    api_store_outcome (*list_runs)(api_stats_store *store, api_run_visitor *visit, void *visitor);
    void (*close)(api_stats_store *store);
};

#endif

#include "stats_text.h"

#include <inttypes.h>

/* A layout ends with a NULL label. */
typedef struct line {
    const char *label;
    api_total total;
    api_total out_of; /* a second timer, after a slash */
} line;

#define LINE(text, name)                           \
    {                                              \
        .label = (text), .total = API_TOTAL_##name \
    }

static const line opening[] = {
    LINE("Paramserv total execution time:\t", execution),
    LINE("Paramserv total num workers:\t", workers),
    LINE("Paramserv setup time:\t\t", setup),
    {0},
};

static const line local[] = {
    LINE("Paramserv grad compute time:\t", gradient_compute),
    {"Paramserv model update time:\t", API_TOTAL_local_model_update, API_TOTAL_aggregation},
    LINE("Paramserv model broadcast time:\t", model_broadcast),
    LINE("Paramserv batch slice time:\t", batch_indexing),
    LINE("Paramserv RPC request time:\t", rpc_request),
    LINE("Paramserv validation time:\t", validation),
    {0},
};

static const line federated[] = {
    LINE("PS fed data partitioning time:\t", fed_data_partitioning),
    LINE("PS fed comm time (cum):\t\t", fed_communication),
    LINE("PS fed worker comp time (cum):\t", fed_worker_computing),
    LINE("PS fed grad. weigh. time (cum):\t", fed_gradient_weighting),
    LINE("PS fed global model agg time:\t", aggregation),
    LINE("Paramserv validation time:\t", validation),
    {0},
};

static const line detail[] = {
    LINE("PS fed network time (cum):\t", fed_network),
    LINE("PS fed agg time:\t", fed_aggregation),
    LINE("Paramserv grad compute time:\t", gradient_compute),
    LINE("HE PS encryption time:\t", he_encryption),
    LINE("HE PS accumulation time:\t", he_accumulation),
    LINE("HE PS partial decryption time:\t", he_partial_decryption),
    LINE("HE PS decryption time:\t", he_decryption),
    {0},
};

bool api_stats_are_federated(const api_stats *stats)
{
    return stats->totals[API_TOTAL_fed_data_partitioning] > 0;
}

/* Half a millisecond rounds up, as it does in SystemDS, which is written in Java. */
static void write_seconds(api_buffer *out, const char *before, int64_t time_us)
{
    const int64_t time_ms = (time_us + 500) / 1000;
    api_buffer_print(out, "%s%" PRId64 ".%03" PRId64, before, time_ms / 1000, time_ms % 1000);
}

static void write_lines(api_buffer *out, const api_stats *stats, const line *lines)
{
    for (; lines->label; lines++) {
        if (lines->total == API_TOTAL_workers) {
            api_buffer_print(out, "%s%" PRId64 ".\n", lines->label, stats->totals[lines->total]);
            continue;
        }
        write_seconds(out, lines->label, stats->totals[lines->total]);
        if (lines->out_of)
            write_seconds(out, "/", stats->totals[lines->out_of]);
        api_buffer_add_text(out, " secs.\n");
    }
}

void api_write_stats_text(api_buffer *out, const api_stats *stats, api_view view)
{
    if (view == API_VIEW_DETAIL) {
        write_lines(out, stats, detail);
    } else if (stats->totals[API_TOTAL_workers] > 0) {
        write_lines(out, stats, opening);
        write_lines(out, stats, api_stats_are_federated(stats) ? federated : local);
    }
}

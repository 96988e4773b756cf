#include "run_request.h"

#include "endpoints/data/delay_schedule.h"
#include "endpoints/data/partition_balance.h"
#include "endpoints/pool/pool_size.h"
#include "import/amounts.h"
#include "import/duration.h"
#include "import/trace.h"

static const api_field delay_fields[] = {
    API_DELAY_FIELDS,
    API_COUNT("seed", api_run_delays, spec.seed, .given = API_GIVEN(api_run_delays, has_seed)),
    API_FLAG("redraw", api_run_delays, redraw),
    API_FLAG("sleep", api_run_delays, sleep),
};
static API_SCHEMA(delay_schema, "RunDelays", api_run_delays, delay_fields);

static const api_field balance_fields[] = {
    API_CHOICE("scheme", api_run_balance, scheme, api_balance_schemes)};
static API_SCHEMA(balance_schema, "RunBalance", api_run_balance, balance_fields);

static const api_field sample_fields[] = {
    API_COUNT("rows", fp_cost_sample, rows, .required = true),
    API_MS("ms", fp_cost_sample, ms, .required = true),
};
static API_SCHEMA(sample_schema, "CostSample", fp_cost_sample, sample_fields);

static const api_field cost_fields[] = {
    API_MS("overhead_ms", fp_cost_spec, overhead_ms, .given = API_GIVEN(fp_cost_spec, has_line)),
    API_MS("per_row_ms", fp_cost_spec, per_row_ms, .given = API_GIVEN(fp_cost_spec, has_line)),
    API_OBJECTS("samples", fp_cost_spec, samples, sample_count, sample_schema),
    API_REAL("cpu_share", fp_cost_spec, cpu_share, .given = API_GIVEN(fp_cost_spec, has_cpu_share)),
    API_REAL("gpu_share", fp_cost_spec, gpu_share, .given = API_GIVEN(fp_cost_spec, has_gpu_share)),
};
static API_SCHEMA(cost_schema, "Cost", fp_cost_spec, cost_fields);

#define SYNC_ONLY .only_for = API_BIT(FP_TRAINING_SYNC)
#define ASYNC_ONLY .only_for = API_BIT(FP_TRAINING_ASYNC)

static const api_choice modes[] = {{"sync", FP_TRAINING_SYNC}, {"async", FP_TRAINING_ASYNC}, {0}};
static const api_choice orders[] = {
    {"id", FP_ORDER_ID}, {"largest-first", FP_ORDER_LARGEST_FIRST}, {0}};
static const api_field training_fields[] = {
    API_CHOICE("mode", fp_training, mode, modes, .selects = true),
    API_REAL("dropout", fp_training, dropout),
    API_MS("startup_ms", fp_training, startup_ms, .given = API_GIVEN(fp_training, has_startup)),
    API_COUNT("rounds", fp_training, rounds, .required = true, SYNC_ONLY),
    API_COUNT("clients_per_round", fp_training, clients_per_round,
              .given = API_GIVEN(fp_training, has_clients_per_round), SYNC_ONLY),
    API_REAL("fraction", fp_training, fraction, .given = API_GIVEN(fp_training, has_fraction),
             SYNC_ONLY),
    API_REAL("over_selection", fp_training, over_selection, SYNC_ONLY),
    API_MS("deadline_ms", fp_training, deadline_ms, .given = API_GIVEN(fp_training, has_deadline),
           SYNC_ONLY),
    API_MS("server_ms", fp_training, server_ms, .given = API_GIVEN(fp_training, has_server_ms),
           SYNC_ONLY),
    API_CHOICE("order", fp_training, order, orders, SYNC_ONLY),
    API_COUNT("updates", fp_training, updates, .required = true, ASYNC_ONLY),
    API_COUNT("concurrency", fp_training, concurrency,
              .given = API_GIVEN(fp_training, has_concurrency), ASYNC_ONLY),
    API_COUNT("buffer", fp_training, buffer, ASYNC_ONLY),
};
static const fp_training default_training = FP_TRAINING_DEFAULTS;
static API_SCHEMA(training_schema, "Training", fp_training, training_fields,
                  .defaults = &default_training);

static const api_field evaluation_fields[] = {
    API_COUNT("clients_per_round", fp_evaluation, clients_per_round,
              .given = API_GIVEN(fp_evaluation, has_clients_per_round)),
    API_REAL("fraction", fp_evaluation, fraction, .given = API_GIVEN(fp_evaluation, has_fraction)),
    API_OBJECT("cost", fp_evaluation, cost, cost_schema),
    API_COUNT("every", fp_evaluation, every, .given = API_GIVEN(fp_evaluation, has_every)),
};
static API_SCHEMA(evaluation_schema, "Evaluation", fp_evaluation, evaluation_fields);

static const api_field network_fields[] = {
    API_POSITIVE_REAL("up_mbps", api_network, up_mbps),
    API_POSITIVE_REAL("down_mbps", api_network, down_mbps),
};
static API_SCHEMA(network_schema, "Network", api_network, network_fields);

#define RUN_FIELDS                                                                                 \
    API_TRACE("pilot", api_run_request, trace),                                                    \
        API_COUNTS("rows", api_run_request, spec.rows, spec.row_count),                            \
        API_POINTER("split", api_run_request, split, api_run_split_schema),                        \
        API_POSITIVE_COUNT("clients", api_run_request, spec.clients),                              \
        API_OBJECT("scale", api_run_request, spec.scale, api_scale_schema),                        \
        API_POSITIVE_REAL("work", api_run_request, spec.work),                                     \
        API_OBJECT("balance", api_run_request, balance, balance_schema),                           \
        API_OBJECT("delays", api_run_request, delays, delay_schema),                               \
        API_OBJECT("cost", api_run_request, spec.cost, cost_schema),                               \
        API_OBJECT("training", api_run_request, spec.training, training_schema, .required = true), \
        API_POINTER("evaluate", api_run_request, spec.evaluate, evaluation_schema),                \
        API_MODEL_BYTES("model_bytes", api_run_request, spec.model_bytes),                         \
        API_OBJECT("network", api_run_request, network, network_schema),                           \
        API_COUNT("trials", api_run_request, spec.trials,                                          \
                  .given = API_GIVEN(api_run_request, spec.has_trials)),                           \
        API_COUNT("seed", api_run_request, spec.seed)

static const api_field run_fields[] = {
    API_POSITIVE_COUNT("workers", api_run_request, spec.workers),
    API_POINTER("pool", api_run_request, pool, api_pool_schema),
    API_POINTER("flower", api_run_request, flower, api_flower_schema),
    API_POSITIVE_REAL("cores", api_run_request, spec.cores),
    API_POSITIVE_REAL("speed", api_run_request, spec.speed),
    RUN_FIELDS,
    API_COUNTS("scaling_workers", api_run_request, spec.scaling_workers, spec.scaling_worker_count),
    API_FLAG("events", api_run_request, spec.events),
    API_POSITIVE_COUNT("max_events", api_run_request, spec.max_events),
};
API_SCHEMA(api_run_schema, "RunRequest", api_run_request, run_fields);

static const api_field run_without_pool_fields[] = {RUN_FIELDS};
API_SCHEMA(api_run_without_pool_schema, "RunWithoutPool", api_run_request, run_without_pool_fields);

fp_status api_complete_run_spec(api_run_request *request, fp_context *context)
{
    fp_run_spec *spec = &request->spec;
    if (!request->trace && !spec->cost.has_line && !spec->cost.samples)
        return fp_fail(context, FP_INVALID, fp_at("cost"),
                       "is required: give overhead_ms and per_row_ms, or samples to fit them, or "
                       "else a \"pilot\"");
    if (request->trace) {
        fp_pilot *pilot;
        FP_TRY(FP_ALLOC(context, pilot, 1));
        FP_TRY_IN(context, fp_at("pilot"), fp_fit_pilot(pilot, request->trace, context));
        spec->pilot = pilot;
    }
    spec->balance = request->balance.scheme;
    spec->delays = request->delays.spec;
    spec->redraw = request->delays.redraw;
    spec->sleep = request->delays.sleep;
    if (!request->delays.has_seed)
        spec->delays.seed = spec->seed;
    spec->up_mbps = request->network.up_mbps;
    spec->down_mbps = request->network.down_mbps;
    if (!request->split)
        return FP_OK;
    if (!request->split->has_seed)
        request->split->spec.seed = spec->seed;
    spec->split = &request->split->spec;
    spec->redraw_split = request->split->redraw;
    return FP_OK;
}

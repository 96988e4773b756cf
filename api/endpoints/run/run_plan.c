/* POST /v1/run-plan. */
#include "endpoints/data/delay_schedule.h"
#include "endpoints/data/partition_balance.h"
#include "endpoints/data/partition_split.h"
#include "endpoints/pool/pool_size.h"
#include "run_plan_reply.h"

#include <fedplan/limits.h>

#include <inttypes.h>

typedef struct run_delays {
    fp_delay_spec spec;
    bool has_seed;
    bool redraw;
    bool sleep;
} run_delays;

typedef struct run_balance {
    fp_balance_scheme scheme;
} run_balance;

typedef struct run_cost {
    fp_cost_spec spec;
    bool given;
} run_cost;

typedef struct run_request {
    fp_run_spec spec;
    bool has_workers;
    api_cluster_request *pool;
    api_split_request *split;
    run_balance balance;
    run_delays delays;
    run_cost cost;
} run_request;

static const api_field delay_fields[] = {
    API_DELAY_FIELDS,
    API_COUNT("seed", run_delays, spec.seed, .given = API_GIVEN(run_delays, has_seed)),
    API_FLAG("redraw", run_delays, redraw),
    API_FLAG("sleep", run_delays, sleep),
};
static API_SCHEMA(delay_schema, "RunDelays", run_delays, delay_fields);

static const api_field balance_fields[] = {
    API_CHOICE("scheme", run_balance, scheme, api_balance_schemes)};
static API_SCHEMA(balance_schema, "RunBalance", run_balance, balance_fields);

static const api_field sample_fields[] = {
    API_COUNT("rows", fp_cost_sample, rows, .required = true),
    API_REAL("ms", fp_cost_sample, ms, .required = true),
};
static API_SCHEMA(sample_schema, "CostSample", fp_cost_sample, sample_fields);

static const api_field cost_fields[] = {
    API_REAL("overhead_ms", run_cost, spec.overhead_ms, .given = API_GIVEN(run_cost, given)),
    API_REAL("per_row_ms", run_cost, spec.per_row_ms, .given = API_GIVEN(run_cost, given)),
    API_OBJECTS("samples", run_cost, spec.samples, spec.sample_count, sample_schema,
                .given = API_GIVEN(run_cost, given)),
};
static API_SCHEMA(cost_schema, "Cost", run_cost, cost_fields);

#define SYNC_ONLY .only_for = API_BIT(FP_TRAINING_SYNC)
#define ASYNC_ONLY .only_for = API_BIT(FP_TRAINING_ASYNC)

static const api_choice modes[] = {{"sync", FP_TRAINING_SYNC}, {"async", FP_TRAINING_ASYNC}, {0}};
static const api_choice orders[] = {
    {"id", FP_ORDER_ID}, {"largest-first", FP_ORDER_LARGEST_FIRST}, {0}};
static const api_field training_fields[] = {
    API_CHOICE("mode", fp_training, mode, modes, .selects = true),
    API_REAL("dropout", fp_training, dropout),
    API_COUNT("rounds", fp_training, rounds, .required = true, SYNC_ONLY),
    API_COUNT("clients_per_round", fp_training, clients_per_round,
              .given = API_GIVEN(fp_training, has_clients_per_round), SYNC_ONLY),
    API_REAL("over_selection", fp_training, over_selection, SYNC_ONLY),
    API_REAL("deadline_ms", fp_training, deadline_ms, .given = API_GIVEN(fp_training, has_deadline),
             SYNC_ONLY),
    API_REAL("server_ms", fp_training, server_ms, SYNC_ONLY),
    API_CHOICE("order", fp_training, order, orders, SYNC_ONLY),
    API_COUNT("updates", fp_training, updates, .required = true, ASYNC_ONLY),
    API_COUNT("concurrency", fp_training, concurrency,
              .given = API_GIVEN(fp_training, has_concurrency), ASYNC_ONLY),
    API_COUNT("buffer", fp_training, buffer, ASYNC_ONLY),
};
static const fp_training default_training = FP_TRAINING_DEFAULTS;
static API_SCHEMA(training_schema, "Training", fp_training, training_fields,
                  .defaults = &default_training);

static const api_field request_fields[] = {
    API_COUNT("workers", run_request, spec.workers, .given = API_GIVEN(run_request, has_workers)),
    API_POINTER("pool", run_request, pool, api_pool_schema),
    API_COUNTS("rows", run_request, spec.rows, spec.row_count),
    API_POINTER("split", run_request, split, api_split_schema),
    API_OBJECT("balance", run_request, balance, balance_schema),
    API_OBJECT("delays", run_request, delays, delay_schema),
    API_OBJECT("cost", run_request, cost, cost_schema, .required = true),
    API_OBJECT("training", run_request, spec.training, training_schema, .required = true),
    API_COUNT("trials", run_request, spec.trials, .given = API_GIVEN(run_request, spec.has_trials)),
    API_COUNT("seed", run_request, spec.seed),
    API_FLAG("events", run_request, spec.events),
};
static API_SCHEMA(request_schema, "RunRequest", run_request, request_fields);

static fp_status count_workers(run_request *request, api_call *call)
{
    fp_context *context = call->context;
    if (!request->pool == !request->has_workers)
        return fp_fail(context, FP_INVALID, fp_at(request->pool ? "pool" : "workers"),
                       "%s: give one of \"workers\" and \"pool\", which is {} for this machine",
                       request->pool ? "describes the pool a second time" : "is required");
    if (!request->pool)
        return FP_OK;
    api_cluster cluster;
    fp_pool_plan pool;
    FP_TRY_IN(context, fp_at("pool"), api_plan_pool(&pool, &cluster, request->pool, call));
    request->spec.workers = pool.pool_size;
    if (pool.pool_size <= FP_MAX_WORKERS)
        return FP_OK;
    return fp_fail(context, FP_OVER_LIMIT, fp_at("pool"),
                   "holds %" PRId64 " workers, and the limit is %d: give \"workers\" in its place",
                   pool.pool_size, FP_MAX_WORKERS);
}

static fp_status complete_spec(run_request *request, api_call *call)
{
    fp_run_spec *spec = &request->spec;
    if (!request->cost.given)
        return fp_fail(call->context, FP_INVALID, fp_at("cost"),
                       "is empty: give overhead_ms and per_row_ms, or samples to fit them");
    spec->cost = request->cost.spec;
    spec->balance = request->balance.scheme;
    spec->delays = request->delays.spec;
    spec->redraw = request->delays.redraw;
    spec->sleep = request->delays.sleep;
    if (!request->delays.has_seed)
        spec->delays.seed = spec->seed;
    if (request->split && !request->split->has_seed)
        request->split->spec.seed = spec->seed;
    spec->split = request->split ? &request->split->spec : NULL;
    return count_workers(request, call);
}

static fp_status answer(api_call *call, void *decoded)
{
    run_request *request = decoded;
    fp_run_plan plan;
    FP_TRY(complete_spec(request, call));
    FP_TRY(fp_plan_run(&plan, &request->spec, call->context));
    if (call->query.format == API_FORMAT_CSV)
        api_write_run_csv(call->out, &plan, &request->spec);
    else
        api_write_run_json(call->out, &plan, &request->spec);
    return FP_OK;
}

const api_endpoint api_run_plan = {
    .answer = answer, .body = &request_schema, .query = &api_csv_query};

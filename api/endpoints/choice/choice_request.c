#include "choice_request.h"

#include "import/amounts.h"
#include "import/duration.h"

#include <inttypes.h>
#include <string.h>

/* srun hands the lines and the launcher to each node in one argument, which Linux caps at 128 KiB.
 */
#define MOST_SETUP_BYTES 16384

static const api_field machine_fields[] = {
    API_TEXT("name", api_machine, kind.node.name),
    API_AMOUNT("num_cpus", api_machine, kind.node.num_cpus, .required = true),
    API_AMOUNT("num_gpus", api_machine, kind.node.num_gpus),
    API_AMOUNT("memory", api_machine, kind.node.memory),
    API_FIELD("gpu_memory", api_machine, kind.node.gpu_memory, api_decode_gpu_memory),
    API_FLAG("unified_memory", api_machine, kind.node.unified_memory),
    API_RESOURCES("resources", api_machine, kind.node.resources),
    API_REAL("price_per_hour", api_machine, kind.price_per_hour,
             .given = API_GIVEN(api_machine, has_price)),
    API_COUNT("max_count", api_machine, kind.max_count),
    API_REAL("speed", api_machine, kind.speed, .given = API_GIVEN(api_machine, kind.has_speed)),
};
static const api_machine default_machine = {.kind = {.node.count = 1, .max_count = 64}};
static API_SCHEMA(machine_schema, "Machine", api_machine, machine_fields,
                  .defaults = &default_machine);

typedef api_choice_request request_type;
typedef const char *text;

static const api_field request_fields[] = {
    API_OBJECTS("machines", request_type, machines, machine_count, machine_schema,
                .refuses_null = true),
    API_POINTER("slurm", request_type, flower.cluster.slurm, api_slurm_schema,
                .refuses_null = true),
    API_OBJECT("client", request_type, flower.cluster.client, api_client_schema,
               .given = API_GIVEN(request_type, flower.cluster.has_client)),
    API_OBJECT("reserve", request_type, flower.cluster.reserve, api_reserve_schema),
    API_JSON("gpu_memory", request_type, flower.cluster.gpu_memory),
    API_FLAG("uncapped", request_type, flower.uncapped),
    API_OBJECT("run", request_type, run, api_run_without_pool_schema, .required = true),
    API_COUNT("runs", request_type, search.runs),
    API_MS("deadline_ms", request_type, search.deadline_ms,
           .given = API_GIVEN(request_type, search.has_deadline)),
    API_RESOURCES("prices", request_type, prices),
    API_RESOURCES("speeds", request_type, speeds),
    API_REAL("time_margin", request_type, time_margin,
             .given = API_GIVEN(request_type, has_time_margin)),
    API_MS("max_time_ms", request_type, max_time_ms,
           .given = API_GIVEN(request_type, has_max_time)),
    API_COUNT("max_side_by_side", request_type, search.max_side_by_side,
              .given = API_GIVEN(request_type, has_max_side_by_side)),
    API_FLAG("resume", request_type, resume),
    API_LIST("setup", request_type, setup, setup_count, text, api_decode_text),
    API_LIST("sbatch", request_type, sbatch, sbatch_count, text, api_decode_text),
    API_TEXT("app", request_type, app),
    API_LIST("run_configs", request_type, run_configs, run_config_count, text, api_decode_text),
};
static const request_type default_request = {.search.runs = 1, .time_margin = 0.2, .app = "."};
API_SCHEMA(api_choice_schema, "ClusterPlanRequest", request_type, request_fields,
           .defaults = &default_request);

static fp_status check_caps(const api_choice_request *request, fp_context *context)
{
    const int64_t most_runs = request->search.max_side_by_side;
    if (request->has_max_side_by_side && (most_runs < 1 || most_runs > FP_MAX_RUNS))
        return fp_fail(context, most_runs < 1 ? FP_INVALID : FP_OVER_LIMIT,
                       fp_at("max_side_by_side"), "must be from 1 to %d, not %" PRId64, FP_MAX_RUNS,
                       most_runs);
    if (request->has_max_time && !(request->max_time_ms > 0))
        return fp_fail(context, FP_INVALID, fp_at("max_time_ms"),
                       "must be above 0, such as \"24h\": leave it out for no cap");
    return FP_OK;
}

static fp_status check_setup(const api_choice_request *request, fp_context *context)
{
    size_t bytes = 0;
    for (size_t i = 0; i < request->setup_count; i++)
        bytes += strlen(request->setup[i]) + 1;
    if (bytes > MOST_SETUP_BYTES)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("setup"),
                       "has %zu bytes, and the limit is %d: put the lines in a file, and source it",
                       bytes, MOST_SETUP_BYTES);
    return FP_OK;
}

static fp_status warn_of_fields_for_slurm(const api_choice_request *request, fp_context *context)
{
    const struct {
        const char *name;
        bool is_given;
        const char *advice;
    } fields[] = {
        {"prices", request->prices.items, " A machine has its own price_per_hour."},
        {"speeds", request->speeds.items, " A machine has its own speed."},
        {"time_margin", request->has_time_margin, ""},
        {"max_time_ms", request->has_max_time, " On machines, give \"deadline_ms\"."},
        {"sbatch", request->sbatch_count > 0, ""},
    };
    for (size_t i = 0; i < FP_COUNT_OF(fields); i++) {
        if (fields[i].is_given)
            FP_TRY(fp_warn_at(context, fp_at("%s", fields[i].name), FP_CODE(ignored_field),
                              "\"%s\" has an effect only with \"slurm\".%s", fields[i].name,
                              fields[i].advice));
    }
    return FP_OK;
}

fp_status api_check_choice_request(const api_choice_request *request, fp_context *context)
{
    const bool on_slurm = request->flower.cluster.slurm != NULL;
    if (on_slurm && request->machines)
        return fp_fail(context, FP_INVALID, fp_at("slurm"),
                       "is a second offer: give one of \"machines\" and \"slurm\"");
    if (!on_slurm && !request->machines)
        return fp_fail(context, FP_INVALID, fp_at("machines"),
                       "is required: list the kinds of machine that you can rent, or give "
                       "\"slurm\"");
    if (request->run_configs && (int64_t)request->run_config_count != request->search.runs)
        return fp_fail(context, FP_INVALID, fp_at("run_configs"),
                       "lists %zu, but \"runs\" is %" PRId64 ": give one for each run",
                       request->run_config_count, request->search.runs);
    FP_TRY(check_caps(request, context));
    FP_TRY(check_setup(request, context));
    return on_slurm ? FP_OK : warn_of_fields_for_slurm(request, context);
}

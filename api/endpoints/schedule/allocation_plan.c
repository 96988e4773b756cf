/* POST /v1/allocation-plan. */
#include "import/machine.h"

#include <fedplan/allocation.h>

enum {
    MAX_ID_BYTES = 256 /* CSV repeats the id in each row */
};

typedef struct group_id {
    const char *text; /* NULL when it is a number */
    int64_t number;
} group_id;

typedef struct named_group {
    group_id id;
    bool has_id;
    fp_allocation_group group;
} named_group;

typedef struct allocation_request {
    fp_allocation_spec spec;
    bool has_cores;
    named_group *groups;
} allocation_request;

static fp_status decode_id(void *member, json_t *value, const api_field *field, fp_context *context)
{
    group_id *id = member;
    if (json_is_number(value))
        return api_decode_count(&id->number, value, field, context);
    if (json_string_length(value) > MAX_ID_BYTES)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE, "has %zu bytes, and the limit is %d",
                       json_string_length(value), MAX_ID_BYTES);
    return api_decode_text(&id->text, value, field, context);
}

static const api_field range_fields[] = {
    API_COUNT("begin", fp_iterations, begin),
    API_COUNT("end", fp_iterations, end, .required = true),
};
static API_SCHEMA(range_schema, "IterationRange", fp_iterations, range_fields);

static fp_status decode_iterations(void *member, json_t *value, const api_field *field,
                                   fp_context *context)
{
    fp_iterations *iterations = member;
    if (json_is_object(value))
        return api_decode_object(iterations, value, field->schema, context);
    if (!json_is_number(value))
        return api_wrong_type(context, value, "a count or {\"begin\", \"end\"}");
    FP_TRY(api_decode_count(&iterations->end, value, field, context));
    return iterations->end < 0 ? api_wrong_type(context, value, "at least 0") : FP_OK;
}

static const api_field group_fields[] = {
    API_FIELD("id", named_group, id, decode_id, .given = API_GIVEN(named_group, has_id)),
    API_FIELD("iterations", named_group, group.iterations, decode_iterations,
              .schema = &range_schema, .required = true),
    API_REALS("shares", named_group, group.shares, group.share_count),
    API_FLAG("stateful", named_group, group.stateful),
};
static API_SCHEMA(group_schema, "AllocationGroup", named_group, group_fields);

static const api_choice strategies[] = {
    {"descending-share", FP_ALLOCATE_DESCENDING_SHARE},
    {"proportional", FP_ALLOCATE_PROPORTIONAL},
    {"even", FP_ALLOCATE_EVEN},
    {0},
};
static const api_field request_fields[] = {
    API_OBJECTS("groups", allocation_request, groups, spec.group_count, group_schema,
                .required = true),
    API_COUNT("cores", allocation_request, spec.cores,
              .given = API_GIVEN(allocation_request, has_cores)),
    API_CHOICE("strategy", allocation_request, spec.strategy, strategies),
};
static API_SCHEMA(request_schema, "AllocationRequest", allocation_request, request_fields);

static fp_status complete_spec(allocation_request *request, api_call *call)
{
    fp_allocation_spec *spec = &request->spec;
    fp_allocation_group *groups;
    FP_TRY(FP_ALLOC(call->context, groups, spec->group_count));
    spec->groups = groups;
    size_t most_shares = 0;
    for (size_t i = 0; i < spec->group_count; i++) {
        FP_TRY(fp_check_stop(call->context));
        named_group *named = &request->groups[i];
        if (!named->has_id)
            named->id.number = (int64_t)i;
        groups[i] = named->group;
        if (groups[i].share_count > most_shares)
            most_shares = groups[i].share_count;
    }
    if (request->has_cores)
        return FP_OK;
    /* Too many shares are the fault of their group, and not of a field that was left out. */
    spec->cores = most_shares < FP_MAX_WORKERS ? (int64_t)most_shares : FP_MAX_WORKERS;
    return most_shares > 0 ? FP_OK : api_this_machine_cpus(&spec->cores, call);
}

static void write_group(api_buffer *out, group_id id, fp_group_ranges group)
{
    api_open_object(out, NULL);
    if (id.text)
        api_write_text(out, "id", id.text);
    else
        api_write_count(out, "id", id.number);
    api_open_list(out, "ranges");
    for (size_t i = 0; i < group.range_count && api_buffer_goes_on(out); i++) {
        api_open_object(out, NULL);
        api_write_count(out, "core", group.ranges[i].core);
        api_write_count(out, "begin", group.ranges[i].begin);
        api_write_count(out, "end", group.ranges[i].end);
        api_close_object(out);
    }
    api_close_list(out);
    api_close_object(out);
}

static void write_json(api_buffer *out, const allocation_request *request,
                       const fp_allocation_plan *plan)
{
    api_write_text(out, "strategy", api_choice_name(strategies, request->spec.strategy));
    api_open_list(out, "groups");
    for (size_t i = 0; i < request->spec.group_count && api_buffer_goes_on(out); i++)
        write_group(out, request->groups[i].id, plan->groups[i]);
    api_close_list(out);
    api_open_list(out, "cores");
    for (int64_t core = 0; core < request->spec.cores; core++) {
        api_open_object(out, NULL);
        api_write_count(out, "core", core);
        api_write_count(out, "iterations", plan->core_iterations[core]);
        api_close_object(out);
    }
    api_close_list(out);
}

static void write_rows(api_buffer *out, group_id id, fp_group_ranges group)
{
    for (size_t i = 0; i < group.range_count && api_buffer_goes_on(out); i++) {
        if (id.text)
            api_csv_text(out, id.text);
        else
            api_csv_count(out, id.number);
        api_csv_count(out, group.ranges[i].core);
        api_csv_count(out, group.ranges[i].begin);
        api_csv_count(out, group.ranges[i].end);
        api_csv_end_row(out);
    }
}

static void write_csv(api_buffer *out, const allocation_request *request,
                      const fp_allocation_plan *plan)
{
    api_csv_columns(out, "group,core,begin,end");
    api_csv_end_row(out);
    for (size_t i = 0; i < request->spec.group_count && api_buffer_goes_on(out); i++)
        write_rows(out, request->groups[i].id, plan->groups[i]);
}

static fp_status plan_allocation(api_call *call, void *decoded)
{
    allocation_request *request = decoded;
    fp_allocation_plan plan;
    FP_TRY(complete_spec(request, call));
    FP_TRY(fp_plan_allocation(&plan, &request->spec, call->context));
    if (call->query.format == API_FORMAT_CSV)
        write_csv(call->out, request, &plan);
    else
        write_json(call->out, request, &plan);
    return FP_OK;
}

const api_endpoint api_allocation_plan = {.answer = plan_allocation,
                                          .body = &request_schema,
                                          .query = &api_csv_query,
                                          .to_shorten = "send fewer groups at a time"};

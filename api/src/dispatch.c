/*
 * api_answer: from a request's bytes to its reply's. It finds the route, decodes the query and the
 * body by the endpoint's tables, and calls the handler. Below the heavy lane all of that runs on a
 * small allowance of memory and steps. A request that passes it is dropped, to start again there.
 */
#include "query.h"
#include "read/json_heap.h"
#include "read/parse.h"
#include "refusal.h"
#include "reply_warnings.h"
#include "routing.h"
#include "stray_body.h"

#include <stdio.h>
#include <string.h>

/* With API_SMALL_BODY_BYTES, the allowance below the heavy lane. Each is about a millisecond. */
enum {
    SMALL_PLAN_BYTES = 1 << 20,
    SMALL_STEPS = 400000,
};

typedef struct dispatch {
    api_call call;
    const api_route *route;
    api_text_position position; /* of broken JSON */
    bool parsing; /* so a lack of memory is the fault of the body, and not of the plan */
} dispatch;

void api_start(void)
{
    api_json_start();
}

fp_status api_need_lane(api_call *call, api_lane lane)
{
    if (call->lane >= lane)
        return FP_OK;
    call->wanted_lane = lane;
    return FP_OUT_OF_STEPS;
}

fp_status api_hand_over(api_call *call, api_lane lane, api_handler *next)
{
    if (call->carried->failed) {
        api_buffer_release(call->carried);
        return FP_NO_MEMORY;
    }
    call->request->next_handler = next;
    if (call->lane == lane)
        return next(call, NULL);
    call->wanted_lane = lane;
    return FP_OUT_OF_STEPS;
}

void api_lift_memory_cap(api_call *call)
{
    call->request->account->cap_bytes = SIZE_MAX;
}

static fp_status parse_body(json_t **tree, dispatch *job)
{
    const api_request *request = job->call.request;
    job->parsing = true;
    if (request->body_bytes > API_SMALL_BODY_BYTES)
        FP_TRY(api_need_lane(&job->call, API_LANE_HEAVY));
    const fp_status status =
        api_parse_body(tree, &job->position, request->body ? request->body : "",
                       request->body_bytes, job->route->endpoint->body, job->call.context);
    if (status == FP_INVALID)
        job->call.problem = API_INVALID_JSON;
    job->parsing = status == FP_NO_MEMORY;
    return status;
}

static fp_status decode_body(void **decoded, dispatch *job)
{
    fp_context *context = job->call.context;
    const api_schema *schema = job->route->endpoint->body;
    json_t *tree;
    FP_TRY(parse_body(&tree, job));
    if (!json_is_object(tree))
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "the body must be a JSON object, such as {\"%s\": ...}",
                       schema->fields[0].name);
    *decoded = fp_arena_bytes(&context->arena, schema->struct_bytes);
    return *decoded ? api_decode_object(*decoded, tree, schema, context) : FP_NO_MEMORY;
}

static fp_status check_no_body(dispatch *job)
{
    json_t *tree = NULL;
    const fp_status status = parse_body(&tree, job);
    if (status != FP_OK && status != FP_INVALID)
        return status;
    /* Advice on broken JSON would mislead, since sound JSON is not wanted either. */
    job->call.problem = API_NO_PROBLEM;
    job->position = (api_text_position){0};
    return api_check_stray_body(job->route, job->call.request, tree, job->call.context);
}

static fp_status write_answer(api_call *call, const api_route *route, void *decoded)
{
    static const char *const content_types[] = {
        [API_FORMAT_JSON] = "application/json",
        [API_FORMAT_CSV] = "text/csv; charset=utf-8",
        [API_FORMAT_TEXT] = "text/plain; charset=utf-8",
        [API_FORMAT_OWN] = NULL,
    };
    const api_endpoint *endpoint = route->endpoint;
    api_handler *next_handler = call->request->next_handler;
    api_handler *answer = next_handler ? next_handler : endpoint->answer;
    call->reply->content_type = content_types[call->query.format];
    /* Reserve the reply's buffer first, so that a stored report is always acknowledged. */
    if (!api_buffer_room(call->out, 1))
        return FP_NO_MEMORY;
    /* Were a write stopped while it is acknowledged, it would start again and be made twice. */
    if (route->access != API_ACCESS_WRITE)
        call->out->stop_flag = call->context->stop_flag;
    if (call->query.format != API_FORMAT_JSON) {
        FP_TRY(answer(call, decoded));
    } else {
        api_open_object(call->out, NULL);
        FP_TRY(answer(call, decoded));
        if (!endpoint->no_warnings)
            api_write_remarks(call->out, call->context);
        api_close_document(call->out);
    }
    if (call->out->failed)
        return call->out->stopped ? FP_STOPPED : FP_NO_MEMORY;
    return FP_OK;
}

static fp_status run(dispatch *job)
{
    api_call *call = &job->call;
    const api_endpoint *endpoint = job->route->endpoint;
    if (endpoint->own_format)
        call->query.format = API_FORMAT_OWN;
    else
        FP_TRY(api_decode_query(&call->query, call->target, endpoint->query, call->context));
    if (job->call.request->next_handler)
        return write_answer(call, job->route, NULL);
    void *decoded = NULL;
    if (endpoint->body)
        FP_TRY(decode_body(&decoded, job));
    else if (job->call.request->body_bytes > 0)
        FP_TRY(check_no_body(job));
    return write_answer(call, job->route, decoded);
}

static void refuse_for_memory(const dispatch *job)
{
    const api_account *account = job->call.request->account;
    api_reply *reply = job->call.reply;
    if (account->shortage != API_SHORTAGE_NEVER) {
        api_refuse_busy(reply);
    } else if (job->parsing) {
        api_refuse_body(reply, job->route, "--memory-budget", account->budget->limit_bytes);
    } else {
        char detail[160];
        snprintf(detail, sizeof detail,
                 "the plan needs more than the %.6g MiB that --memory-budget allows: ask for "
                 "less, or raise it",
                 (double)account->budget->limit_bytes / (1 << 20));
        api_refuse(reply, API_OVER_LIMIT, detail);
    }
}

static void finish_reply(const api_call *call)
{
    api_reply *reply = call->reply;
    const fp_warning *warnings = call->context->warnings;
    if (warnings && call->query.strict) {
        api_refuse_warned(reply, warnings);
    } else {
        api_list_warning_codes(reply->warning_codes, sizeof reply->warning_codes, warnings);
        api_list_warning_codes(reply->note_codes, sizeof reply->note_codes, call->context->notes);
        api_buffer_trim(call->out);
    }
}

/* Turns a failure into a refusal. False if the request gave up instead, and may start again. */
static bool refuse(const dispatch *job, fp_status status)
{
    const api_call *call = &job->call;
    if (status == FP_OUT_OF_STEPS || status == FP_STOPPED ||
        (status == FP_NO_MEMORY && job->call.request->account->shortage == API_SHORTAGE_CAPPED)) {
        api_buffer_release(call->out);
        return false;
    }
    if (status == FP_NO_MEMORY)
        refuse_for_memory(job);
    else
        api_write_problem(call->reply, call->problem ? call->problem : api_problem_of(status),
                          &call->context->error, job->position);
    return true;
}

bool api_answer(api_reply *reply, api_request *request, const api_host *host)
{
    api_account *account = request->account;
    *reply = (api_reply){.status = 200, .body.meter = &account->meter};
    const api_route *route = api_find_route(request->method, request->target);
    if (!route) {
        api_answer_unrouted(reply, request->method, request->target);
        return true;
    }

    request->carried.meter = &account->meter;
    const bool small = request->lane < API_LANE_HEAVY;
    account->cap_bytes = small ? account->held_bytes + SMALL_PLAN_BYTES : SIZE_MAX;
    account->shortage = API_SHORTAGE_NONE;
    const fp_arena empty = {.meter = &account->meter, .unpooled = request->unpooled};
    fp_context context = {.arena = empty,
                          .step_limit = small ? SMALL_STEPS : request->step_limit,
                          .stop_flag = request->stop_flag};
    dispatch job = {.route = route,
                    .call = {.context = &context,
                             .out = &reply->body,
                             .carried = &request->carried,
                             .request = request,
                             .target = request->target,
                             .host = host,
                             .reply = reply,
                             .lane = request->lane,
                             .wanted_lane = API_LANE_HEAVY}};

    api_json_heap heap;
    api_json_heap_open(&heap, empty);
    const fp_status status = run(&job);
    if (status == FP_OK)
        finish_reply(&job.call);
    api_json_heap_close(&heap);
    fp_context_release(&context);
    account->cap_bytes = SIZE_MAX;

    const bool answered = status == FP_OK || refuse(&job, status);
    if (answered || !request->next_handler)
        api_buffer_release(&request->carried);
    if (!answered)
        request->lane = job.call.wanted_lane;
    return answered;
}

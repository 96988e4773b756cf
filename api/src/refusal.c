#include "refusal.h"

#include "endpoint.h"
#include "reply_warnings.h"
#include "trim_hint.h"

#include <stdio.h>
#include <string.h>

static const struct {
    unsigned status;
    const char *code;
    const char *type;
    const char *title;
} problems[] = {
#define ROW(name, status, code, title) \
    [API_##name] = {status, code, "urn:fedplan:problem:" code, title},
    API_PROBLEMS(ROW)
#undef ROW
};

const char *api_problem_code(api_problem problem)
{
    return problems[problem].code;
}

api_problem api_problem_of(fp_status status)
{
    switch (status) {
    case FP_INVALID:
        return API_INVALID_REQUEST;
    case FP_OVER_LIMIT:
        return API_OVER_LIMIT;
    case FP_INFEASIBLE:
        return API_INFEASIBLE;
    case FP_POOL_EMPTY:
        return API_POOL_EMPTY;
    case FP_NO_SAFE_SETTINGS:
        return API_NO_SAFE_SETTINGS;
    case FP_NOT_ROW_FEDERATED:
        return API_NOT_ROW_FEDERATED;
    case FP_BAD_TOPOLOGY:
        return API_BAD_TOPOLOGY;
    case FP_AMBIGUOUS_UNIT:
        return API_AMBIGUOUS_UNIT;
    case FP_DEADLINE_UNREACHABLE:
        return API_DEADLINE_UNREACHABLE;
    default:
        return API_INTERNAL;
    }
}

/* Writes the members that each problem has. close_problem ends the document. */
static void open_problem(api_reply *reply, api_problem problem, const char *detail,
                         const char *pointer)
{
    api_buffer_release(&reply->body);
    /* The body has no meter: it is short, and a full budget must not silence it. */
    *reply = (api_reply){.status = problems[problem].status,
                         .problem = problem,
                         .content_type = "application/problem+json"};
    api_buffer *out = &reply->body;
    api_open_object(out, NULL);
    api_write_text(out, "type", problems[problem].type);
    api_write_text(out, "title", problems[problem].title);
    api_write_count(out, "status", reply->status);
    api_write_text(out, "detail", detail);
    api_write_text(out, "code", problems[problem].code);
    api_write_text(out, "pointer", pointer);
}

static void close_problem(api_reply *reply)
{
    api_close_document(&reply->body);
    if (reply->body.failed)
        api_buffer_release(&reply->body);
}

void api_write_problem(api_reply *reply, api_problem problem, const fp_error *error,
                       api_text_position position)
{
    char detail[sizeof error->pointer + sizeof ": " + sizeof error->message];
    snprintf(detail, sizeof detail, "%s%s%s", error->pointer, error->pointer[0] ? ": " : "",
             error->message);
    open_problem(reply, problem, detail, error->pointer);
    if (position.line > 0) {
        api_write_count(&reply->body, "line", position.line);
        api_write_count(&reply->body, "column", position.column);
    }
    close_problem(reply);
}

void api_refuse_warned(api_reply *reply, const fp_warning *warnings)
{
    char codes[sizeof reply->warning_codes];
    api_list_warning_codes(codes, sizeof codes, warnings);
    char detail[128 + sizeof codes];
    snprintf(
        detail, sizeof detail,
        "strict=true refuses a plan that has warnings (%s): do as they say, or leave strict out",
        codes);
    open_problem(reply, API_WARNED, detail, "");
    api_write_warnings(&reply->body, warnings);
    close_problem(reply);
    memcpy(reply->warning_codes, codes, sizeof codes);
}

void api_refuse(api_reply *reply, api_problem problem, const char *detail)
{
    open_problem(reply, problem, detail, "");
    close_problem(reply);
}

/* A trace is the one kind of field that is read in pieces. */
static bool takes_trace(const api_schema *schema)
{
    for (size_t i = 0; schema && i < schema->field_count; i++) {
        if (schema->fields[i].in_pieces || takes_trace(schema->fields[i].schema))
            return true;
    }
    return false;
}

void api_refuse_body(api_reply *reply, const api_route *route, const char *flag, size_t limit_bytes)
{
    static const char of_trace[] =
        ". If it holds a trace, send only its first rounds, as with head -n 20";
    static const char of_listing[] =
        ". To trim a kubectl listing, pipe it through: " API_TRIM_LISTING_HINT;
    char detail[128 + sizeof of_trace + sizeof of_listing];
    snprintf(detail, sizeof detail,
             "the body needs more than the %.6g MiB that %s allows: send less, or raise it%s%s",
             (double)limit_bytes / (1 << 20), flag,
             route && takes_trace(route->endpoint->body) ? of_trace : "",
             route && route->endpoint->takes_cluster ? of_listing : "");
    api_refuse(reply, API_BODY_TOO_LARGE, detail);
}

void api_refuse_slow_plan(api_reply *reply, const api_route *route, int64_t limit_us)
{
    const char *remedy = route ? route->endpoint->to_shorten : NULL;
    char detail[384];
    snprintf(
        detail, sizeof detail,
        "the plan takes longer than the %.6g s that --max-plan-seconds allows: %s, or raise it",
        (double)limit_us / 1e6,
        remedy ? remedy : "lower the request's counts and shorten its lists");
    api_refuse(reply, API_OVER_LIMIT, detail);
}

void api_refuse_busy(api_reply *reply)
{
    api_refuse(reply, API_OVERLOADED,
               "other requests hold the memory that this one needs: try again in a second");
}

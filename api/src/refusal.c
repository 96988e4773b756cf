#include "refusal.h"

#include "trim_hint.h"

#include <api/write.h>

#include <stdio.h>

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

static void write_reply(api_reply *reply, api_problem problem, const char *detail,
                        const char *pointer, api_text_position position)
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
    if (position.line > 0) {
        api_write_count(out, "line", position.line);
        api_write_count(out, "column", position.column);
    }
    api_close_document(out);
    if (out->failed)
        api_buffer_release(out);
}

void api_write_problem(api_reply *reply, api_problem problem, const fp_error *error,
                       api_text_position position)
{
    char detail[sizeof error->pointer + sizeof ": " + sizeof error->message];
    snprintf(detail, sizeof detail, "%s%s%s", error->pointer, error->pointer[0] ? ": " : "",
             error->message);
    write_reply(reply, problem, detail, error->pointer, position);
}

void api_refuse(api_reply *reply, api_problem problem, const char *detail)
{
    write_reply(reply, problem, detail, "", (api_text_position){0});
}

void api_refuse_body(api_reply *reply, const char *limit, size_t limit_bytes)
{
    char detail[256 + sizeof API_TRIM_LISTING_HINT];
    snprintf(detail, sizeof detail,
             "the body needs more than the %.6g MiB that %s allows: send less, or raise it. "
             "To trim a kubectl listing, pipe it through: %s",
             (double)limit_bytes / (1 << 20), limit, API_TRIM_LISTING_HINT);
    api_refuse(reply, API_BODY_TOO_LARGE, detail);
}

void api_refuse_busy(api_reply *reply)
{
    api_refuse(reply, API_OVERLOADED,
               "other requests hold the memory that this one needs: try again in a second");
}

/* What an endpoint is, and all that its file needs. */
#ifndef API_ENDPOINT_H
#define API_ENDPOINT_H

#include "read/decode.h"

#include <api/api.h>
#include <api/write.h>

typedef enum api_format {
    API_FORMAT_JSON,
    API_FORMAT_CSV,
    API_FORMAT_TEXT,
    API_FORMAT_OWN, /* the endpoint sets the content type, and takes any query */
} api_format;

typedef enum api_view {
    API_VIEW_SUMMARY,
    API_VIEW_DETAIL,
} api_view;

typedef struct api_query {
    api_format format;
    const char *run;
    api_view view;
    int64_t rounds;
    bool strict; /* a plan with warnings is refused */
} api_query;

typedef struct api_call {
    fp_context *context; /* all memory comes from its arena, so handlers free nothing */
    api_buffer *out;     /* the reply's body */
    api_buffer *carried; /* outlasts each new start of the request: see api_hand_over */
    api_query query;
    const char *target;
    const api_host *host;
    api_request *request;
    api_reply *reply;
    api_lane lane;
    api_lane wanted_lane;
    api_problem problem; /* when the handler's fp_status does not name it */
} api_call;

/* In JSON, `answer` writes the members of the reply's object. `request` is the decoded body. */
typedef fp_status api_handler(api_call *call, void *request);

typedef struct api_endpoint {
    api_handler *answer;
    const api_schema *body;  /* NULL when none is read */
    const api_schema *query; /* of an api_query; NULL when it takes only format=json */
    bool own_format;         /* see API_FORMAT_OWN */
    bool no_warnings;        /* its reply is no plan, and has no such list */
    bool takes_cluster;      /* so the refusal of a large body says how to trim a listing */
    const char *to_shorten;  /* for a plan that runs out of time, such as "lower \"effort\"" */
} api_endpoint;

/* The queries of plans. Each takes `strict`, and as `format` json and those in its name. */
extern const api_schema api_json_query, api_csv_query, api_text_query, api_csv_text_query;

/* For a query of an endpoint's own. A query's values are all text, so they have own decoders. */
extern const api_choice api_text_formats[];
api_decoder api_decode_query_count, api_decode_query_flag;
#define API_QUERY_COUNT(key, member, ...) \
    API_TYPED(key, api_query, member, int64_t, api_decode_query_count, __VA_ARGS__)
#define API_QUERY_STRICT API_TYPED("strict", api_query, strict, bool, api_decode_query_flag, )

/* Fails on a lesser lane. The request then starts again, so call it before any side effect. */
fp_status api_need_lane(api_call *call, api_lane lane);

/*
 * For work in two parts, such as one that waits for the store and one that computes. The request
 * goes on with next(call, NULL) on exactly that lane, and its body is not read again. Only the
 * query and call->carried reach `next`. Return the result at once, and write no reply before.
 */
fp_status api_hand_over(api_call *call, api_lane lane, api_handler *next);

/* Lets this attempt hold as much memory as on the heavy lane, for work that only copies it. */
void api_lift_memory_cap(api_call *call);

/* fp_fail, for a problem that the library has no status for. */
#define api_fail(call, kind, ...) \
    ((call)->problem = (kind), fp_fail((call)->context, FP_SYSTEM, FP_HERE, __VA_ARGS__))

#endif

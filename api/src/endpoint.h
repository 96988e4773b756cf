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
} api_query;

typedef struct api_call {
    fp_context *context; /* all memory comes from its arena, so handlers free nothing */
    api_buffer *out;     /* the reply's body */
    api_query query;
    const char *target;
    const api_host *host;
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
} api_endpoint;

/* Queries that take only `format`: json, and the one named. */
extern const api_schema api_json_query, api_csv_query, api_text_query;
extern const api_choice api_text_formats[];

/* Fails on a lesser lane. The request then starts again, so call it before any side effect. */
fp_status api_need_lane(api_call *call, api_lane lane);

/* fp_fail, for a problem that the library has no status for. */
#define api_fail(call, kind, ...) \
    ((call)->problem = (kind), fp_fail((call)->context, FP_SYSTEM, FP_HERE, __VA_ARGS__))

#endif

/* Requests in, replies out. There are no sockets here. */
#ifndef API_API_H
#define API_API_H

#include <api/budget.h>
#include <api/buffer.h>
#include <api/problem.h>
#include <api/stats_store.h>

#include <fedplan/topology.h>

typedef enum api_access {
    API_ACCESS_READ,  /* needs the token, if there is one */
    API_ACCESS_WRITE, /* the same, and is refused to other sites' pages */
    API_ACCESS_PROBE,
    API_ACCESS_PAGE, /* the dashboard's files */
} api_access;

typedef struct api_route {
    const char *method;
    const char *path; /* "{file}" at its end stands for any rest */
    const struct api_endpoint *endpoint;
    api_access access;
} api_route;

extern const api_route api_routes[];
extern const size_t api_route_count;

/* `target` is a path and its query, not yet decoded. HEAD finds GET's route. NULL if none. */
const api_route *api_find_route(const char *method, const char *target);

/* The kind of thread that a request is on. Each may do all that those before it may. */
typedef enum api_lane {
    API_LANE_QUICK,   /* other connections wait for it: a millisecond or so, and no blocking */
    API_LANE_WAITING, /* may block on the store or the operating system */
    API_LANE_HEAVY,   /* may compute for as long as the limits allow */
} api_lane;

typedef struct api_file {
    const char *path;
    const char *content_type;
    const unsigned char *bytes;
    size_t byte_count;
} api_file;

typedef struct api_route_tally {
    int64_t requests;
    int64_t errors;
    int64_t time_us;
} api_route_tally;

/* What the API needs from the process. */
typedef struct api_host api_host;
struct api_host {
    api_stats_store *store;
    const api_file *files; /* ends with a NULL path */
    atomic_bool draining;
    fp_status (*load_topology)(fp_topology *topology, const fp_topology_source *source,
                               fp_context *context);
    api_route_tally (*tally)(const api_host *host, const api_route *route);
    void (*write_metrics)(const api_host *host, api_buffer *out);
};

struct api_call;

/* Zero what you do not set. */
typedef struct api_request {
    const char *method;
    const char *target;
    const char *body;
    size_t body_bytes;
    api_lane lane;
    api_account *account; /* pays for the work and the reply, and outlives the reply */
    bool unpooled;        /* see fp_arena */
    const int *stop_flag; /* optional: see fp_context */
    int64_t step_limit;   /* on the heavy lane; 0 for none */

    /* What a handler left for its next lane: see api_hand_over. */
    fp_status (*next_handler)(struct api_call *call, void *request);
    api_buffer carried; /* the caller releases it, if it leaves the request unanswered */
} api_request;

typedef struct api_reply {
    unsigned status;
    api_problem problem;
    const char *content_type;
    char allow[32];           /* for a 405 or OPTIONS */
    char warning_codes[1024]; /* each code once, between commas. The whole registry fits. */
    char note_codes[256];     /* likewise */
    api_buffer body;          /* the caller releases it */
} api_reply;

/* Call it once, before any thread starts. */
void api_start(void);

/*
 * Fills *reply and returns true, or gives up with nothing changed and returns false. The caller
 * then tries again on a thread of the kind that request->lane now names. If that was the heavy
 * lane and still is, the cause was the request's stop_flag or step_limit.
 */
bool api_answer(api_reply *reply, api_request *request, const api_host *host);

/* Each replaces a zeroed or filled *reply with a problem. `route` may be NULL. */
void api_refuse(api_reply *reply, api_problem problem, const char *detail);
/* `flag` names the limit, such as "--max-body". */
void api_refuse_body(api_reply *reply, const api_route *route, const char *flag,
                     size_t limit_bytes);
void api_refuse_slow_plan(api_reply *reply, const api_route *route, int64_t limit_us);
void api_refuse_busy(api_reply *reply);

const char *api_problem_code(api_problem problem);

#endif

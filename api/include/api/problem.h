/* Each way in which a request can be refused. */
#ifndef API_PROBLEM_H
#define API_PROBLEM_H

/* X(name, HTTP status, stable code, title) */
#define API_PROBLEMS(X)                                                                  \
    X(INVALID_JSON, 400, "invalid_json", "The body is not JSON")                         \
    X(BAD_REQUEST, 400, "bad_request", "The request is not sound HTTP")                  \
    X(UNAUTHORIZED, 401, "unauthorized", "A bearer token is needed")                     \
    X(FORBIDDEN_ORIGIN, 403, "forbidden_origin", "This site may not do that")            \
    X(NOT_FOUND, 404, "not_found", "No such path")                                       \
    X(METHOD_NOT_ALLOWED, 405, "method_not_allowed", "The path takes other methods")     \
    X(BODY_TOO_LARGE, 413, "body_too_large", "The body is too large")                    \
    X(INVALID_REQUEST, 422, "invalid_request", "A value is wrong")                       \
    X(OVER_LIMIT, 422, "over_limit", "The request is over a limit")                      \
    X(INFEASIBLE, 422, "infeasible", "No plan satisfies the request")                    \
    X(POOL_EMPTY, 422, "pool_empty", "No client fits")                                   \
    X(NO_SAFE_SETTINGS, 422, "no_safe_settings", "No Flower settings are safe")          \
    X(NOT_ROW_FEDERATED, 422, "not_row_federated", "The matrix is not divided by rows")  \
    X(BAD_TOPOLOGY, 422, "bad_topology", "The topology cannot be loaded")                \
    X(AMBIGUOUS_UNIT, 422, "ambiguous_unit", "An amount may lack its unit")              \
    X(DEADLINE_UNREACHABLE, 422, "deadline_unreachable", "No choice meets the deadline") \
    X(WARNED, 422, "warned", "The plan has warnings")                                    \
    X(HEADERS_TOO_LARGE, 431, "headers_too_large", "The headers are too large")          \
    X(INTERNAL, 500, "internal_error", "The server failed")                              \
    X(OVERLOADED, 503, "overloaded", "The server is busy")                               \
    X(DRAINING, 503, "draining", "The server is stopping")                               \
    X(STORE_UNAVAILABLE, 503, "store_unavailable", "The stats store cannot be used")

typedef enum api_problem {
    API_NO_PROBLEM,
#define API_PROBLEM_NAME(name, status, code, title) API_##name,
    API_PROBLEMS(API_PROBLEM_NAME)
#undef API_PROBLEM_NAME
} api_problem;

#endif

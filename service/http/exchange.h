/* A connection, and the one request that it has at a time. http.c describes a request's life. */
#ifndef SERVICE_EXCHANGE_H
#define SERVICE_EXCHANGE_H

#include "server.h"

#include <microhttpd.h>

typedef enum stage {
    STAGE_IDLE,
    STAGE_HEADERS,
    STAGE_BODY,
    STAGE_ANSWER,
} stage;

typedef struct exchange {
    server *server;
    struct MHD_Connection *connection;
    watch watch;

    stage stage;
    bool accepted; /* it came before the drain began to refuse */
    bool answered;
    int64_t start_us;
    char *target;
    const api_route *route; /* or NULL */
    api_account account;
    api_buffer body;
    size_t received_bytes;
    api_request request;
    api_reply reply; /* once it holds a problem, the rest of the body is discarded */

    task task;        /* on the waiting lane */
    queued_plan plan; /* on the heavy lane */
} exchange;

#endif

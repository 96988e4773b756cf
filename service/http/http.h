/* Carries each request from libmicrohttpd to the API, on the right thread, and its reply back. */
#ifndef SERVICE_HTTP_H
#define SERVICE_HTTP_H

#include "server.h"

/* Connections that libmicrohttpd may hold past the limit, while evicted ones are closing. */
#define HTTP_SPARE_CONNECTIONS 64U

/* The daemon takes over the listening socket. NULL on failure. */
struct MHD_Daemon *http_start(server *self, int listener);

/* No request may be on another lane. */
void http_stop(struct MHD_Daemon *daemon);

#endif

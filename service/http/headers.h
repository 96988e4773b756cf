/* A request's headers: reading one, and the checks that libmicrohttpd leaves out. */
#ifndef SERVICE_HEADERS_H
#define SERVICE_HEADERS_H

#include <api/api.h>

#include <microhttpd.h>

/*
 * libmicrohttpd's buffer for one connection, which each request clears. It holds the request's
 * headers and then the reply's too, so the request's may not fill it.
 */
#define HEADERS_BUFFER_BYTES ((size_t)24 << 10)

static inline const char *header_of(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* Call it with the request's line, before the headers are read. */
void headers_skip_cookies(struct MHD_Connection *connection, const char *target);

/* Puts a 431 or 400 into *reply if the headers are too large, or leave the body's end in doubt. */
void headers_check(api_reply *reply, struct MHD_Connection *connection);

#endif

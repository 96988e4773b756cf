/* From the API's reply to HTTP. */
#ifndef SERVICE_RESPOND_H
#define SERVICE_RESPOND_H

#include "server.h"

#include <microhttpd.h>

/* The reply's body is not copied, so it must last until the request is complete. */
enum MHD_Result respond(struct MHD_Connection *connection, const api_reply *reply,
                        const server *self);

/*
 * For a refusal that libmicrohttpd would not send: in the middle of a body, or with its buffer full
 * of headers. Close the connection afterwards.
 */
void respond_on_socket(int socket, const api_reply *reply);

#endif

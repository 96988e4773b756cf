#include "respond.h"

#include "access.h"

#include <string.h>

static const char page_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

static bool has_type(const api_reply *reply, const char *start)
{
    return reply->content_type && strncmp(reply->content_type, start, strlen(start)) == 0;
}

static void add_headers(struct MHD_Response *response, const api_reply *reply)
{
    if (reply->content_type)
        MHD_add_response_header(response, "Content-Type", reply->content_type);
    if (has_type(reply, "text/"))
        MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (has_type(reply, "text/html"))
        MHD_add_response_header(response, "Content-Security-Policy", page_policy);
    if (reply->allow[0])
        MHD_add_response_header(response, "Allow", reply->allow);
    if (reply->warning_codes[0])
        MHD_add_response_header(response, "Fedplan-Warnings", reply->warning_codes);
    if (reply->note_codes[0])
        MHD_add_response_header(response, "Fedplan-Notes", reply->note_codes);
    if (reply->status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer realm=\"fedplan\"");
    if (reply->status == MHD_HTTP_SERVICE_UNAVAILABLE)
        MHD_add_response_header(response, "Retry-After", "1");
}

enum MHD_Result respond(struct MHD_Connection *connection, const api_reply *reply,
                        const server *self)
{
    struct MHD_Response *response = MHD_create_response_from_buffer(
        reply->body.used_bytes, reply->body.bytes, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    add_headers(response, reply);
    access_add_cors_headers(response, connection, reply, self->settings);
    /* The client's next connection then goes to another replica. */
    if (self->host.draining)
        MHD_add_response_header(response, "Connection", "close");
    const enum MHD_Result result = MHD_queue_response(connection, reply->status, response);
    MHD_destroy_response(response);
    return result;
}

void respond_on_socket(int socket, const api_reply *reply)
{
    dprintf(socket,
            "HTTP/1.1 %u %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n"
            "Connection: close\r\n\r\n%.*s",
            reply->status, MHD_get_reason_phrase_for(reply->status), reply->content_type,
            reply->body.used_bytes, (int)reply->body.used_bytes, reply->body.bytes);
}

#include "access.h"

#include "headers.h"

#include <string.h>

/* The time that this takes follows the guess's length, and says nothing about the token. */
static bool is_token(const char *guess, size_t guess_bytes, const char *token)
{
    const size_t token_bytes = strlen(token);
    volatile size_t difference = guess_bytes ^ token_bytes;
    for (size_t i = 0; i < guess_bytes; i++)
        difference |= (unsigned char)(guess[i] ^ token[i % token_bytes]);
    return difference == 0;
}

static bool bears_token(const char *authorization, const char *token)
{
    if (strncasecmp(authorization, "Bearer ", strlen("Bearer ")) != 0)
        return false;
    const char *guess = authorization + strlen("Bearer ");
    guess += strspn(guess, " ");
    size_t guess_bytes = strlen(guess);
    while (guess_bytes > 0 && guess[guess_bytes - 1] == ' ')
        guess_bytes--;
    return is_token(guess, guess_bytes, token);
}

static bool is_listed(const char *name, const origin *listed)
{
    for (; name && listed; listed = listed->next) {
        if (strcmp(listed->name, "*") == 0 || strcasecmp(listed->name, name) == 0)
            return true;
    }
    return false;
}

/* Sec-Fetch-Site comes first, since it stays true behind a proxy that rewrites Host. */
static bool is_other_site(struct MHD_Connection *connection)
{
    const char *site = header_of(connection, "Sec-Fetch-Site");
    if (site)
        return strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0;
    const char *name = header_of(connection, "Origin");
    if (!name)
        return false;
    const char *scheme_end = strstr(name, "://");
    const char *host = header_of(connection, "Host");
    return !scheme_end || !host || strcasecmp(scheme_end + strlen("://"), host) != 0;
}

static bool needs_token(const char *method, const api_route *route)
{
    /* A browser's preflight never carries one. */
    if (!route)
        return strcmp(method, "OPTIONS") != 0;
    return route->access == API_ACCESS_READ || route->access == API_ACCESS_WRITE;
}

void access_check(api_reply *reply, struct MHD_Connection *connection, const char *method,
                  const api_route *route, const settings *chosen)
{
    if (chosen->token && needs_token(method, route)) {
        const char *authorization = header_of(connection, "Authorization");
        if (!authorization || !bears_token(authorization, chosen->token)) {
            api_refuse(reply, API_UNAUTHORIZED,
                       authorization ? "the Authorization header is not \"Bearer\" and this "
                                       "server's token"
                                     : "send the header \"Authorization: Bearer TOKEN\"");
            return;
        }
    }
    if (route && route->access == API_ACCESS_WRITE && is_other_site(connection) &&
        !is_listed(header_of(connection, "Origin"), chosen->cors_origins))
        api_refuse(reply, API_FORBIDDEN_ORIGIN,
                   "another site's page may not write to /stats: list the site in --cors-origin");
}

void access_add_cors_headers(struct MHD_Response *response, struct MHD_Connection *connection,
                             const api_reply *reply, const settings *chosen)
{
    if (!chosen->cors_origins)
        return;
    MHD_add_response_header(response, "Vary", "Origin");
    const char *name = header_of(connection, "Origin");
    if (!is_listed(name, chosen->cors_origins))
        return;
    MHD_add_response_header(response, "Access-Control-Allow-Origin", name);
    if (reply->status == MHD_HTTP_NO_CONTENT) {
        MHD_add_response_header(response, "Access-Control-Allow-Methods", reply->allow);
        MHD_add_response_header(response, "Access-Control-Allow-Headers",
                                "Authorization, Content-Type");
        MHD_add_response_header(response, "Access-Control-Max-Age", "600");
    } else {
        MHD_add_response_header(response, "Access-Control-Expose-Headers",
                                "Fedplan-Warnings, Fedplan-Notes, Retry-After");
    }
}

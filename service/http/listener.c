#include "listener.h"

#include <fedplan/decimal.h>

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

/* -1 with errno on failure. */
static int listen_on(const struct addrinfo *address)
{
    const int made = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (made < 0)
        return -1;
    setsockopt(made, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (address->ai_family == AF_INET6)
        setsockopt(made, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(made, address->ai_addr, address->ai_addrlen) == 0 && listen(made, SOMAXCONN) == 0)
        return made;
    const int reason = errno;
    close(made);
    errno = reason;
    return -1;
}

static fp_status describe(listener *out, fp_context *context)
{
    struct sockaddr_storage address = {0};
    socklen_t address_bytes = sizeof address;
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getsockname(out->socket, (struct sockaddr *)&address, &address_bytes);
    getnameinfo((struct sockaddr *)&address, address_bytes, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    return address.ss_family == AF_INET6
               ? fp_format(&out->url, context, "http://[%s]:%s", host, port)
               : fp_format(&out->url, context, "http://%s:%s", host, port);
}

fp_status listener_open(listener *out, const char *host, unsigned port, fp_context *context)
{
    struct addrinfo *addresses;
    const int failure = getaddrinfo(host, fp_show_real(port).text,
                                    &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (failure)
        return fp_fail(context, FP_SYSTEM, FP_HERE, "cannot find --host %s: %s", host,
                       gai_strerror(failure));
    /* Of a name's addresses, such as localhost's, IPv4 is the one that each client tries. */
    const struct addrinfo *chosen = addresses;
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    out->socket = listen_on(chosen);
    const int reason = errno;
    freeaddrinfo(addresses);
    /* "::" means everywhere, and on a kernel without IPv6 that is each IPv4 address. */
    if (out->socket < 0 && reason == EAFNOSUPPORT && strcmp(host, "::") == 0)
        return listener_open(out, "0.0.0.0", port, context);
    if (out->socket < 0)
        return fp_fail(context, FP_SYSTEM, FP_HERE, "cannot listen on %s port %u: %s%s", host, port,
                       strerror(reason),
                       reason == EADDRINUSE ? ". Stop the other program, or give --port" : "");
    return describe(out, context);
}

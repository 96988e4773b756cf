/* What the other end of a connection has done. */
#ifndef SERVICE_PEER_H
#define SERVICE_PEER_H

#include <poll.h>

typedef enum peer_state {
    PEER_OPEN,
    PEER_CLOSED, /* it sends no more. TCP does not say whether it still reads. */
    PEER_GONE,   /* it reads no more either */
} peer_state;

static inline peer_state peer_state_of(int socket)
{
    struct pollfd polled = {.fd = socket, .events = POLLRDHUP};
    if (poll(&polled, 1, 0) <= 0)
        return PEER_OPEN;
    return polled.revents == POLLRDHUP ? PEER_CLOSED : PEER_GONE;
}

#endif

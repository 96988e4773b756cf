#ifndef SERVICE_LISTENER_H
#define SERVICE_LISTENER_H

#include <fedplan/context.h>

typedef struct listener {
    int socket;
    const char *url; /* with the port that was picked, if 0 was asked for */
} listener;

fp_status listener_open(listener *out, const char *host, unsigned port, fp_context *context);

#endif

#ifndef API_ROUTING_H
#define API_ROUTING_H

#include <api/api.h>

/* Answers a request that has no route: 404, 405 with Allow, or 204 to OPTIONS. */
void api_answer_unrouted(api_reply *reply, const char *method, const char *target);

#endif
